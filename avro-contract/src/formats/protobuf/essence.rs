//! `.proto` files without what a registry changes when it prints them anew: comments, the order of
//! fields and the like, and what depends on the tool that made a descriptor.

use std::collections::BTreeMap;

use protox::prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FileDescriptorProto, FileDescriptorSet,
};

use super::built_in::is_built_in;

pub(super) fn essence(set: FileDescriptorSet) -> BTreeMap<String, FileDescriptorProto> {
    let files = set.file.into_iter().filter(|file| !is_built_in(file.name())).map(|mut file| {
        file.message_type.iter_mut().for_each(order_message);
        order_enums(&mut file.enum_type);
        file.dependency.sort();
        file.service.sort_by(|one, other| one.name.cmp(&other.name));
        // Positions among the imports, which do not bear on a message's bytes.
        (file.public_dependency, file.weak_dependency, file.source_code_info) = Default::default();
        file.syntax.take_if(|syntax| syntax == "proto2");
        (file.name().to_owned(), file)
    });
    files.collect()
}

fn order_message(message: &mut DescriptorProto) {
    message.field.sort_by_key(|field| field.number);
    let declared = message.oneof_decl.clone();
    message.oneof_decl.sort_by(|one, other| one.name.cmp(&other.name));
    for field in &mut message.field {
        field.json_name = None;
        let oneof = field.oneof_index.and_then(|index| declared.get(usize::try_from(index).ok()?));
        field.oneof_index = oneof.and_then(|oneof| {
            message.oneof_decl.iter().position(|sorted| sorted == oneof)?.try_into().ok()
        });
    }
    // The order of messages matters only through their indexes, which are compared apart.
    message.nested_type.sort_by(|one, other| one.name.cmp(&other.name));
    message.nested_type.iter_mut().for_each(order_message);
    order_enums(&mut message.enum_type);
    message.reserved_range.sort_by_key(|range| range.start);
    message.reserved_name.sort();
}

fn order_enums(enums: &mut [EnumDescriptorProto]) {
    enums.sort_by(|one, other| one.name.cmp(&other.name));
    for declared in enums {
        // The first value is the default.
        if let [_, others @ ..] = &mut declared.value[..] {
            others.sort_by_key(|value| value.number);
        }
        declared.reserved_range.sort_by_key(|range| range.start);
        declared.reserved_name.sort();
    }
}
