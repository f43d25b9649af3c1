//! Sends one order in each format of a Schema Registry. Run it with `cargo run -p formats`.

use std::sync::Arc;

use avro_kafka::registry::Embedded;
use avro_kafka::{Avro, Deserializer, JsonSchema, Protobuf, Serializer};

mod schemas {
    avro_wire::include_avro!();
}

fn main() -> Result<(), avro_kafka::Error> {
    let registry = Arc::new(Embedded::default());
    macro_rules! send {
        ($format:ident, $order:path) => {{
            use $order as Order;
            let order = Order {
                order_id: 9001,
                user_id: 42,
                amount: 19.9,
                items: vec!["kettle".into(), "tea".into()],
            };
            let topic = concat!("orders-", stringify!($format));
            let payload = Serializer::<_, $format>::for_values(Arc::clone(&registry), topic)
                .auto_register()
                .serialize(&order)?;
            let received =
                Deserializer::<Order, $format>::new(Arc::clone(&registry)).deserialize(&payload)?;
            println!("{:<10} {:>3} bytes  {received:?}", stringify!($format), payload.len());
        }};
    }
    send!(Avro, schemas::shop::Order);
    send!(Protobuf, schemas::proto::shop::Order);
    send!(JsonSchema, schemas::json::order::Order);
    Ok(())
}
