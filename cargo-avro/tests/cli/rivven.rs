//! The commands against a server that we did not write.

use avro_registry::{BlockingClient, ClientConfig, ErrorKind, Level, RawSchema, Registry};

use crate::*;

#[test]
#[ignore = "needs rivven-schema, which .ci/run starts"]
fn rivven_takes_what_we_register_and_agrees_on_the_verdicts() {
    let (url, shop) = (projects::rivven_url(), Shop::new(""));
    let subject = format!("orders-{}", std::process::id());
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
    assert_eq!(registry.schema_by_id(999_999, None).unwrap_err().kind(), ErrorKind::NotFound);
}
