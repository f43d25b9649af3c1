//! The client against the loopback double.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use avro_registry::{
    BlockingClient, Client, ClientConfig, Embedded, ErrorKind, Level, RawSchema, Registry,
};
use registry_double::{Double, Product, Reply};
use serde_json::json;

const MONEY: &str =
    r#"{"type":"record","name":"Money","fields":[{"name":"currency","type":"Currency"}]}"#;
const CURRENCY: &str = r#"{"type":"enum","name":"Currency","symbols":["EUR"]}"#;
const ORDER: &str =
    r#"{"type":"record","name":"Order","fields":[{"name":"total","type":"Money"}]}"#;

fn config(url: &str) -> ClientConfig {
    ClientConfig::new(url).unwrap().retries(2, Duration::from_millis(1))
}

fn client(config: ClientConfig) -> BlockingClient {
    BlockingClient::new(config).unwrap()
}

fn fixed(size: usize) -> String {
    format!(r#"{{"name":"F","size":{size},"type":"fixed"}}"#)
}

/// Answers the first requests with `replies`.
fn fail_first(double: &Double, replies: Vec<Reply>) {
    let count = AtomicUsize::new(0);
    double.intercept(move |_| replies.get(count.fetch_add(1, Ordering::Relaxed)).cloned());
}

#[test]
fn servers_and_the_embedded_registry_behave_alike() {
    let doubles = Product::ALL.map(Double::start);
    let servers =
        doubles.iter().map(|double| Box::new(client(config(&double.url))) as Box<dyn Registry>);
    for registry in servers.chain([Box::new(Embedded::default()) as _]) {
        let subject = "eu/orders ?#%-value";
        assert_eq!(
            (registry.versions(subject).unwrap(), registry.level(subject).unwrap()),
            (vec![], Level::Backward)
        );
        let ids = [r#""int""#, r#""long""#, r#""int""#]
            .map(|text| registry.register(subject, &RawSchema::avro(text)).unwrap());
        assert!(ids[0] == ids[2] && ids[0] != ids[1]);
        assert_eq!(
            (registry.subjects().unwrap(), registry.versions(subject).unwrap()),
            (vec![subject.to_owned()], vec![1, 2])
        );
        assert_eq!(registry.version(subject, 2).unwrap().id, ids[1]);
        assert_eq!(registry.schema_by_id(ids[1], None).unwrap().text.trim(), r#""long""#);
        assert_eq!(registry.version(subject, 3).unwrap_err().kind(), ErrorKind::NotFound);
        // Only a server knows that an id does not exist.
        assert!(matches!(
            registry.schema_by_id(999, None).unwrap_err().kind(),
            ErrorKind::NotFound | ErrorKind::Unavailable
        ));
        registry.set_level(subject, Level::FullTransitive).unwrap();
        assert_eq!(
            registry.fetch(&[subject, "absent"]).unwrap().history(subject).unwrap().level,
            Some(Level::FullTransitive)
        );
    }
}

#[test]
fn fetch_gets_each_version_once_and_the_level_in_force() {
    for product in Product::ALL {
        let double = Double::start(product);
        (1..=8).for_each(|size| _ = double.add("s", &fixed(size)));
        double.delete("s", 2);
        double.set_level("", "FORWARD");
        let lock = client(config(&double.url)).fetch(&["s", "s", "absent"]).unwrap();
        let numbers: Vec<_> = lock.versions("s").iter().map(|version| version.number).collect();
        assert_eq!(
            (numbers, lock.history("s").unwrap().level),
            (vec![1, 3, 4, 5, 6, 7, 8], Some(Level::Forward)),
            "{product:?}"
        );
        assert_eq!(
            double
                .take_requests()
                .iter()
                .filter(|request| request.target.contains("/versions/"))
                .count(),
            8
        );
    }
}

#[test]
fn references_are_followed_recursively_even_to_deleted_and_latest_versions() {
    let double = Double::start(Product::Confluent);
    double.add("currency", CURRENCY);
    double.add_request("money", &json!({"schema": MONEY, "references": [{"name": "Currency", "subject": "currency", "version": -1}]}));
    let id = double.add_request("order", &json!({"schema": ORDER, "references": [{"name": "Money", "subject": "money", "version": 1}]}));
    double.delete("money", 1);
    let registry = client(config(&double.url));
    let online = registry.parse(&registry.schema_by_id(id, None).unwrap()).unwrap();
    assert!(online.canonical_form().contains("EUR"));
    let offline = Embedded::from(registry.fetch(&["order"]).unwrap());
    assert_eq!(offline.parse(&offline.schema_by_id(id, None).unwrap()).unwrap(), online);
}

#[test]
fn look_up_guids_and_the_servers_verdict_are_offered() {
    let double = Double::start(Product::Confluent);
    double.add("s", &fixed(1));
    let registry = client(config(&double.url));
    let found = registry.look_up("s", &RawSchema::avro(fixed(1))).unwrap().unwrap();
    assert_eq!(registry.schema_by_guid(&found.guid.unwrap()).unwrap().text, fixed(1));
    assert_eq!(registry.look_up("s", &RawSchema::avro(fixed(2))).unwrap(), None);

    double.add("s", &fixed(2));
    double.set_level("s", "BACKWARD_TRANSITIVE");
    double.intercept(|request| match request.target.as_str() {
        "/compatibility/subjects/s/versions/1?verbose=true" => {
            Some(Reply::new(200, json!({"is_compatible": false, "messages": ["size"]})))
        }
        "/subjects/s/versions" if request.method == "POST" => {
            Some(Reply::error(40901, "incompatible"))
        }
        _ => None,
    });
    assert_eq!(
        registry.objections("s", &RawSchema::avro(fixed(2))).unwrap(),
        ["incompatible with version 1; size"]
    );
    assert_eq!(
        registry.register("s", &RawSchema::avro(fixed(3))).unwrap_err().kind(),
        ErrorKind::Incompatible
    );
}

#[test]
fn a_context_qualifies_subjects_and_ids() {
    let double = Double::start(Product::Confluent);
    double.add("s", &fixed(1));
    let id = double.add(":.eu:s", &fixed(2));
    let registry = client(config(&double.url).context("eu"));
    assert_eq!(
        (registry.latest("s").unwrap().id, registry.subjects().unwrap()),
        (id, vec!["s".to_owned()])
    );
    registry.schema_by_id(id, None).unwrap();
    assert_eq!(double.take_requests().pop().unwrap().target, "/schemas/ids/2?subject=%3A.eu%3A");
}

#[test]
fn passing_failures_are_retried_a_bounded_number_of_times() {
    let double = Double::start(Product::Confluent);
    let registry = client(config(&double.url).timeout(Duration::from_secs(5)));
    let cut = Reply { is_cut: true, ..Reply::new(200, r#"["a", "b"]"#) };
    for failure in
        [Reply::new(429, ""), Reply::error(50001, "store"), Reply::new(503, "<html>"), cut]
    {
        fail_first(&double, vec![failure.clone(); 2]);
        assert_eq!(registry.subjects().unwrap(), [""; 0]);
        fail_first(&double, vec![failure; 4]);
        assert_eq!(registry.subjects().unwrap_err().kind(), ErrorKind::Unavailable);
        assert_eq!(double.take_requests().len(), 6);
    }
}

#[test]
fn a_silent_server_times_out_and_the_next_url_takes_over() {
    let (silent, working) = (Double::start(Product::Confluent), Double::start(Product::Apicurio));
    silent.intercept(|_| {
        loop {
            std::thread::park()
        }
    });
    let error =
        client(config(&silent.url).timeout(Duration::from_millis(50))).subjects().unwrap_err();
    assert!(
        error.kind() == ErrorKind::Unavailable && error.to_string().contains("timed out"),
        "{error}"
    );

    silent.intercept(|_| Some(Reply::new(502, "")));
    let registry = client(config(&format!("{}, {}/", silent.url, working.url)));
    registry.subjects().unwrap();
    silent.take_requests();
    registry.subjects().unwrap();
    assert_eq!((silent.take_requests().len(), working.take_requests().len()), (0, 2));
}

#[test]
fn replies_that_are_not_a_registrys_are_never_an_empty_history() {
    let double = Double::start(Product::Confluent);
    let registry = client(config(&double.url));
    for reply in [
        Reply::new(200, "<html>Sign in</html>"),
        Reply::new(200, "{}"),
        Reply::new(200, r#"["x"]"#),
        Reply::new(404, "<html>"),
        Reply::error(404, "no route"),
        Reply::new(204, ""),
    ] {
        fail_first(&double, vec![reply.clone()]);
        assert!(
            matches!(
                registry.fetch(&["s"]).unwrap_err().kind(),
                ErrorKind::BadReply | ErrorKind::Refused
            ),
            "{reply:?}"
        );
    }
}

#[test]
fn credentials_are_sent_and_never_shown() {
    let double = Double::start(Product::Confluent);
    double.intercept(|request| {
        Some(Reply::error(401, &format!("hunter2 is wrong: {}", request.header("authorization"))))
    });
    for (config, header) in [
        (config(&double.url).basic_auth("ann", "hunter2"), "Basic YW5uOmh1bnRlcjI="),
        (config(&double.url.replace("//", "//ann:hunter%32@")), "Basic YW5uOmh1bnRlcjI="),
        (config(&double.url).bearer_token("hunter2"), "Bearer hunter2"),
    ] {
        let registry = client(config);
        let error = registry.subjects().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unauthorized);
        assert_eq!(
            Vec::from_iter(
                double.take_requests().iter().map(|request| request.header("authorization"))
            ),
            [header]
        );
        let shown = format!("{error} {error:?} {registry:?}");
        assert!(!shown.contains("hunter") && !shown.contains("YW5u"), "{shown}");
    }
    assert!(
        !ClientConfig::new("https://ann:hunter/2@127.0.0.1")
            .unwrap_err()
            .to_string()
            .contains("hunter")
    );
}

#[test]
fn a_redirect_to_another_origin_is_not_followed() {
    let (double, other) = (Double::start(Product::Confluent), Double::start(Product::Confluent));
    fail_first(
        &double,
        vec![Reply {
            headers: vec![format!("location: {}/subjects", other.url)],
            ..Reply::new(307, "")
        }],
    );
    assert_eq!(
        client(config(&double.url).bearer_token("t")).subjects().unwrap_err().kind(),
        ErrorKind::BadReply
    );
    assert!(other.take_requests().is_empty());
}

#[test]
fn an_oauth_token_is_shared_and_renewed_when_revoked() {
    let (double, issuer) = (Double::start(Product::Confluent), Double::start(Product::Confluent));
    let issued = AtomicUsize::new(0);
    issuer.intercept(move |_| Some(Reply::new(200, json!({"access_token": format!("t{}", issued.fetch_add(1, Ordering::Relaxed)), "expires_in": 3600}))));
    let registry = client(
        config(&double.url)
            .oauth(&issuer.url, "id", "secret", Some("read all"))
            .unwrap()
            .identity_pool("lsrc-1", "pool-1"),
    );
    registry.fetch(&["a", "b", "c"]).unwrap();
    let [request] = &issuer.take_requests()[..] else { panic!("one request for a token") };
    assert_eq!(
        (request.body.as_str(), request.header("authorization")),
        ("grant_type=client_credentials&scope=read%20all", "Basic aWQ6c2VjcmV0")
    );
    assert_eq!(double.take_requests()[0].header("target-sr-cluster"), "lsrc-1");

    double.intercept(|request| {
        (request.header("authorization") != "Bearer t1").then(|| Reply::error(401, "expired"))
    });
    registry.subjects().unwrap();
}

#[test]
fn tls_needs_the_private_authority_and_the_clients_certificate() {
    let (double, pem) = Double::start_tls(Product::Confluent);
    let trusting = config(&double.url).ca_certificates(pem.authority);
    assert!(client(trusting.clone()).subjects().is_err());
    let untrusting = config(&double.url).client_certificate(&*pem.client, &*pem.client_key);
    assert!(BlockingClient::new(untrusting).and_then(|registry| registry.subjects()).is_err());
    assert!(double.take_requests().is_empty());
    client(trusting.client_certificate(pem.client, pem.client_key)).subjects().unwrap();
}

#[test]
fn both_clients_work_inside_tokio() {
    let double = Double::start(Product::Karapace);
    double.add("s", &fixed(1));
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let registry = Client::new(config(&double.url)).unwrap();
        let task = tokio::spawn(async move {
            let lock = registry.fetch(&["s"]).await.unwrap();
            registry.parse(&lock.versions("s")[0].schema).await.unwrap();
            lock
        });
        assert_eq!(task.await.unwrap(), client(config(&double.url)).fetch(&["s"]).unwrap());
    });
}

/// A client whose tokens come from the first double, and last this many seconds.
fn with_tokens(lifetime: u32) -> (Double, Double, BlockingClient) {
    let (issuer, double) = (Double::start(Product::Confluent), Double::start(Product::Confluent));
    let issued = AtomicUsize::new(0);
    issuer.intercept(move |_| {
        std::thread::sleep(Duration::from_millis(30));
        let token = format!("t{}", issued.fetch_add(1, Ordering::Relaxed));
        Some(Reply::new(200, json!({"access_token": token, "expires_in": lifetime})))
    });
    let config = config(&double.url).oauth(&issuer.url, "id", "secret", None).unwrap();
    (issuer, double, client(config.cluster_id("lsrc-1")))
}

/// How many of twenty calls at the same time succeed.
fn twenty_calls(registry: &BlockingClient) -> usize {
    std::thread::scope(|threads| {
        let calls = [(); 20].map(|()| threads.spawn(|| registry.subjects().is_ok()));
        calls.into_iter().map(|call| usize::from(call.join().unwrap())).sum()
    })
}

#[test]
fn one_new_token_serves_all_calls_that_a_revoked_one_failed() {
    let (issuer, double, registry) = with_tokens(3600);
    registry.subjects().unwrap();
    let [request] = &double.take_requests()[..] else { panic!("one request") };
    assert_eq!(
        [request.header("target-sr-cluster"), request.header("confluent-identity-pool-id")],
        ["lsrc-1", ""]
    );
    double.intercept(|request| {
        (request.header("authorization") == "Bearer t0").then(|| Reply::error(401, "revoked"))
    });
    assert_eq!((twenty_calls(&registry), issuer.take_requests().len()), (20, 2));
}

#[test]
fn callers_share_the_failure_of_a_slow_token_server() {
    let (issuer, _double, registry) = with_tokens(3600);
    issuer.intercept(|_| {
        std::thread::sleep(Duration::from_millis(300));
        Some(Reply::new(503, ""))
    });
    assert_eq!(twenty_calls(&registry), 0);
    // One after another, their three tries each would take sixty.
    assert!(issuer.take_requests().len() < 15);
}

#[test]
fn a_valid_token_serves_while_its_renewal_hangs() {
    let (issuer, _double, registry) = with_tokens(8);
    registry.subjects().unwrap();
    issuer.intercept(|_| {
        loop {
            std::thread::park()
        }
    });
    std::thread::sleep(Duration::from_millis(4100));
    assert_eq!(twenty_calls(&registry), 20);
    std::thread::sleep(Duration::from_millis(200));
    assert_eq!(issuer.take_requests().len(), 2);
}
