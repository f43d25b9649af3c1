//! `Debug` without secrets.

use avro_codegen::Config;
use avro_wire::prelude::*;
use derived::Password;
use derived::secrets::crm::{Customer, CustomerKey, CustomerRef, Home, Key, State};

pub fn customer() -> Customer {
    Customer {
        customer_id: 7,
        email: Some("hidden".into()),
        city: "Oslo".into(),
        phones: vec!["hidden".into()],
        password: Password("hidden too".into()),
        key: CustomerKey::Key(Key([9])),
        home: Home { street: "hidden".into() },
        state: State::OnHold,
    }
}

#[test]
fn a_generated_type_and_its_view_hide_what_is_selected_or_marked() {
    let fields = "customer_id: 7, email: <redacted>, city: \"Oslo\", phones: <redacted>, password: <redacted>, \
                  key: <redacted>, home: <redacted>, state: OnHold";
    let (customer, bytes) = (customer(), customer().to_avro().unwrap());
    assert_eq!(format!("{customer:?}"), format!("Customer {{ {fields} }}"));
    let view = CustomerRef::from_avro(&bytes).unwrap();
    assert_eq!(format!("{view:?}"), format!("CustomerRef {{ {fields} }}"));
    let parts = format!("{:?} {:?} {:?}", view.home, customer.key, Key([9]));
    assert_eq!(parts, "HomeRef { street: <redacted> } Key(<redacted>) Key(<redacted>)");
    assert_eq!(view.into_owned().email.as_deref(), Some("hidden"));
}

#[test]
fn a_selector_or_a_mark_that_matches_nothing_is_an_error() {
    let error = |config: &mut Config| config.generate(["secrets"]).unwrap_err().to_string();
    assert!(
        error(Config::new().redact("crm.Customer.pasword")).contains("`crm.Customer.password`?")
    );
    assert!(error(Config::new().redact_property("confluent:tags", "pii")).contains("finds no"));
}

#[test]
fn a_derived_type_and_its_view_hide_their_secrets() {
    #[derive(AvroSchema)]
    #[avro(view, redact("confluent:tags" = "PII"))]
    struct Login {
        r#type: String,
        #[avro(property("confluent:tags" = ["PII"]))]
        user: String,
        #[avro(redact)]
        password: String,
    }
    let login = Login { r#type: "a".into(), user: "b".into(), password: "c".into() };
    let (fields, bytes) =
        (r#"{ type: "a", user: <redacted>, password: <redacted> }"#, login.to_avro().unwrap());
    assert_eq!(format!("{login:?}"), format!("Login {fields}"));
    assert_eq!(format!("{:?}", LoginRef::from_avro(&bytes).unwrap()), format!("LoginRef {fields}"));

    #[derive(AvroSchema)]
    #[avro(redact)]
    struct Token(String);
    #[derive(AvroSchema)]
    struct Session<T> {
        id: T,
        #[avro(skip, redact)]
        _cookie: String,
    }
    let session = Session { id: Token("a".into()), _cookie: "b".into() };
    assert_eq!(format!("{session:?}"), "Session { id: Token(<redacted>), .. }");

    #[derive(AvroSchema)]
    enum Proof {
        None,
        Pin(#[avro(redact)] i32),
        Card {
            brand: String,
            #[avro(redact)]
            number: i64,
        },
    }
    let proofs = [Proof::None, Proof::Pin(1), Proof::Card { brand: "a".into(), number: 1 }];
    assert_eq!(
        format!("{proofs:?}"),
        r#"[None, Pin(<redacted>), Card { brand: "a", number: <redacted> }]"#
    );
}

#[test]
fn a_type_that_is_bound_to_a_file_takes_the_files_marks() {
    #[derive(AvroSchema)]
    #[avro(schema = "secrets/customer.avsc", redact(secret = true))]
    struct Home {
        street: String,
    }
    assert_eq!(format!("{:?}", Home { street: "a".into() }), "Home { street: <redacted> }");
}

#[test]
fn a_mark_on_a_fields_own_type_or_on_a_variant_hides_it_too() {
    #[derive(AvroSchema, Debug)]
    #[avro(property("confluent:tags" = ["PII"]))]
    struct Email(String);
    #[derive(AvroSchema, Debug)]
    #[avro(property("confluent:tags" = ["PII"]))]
    struct Address {
        street: String,
    }
    #[derive(AvroSchema)]
    #[avro(redact("confluent:tags" = "PII"))]
    enum Contact {
        #[avro(property("confluent:tags" = ["PII"]))]
        Phone {
            number: i64,
        },
        Letter {
            to: Option<Address>,
            pages: i32,
        },
        Mail(Email),
    }
    let contacts = [
        Contact::Phone { number: 1 },
        Contact::Letter { to: Some(Address { street: "a".into() }), pages: 2 },
        Contact::Mail(Email("a@b".into())),
    ];
    assert_eq!(
        format!("{contacts:?}"),
        "[Phone { number: <redacted> }, Letter { to: <redacted>, pages: 2 }, Mail(<redacted>)]"
    );
}
