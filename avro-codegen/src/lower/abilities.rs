//! What each declaration can derive, and whether it borrows, given all that it holds.

use avro_model::fixpoint::{Holds, solve};

use crate::declaration::{Abilities, Declaration, Type};

pub(super) fn work_out(declarations: &mut [Declaration]) {
    // Nothing is known of a foreign type, and a view holds it as it is.
    let reaches = |if_foreign: bool, is_source: fn(&Type) -> bool| {
        solve(declarations.iter().map(|declaration| {
            let (foreign, ours): (Vec<_>, Vec<_>) =
                declaration.body.values().into_iter().partition(|value| value.foreign.is_some());
            let layers = || ours.iter().flat_map(|value| value.ty.layers());
            if (if_foreign && !foreign.is_empty()) || layers().any(is_source) {
                return Holds::Always;
            }
            Holds::IfAny(
                layers()
                    .filter_map(|ty| {
                        if let Type::Declared(position) = ty { Some(*position) } else { None }
                    })
                    .collect(),
            )
        }))
    };
    let is_unordered = reaches(true, |ty| {
        matches!(ty, Type::Map { is_hashed: true, .. })
            || matches!(ty, Type::Scalar(scalar) if !scalar.is_ordered)
    });
    let borrows = reaches(false, |ty| {
        matches!(ty, Type::Map { .. })
            || matches!(ty, Type::Scalar(scalar) if scalar.borrowed.is_some())
    });
    let owns_heap = reaches(true, |ty| {
        matches!(ty, Type::Vec(_) | Type::Box(_) | Type::Map { .. })
            || matches!(ty, Type::Scalar(scalar) if scalar.is_on_heap)
    });
    for (index, declaration) in declarations.iter_mut().enumerate() {
        declaration.abilities = Abilities {
            is_ordered: !is_unordered.holds(index),
            borrows: borrows.holds(index),
            view_is_copy: !owns_heap.holds(index),
        };
    }
}
