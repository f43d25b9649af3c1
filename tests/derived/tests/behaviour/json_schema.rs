//! A generated type's `JsonSchema` against its serde impls, with an independent validator between them.

use avro_wire::generic::Sampler;
use avro_wire::prelude::*;
use derived::secrets::crm::{Customer, CustomerRef};
use derived::{described, everything};
use jsonschema::Validator;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::redaction::customer;

/// For what is written, and for what is read.
fn validators<T: JsonSchema>() -> [Validator; 2] {
    [SchemaSettings::default().for_serialize(), SchemaSettings::default().for_deserialize()].map(
        |settings| {
            let schema = settings.into_generator().into_root_schema_for::<T>();
            jsonschema::validator_for(schema.as_value()).unwrap()
        },
    )
}

fn takes_its_samples<T: Avro + JsonSchema + Serialize + DeserializeOwned>() {
    let (validators, name) = (validators::<T>(), T::schema_name());
    for mut sampler in [Sampler::new(T::schema(), 1), Sampler::new(T::schema(), 1).edges()] {
        for _ in 0..50 {
            let json = serde_json::to_value(sampler.typed::<T>().unwrap()).unwrap();
            validators.iter().for_each(|each| {
                assert_eq!(each.validate(&json).map_err(|it| it.to_string()), Ok(()), "{name}")
            });
            // Without any one member, the schema must say what serde does.
            for key in json.as_object().into_iter().flat_map(|members| members.keys()) {
                let mut fewer = json.clone();
                fewer.as_object_mut().unwrap().remove(key);
                assert!(!validators[0].is_valid(&fewer), "{name}.{key}");
                assert_eq!(
                    validators[1].is_valid(&fewer),
                    T::deserialize(&fewer).is_ok(),
                    "{name}.{key}"
                );
            }
        }
    }
}

#[test]
fn what_serde_writes_is_valid_under_each_choice_of_rust_types() {
    macro_rules! each {
        ($($module:ident::$name:ident),+) => {$(
            takes_its_samples::<described::$module::$name>();
            takes_its_samples::<everything::$module::$name>();
        )+};
    }
    each!(
        basic::Primitives,
        basic::Arrays,
        basic::Defaults,
        logical::Times,
        logical::Numbers,
        logical::Ids,
        shop::Order,
        shop::Status,
        unions::Event,
        unions::NullLast,
        unions::Shapes,
        tree::Node,
        tree::Expression
    );
}

#[test]
fn what_serde_would_not_write_is_invalid() {
    let ([written, _], json) =
        (validators::<Customer>(), serde_json::to_value(customer()).unwrap());
    assert!(written.is_valid(&json) && validators::<CustomerRef<'_>>()[0].is_valid(&json));
    for (key, wrong) in [
        ("state", json!("OnHold")),
        ("customerId", json!("7")),
        ("key", json!("CQ==")),
        ("key", json!({"Key": "CQ=="})),
        ("key", json!({"crm.Key": "CQkJCQ=="})),
        ("phones", json!([null])),
        // The user's own type brings its own schema.
        ("password", json!("short")),
    ] {
        let mut changed = json.clone();
        changed[key] = wrong;
        assert!(!written.is_valid(&changed), "{changed}");
    }
}

#[test]
fn it_has_avros_names_and_docs() {
    let schema = Value::from(schemars::schema_for!(Customer));
    assert_eq!(schema["properties"]["customerId"]["description"], "The key.");
    assert_eq!(schema["$defs"]["State"]["enum"], json!(["ACTIVE", "ON_HOLD"]));
}
