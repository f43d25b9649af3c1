//! The commands against a server that we did not write.

use avro_registry::{BlockingClient, ClientConfig, ErrorKind, Level, RawSchema, Registry};
use projects::LiveRegistry;

use crate::*;

#[test]
#[ignore = "needs a registry: use tests/stack/run"]
fn a_real_registry_takes_what_we_register_and_agrees_on_the_verdicts() {
    let (live, shop) = (LiveRegistry::from_env(), Shop::new(""));
    let (url, subject) = (live.url.clone(), live.subject("orders"));
    shop.write("avro.toml", &format!("subjects.{subject} = 'shop.Order'"))
        .online(&url, "check --registry")
        .expect(2, &["unknown-subject"]);
    shop.write("avro.toml", &format!("subjects.{subject} = {{ type = 'shop.Order', new = true }}"));
    shop.online(&url, "register --set-level FULL").expect(0, &["version 1"]);
    shop.order(&[AMOUNT, NOTE]).online(&url, "register").expect(0, &["version 2"]);
    shop.online(&url, "register").expect(0, &["Unchanged"]);
    shop.online(&url, "pull").expect(0, &[]);

    let registry = BlockingClient::new(ClientConfig::new(&url).unwrap()).unwrap();
    assert_eq!(
        (registry.versions(&subject).unwrap(), registry.level(&subject).unwrap()),
        (vec![1, 2], Level::Full)
    );
    for (fields, code) in [(&[AMOUNT, REQUIRED_NOTE][..], 0), (&[AMOUNT_AS_TEXT], 1), (&[NOTE], 1)]
    {
        shop.order(fields).online(&url, "check --registry").expect(code, &[]);
        shop.run("check").expect(code, &[]);
        assert_eq!(
            registry.objections(&subject, &RawSchema::avro(order(fields))).unwrap().len(),
            code as usize
        );
    }
    assert_eq!(
        registry.register(&subject, &RawSchema::avro(order(&[AMOUNT_AS_TEXT]))).unwrap_err().kind(),
        ErrorKind::Incompatible
    );
    assert_eq!(registry.schema_by_id(2_000_000_000, None).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
#[ignore = "needs a registry: use tests/stack/run"]
fn a_real_registry_keeps_references_and_gives_them_back() {
    let (live, shop) = (LiveRegistry::from_env(), Shop::new(""));
    let [money, import, orders, sales] =
        ["money", "money.proto", "orders", "sales"].map(|purpose| live.subject(purpose));
    shop.write("schemas/money.avsc", r#"{"type": "fixed", "name": "shop.Money", "size": 8}"#)
        .order(&[r#"{"name": "total", "type": "Money"}"#])
        .write(&format!("schemas/{import}"), "syntax = \"proto3\";\npackage shop;\nmessage Money { int64 cents = 1; }\n")
        .write("schemas/sale.proto", &format!("syntax = \"proto3\";\npackage shop;\nimport \"{import}\";\nmessage Sale {{ Money total = 1; }}\n"))
        .write("avro.toml", &format!(
            "[subjects]\n{money} = {{ type = 'shop.Money', new = true }}\n\
             {orders} = {{ type = 'shop.Order', new = true, references = ['{money}'] }}\n\
             {sales} = {{ type = 'sale.proto', new = true }}"
        ));
    shop.online(&live.url, "register --set-level BACKWARD").expect(0, &[]);
    shop.online(&live.url, "register").expect(0, &[]).lacks(&["Registered"]);
    shop.online(&live.url, "pull").expect(0, &[]);
    assert!(shop.read("avro.lock").unwrap().contains("references"));
    shop.run("check").expect(0, &[]).lacks(&["warning"]);
    shop.write("schemas/money.avsc", r#"{"type": "fixed", "name": "shop.Money", "size": 4}"#);
    shop.run("check").expect(1, &["Order.total"]);
}

#[test]
#[ignore = "needs a registry: use tests/stack/run"]
fn a_real_registry_shows_a_consumer_its_soft_deleted_versions() {
    let (live, shop) = (LiveRegistry::from_env(), Shop::new(""));
    let subject = live.subject("orders");
    let registry = BlockingClient::new(ClientConfig::new(&live.url).unwrap()).unwrap();
    for fields in [&[AMOUNT][..], &[AMOUNT, NOTE]] {
        registry.register(&subject, &RawSchema::avro(order(fields))).unwrap();
    }
    assert_eq!(live.delete(&format!("subjects/{subject}/versions/1")), "200");
    shop.write(
        "avro.toml",
        &format!("subjects.{subject} = {{ type = 'shop.Order', role = 'consumer' }}"),
    );
    shop.order(&[AMOUNT, NOTE]).online(&live.url, "check --registry").expect(0, &[]);
    shop.order(&[AMOUNT, REQUIRED_NOTE])
        .online(&live.url, "check --registry")
        .expect(1, &["version 1"]);
}
