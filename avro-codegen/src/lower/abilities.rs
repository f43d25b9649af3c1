//! What each declaration can derive, and whether it borrows, given all that it holds.

use avro_model::__private::{Holds, Scalar, solve};

use crate::declaration::{Abilities, Declaration, Type};
use crate::options::MapType;

pub(super) fn work_out(declarations: &mut [Declaration]) {
    // Nothing is known of a type that is the user's or another crate's. A view has the same type as
    // the owned value there, so it borrows nothing through it.
    let reaches = |if_foreign: bool, is_source: fn(&Type) -> bool| {
        solve(declarations.iter().map(|declaration| {
            let (foreign, ours): (Vec<_>, Vec<_>) =
                declaration.body.values().into_iter().partition(|value| value.foreign.is_some());
            let layers = || ours.iter().flat_map(|value| value.ty.layers());
            if (if_foreign && !foreign.is_empty()) || layers().any(is_source) {
                return Holds::Always;
            }
            let declared = |ty: &Type| if let Type::Declared(at) = ty { Some(*at) } else { None };
            Holds::IfAny(layers().filter_map(declared).collect())
        }))
    };
    let is_unordered = reaches(true, |ty| {
        matches!(
            ty,
            Type::Map(MapType::HashMap, ..) | Type::Scalar(Scalar::Primitive("f32" | "f64"))
        )
    });
    let borrows =
        reaches(false, |ty| matches!(ty, Type::Map(..) | Type::String(_) | Type::Bytes(_)));
    let owns_heap = reaches(true, |ty| match ty {
        Type::Scalar(Scalar::Wire(name)) => name == "BigDecimal",
        _ => matches!(
            ty,
            Type::Vec(_) | Type::Box(_) | Type::Map(..) | Type::Scalar(Scalar::ByteVec)
        ),
    });
    for (index, declaration) in declarations.iter_mut().enumerate() {
        declaration.abilities = Abilities {
            is_ordered: !is_unordered.holds(index),
            borrows: borrows.holds(index),
            view_is_copy: !owns_heap.holds(index),
        };
    }
}
