//! `#[derive(AvroSchema)]` in both modes. Run it with `cargo run -p derive`.

use avro_wire::jiff::Timestamp;
use avro_wire::prelude::*;
use avro_wire::{Decimal, TimestampMillis};

// Code first: the declaration is the schema.

/// Something that a user did.
#[derive(AvroSchema, Debug, PartialEq)]
#[avro(namespace = "com.example", rename_all = "camelCase")]
struct Audit {
    user_id: u64,
    at: TimestampMillis,
    action: Action,
    #[avro(default = "web")]
    channel: String,
}

#[derive(AvroSchema, Debug, PartialEq)]
enum Action {
    SignedIn,
    Refunded {
        #[avro(precision = 10, scale = 2)]
        amount: Decimal,
    },
}

// Schema first: the file is the schema, and a field that does not fit it is a compile error.
#[derive(AvroSchema, Debug, PartialEq)]
#[avro(schema = "schemas/payment.avsc")]
struct Payment {
    amount: Decimal,
    order_id: u64,
    paid_at: Timestamp,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let amount = "19.90".parse()?;
    for action in [Action::SignedIn, Action::Refunded { amount }] {
        let audit = Audit { user_id: 7, at: TimestampMillis::now(), action, channel: "app".into() };
        println!("{:?}", Audit::from_avro(&audit.to_avro()?)?);
    }
    println!("{}\n", Audit::schema().to_json());

    let payment = Payment { amount, order_id: 9001, paid_at: "2027-01-03T12:00:00Z".parse()? };
    println!("{:?}", Payment::from_avro(&payment.to_avro()?)?);
    Ok(())
}

#[test]
fn audit_keeps_its_contract() {
    avro_registry::assert_contract("audit-value", Audit::schema());
}

#[test]
#[should_panic = "error[type-mismatch]: Audit.userId"]
fn a_breaking_edit_would_fail_that_test() {
    #[derive(AvroSchema)]
    #[avro(namespace = "com.example", rename_all = "camelCase")]
    struct Audit {
        user_id: String,
    }
    avro_registry::assert_contract("audit-value", Audit::schema());
}

#[test]
fn audit_is_exported_for_other_languages() {
    avro_registry::export_schema("exported/audit.avsc", Audit::schema());
    assert_eq!(
        avro_wire::Schema::parse(&std::fs::read_to_string("exported/audit.avsc").unwrap())
            .as_ref()
            .ok(),
        Some(Audit::schema())
    );
}
