//! The versions of the Kafka example's order.

/// The first.
pub mod v1 {
    avro_wire::include_avro!("v1.rs");
}
/// With a currency that has a default.
pub mod v2_full {
    avro_wire::include_avro!("v2_full.rs");
}
/// With a currency that has none.
pub mod v2_forward {
    avro_wire::include_avro!("v2_forward.rs");
}
/// With neither a currency nor a shop, so it reads all the others.
pub mod v2_backward {
    avro_wire::include_avro!("v2_backward.rs");
}
