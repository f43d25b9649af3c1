//! Generates types from `schemas/`, pays for an order, and round-trips it through Avro.

use avro_wire::Decimal;
use avro_wire::prelude::*;
use schemas::com::example::{Line, Order, Status, User};

mod schemas {
    avro_wire::include_avro!();
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut order = Order {
        order_id: "0b9f1c5e-7d1a-4c1e-9a56-3f0e8d2b7c41".parse()?,
        customer: User {
            name: "customer-17".into(),
            age: 34,
            birth: "1992-03-14".parse()?,
            money: "250.00".parse()?,
            registration_date: "2024-05-01T09:30:00.250Z".parse()?,
        },
        lines: vec![
            Line { sku: "kettle".into(), quantity: 1, price: "39.90".parse()? },
            Line { sku: "tea".into(), quantity: 3, price: "4.35".parse()? },
        ],
        status: Status::Open,
        note: None,
    };

    let total: Decimal =
        order.lines.iter().map(|line| line.price * Decimal::from(line.quantity)).sum();
    order.customer.money -= total;
    order.status = Status::Paid;
    println!("paid {total}, leaving {}", order.customer.money);

    let bytes = order.to_avro()?;
    let decoded = Order::from_avro(&bytes)?;
    assert_eq!(decoded, order);
    println!("{} bytes of Avro, fingerprint {:016x}", bytes.len(), Order::schema().fingerprint());
    println!("{}", serde_json::to_string_pretty(&decoded)?);

    // Money is never rounded behind your back.
    order.lines[1].price /= Decimal::from(2);
    if let Err(error) = order.to_avro() {
        println!("refused: {error}");
    }
    Ok(())
}
