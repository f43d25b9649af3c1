//! The manual's consumer loop in a group of two, while everything around it fails. `SOAK_ORDERS` says
//! how many orders there are.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use avro_kafka::registry::{RawSchema, Registry};
use avro_kafka::{Record, Serializer};
use avro_wire::{Avro, AvroSchema};
use rdkafka::Message;
use rdkafka::message::Headers;
use rdkafka::producer::{BaseRecord, DefaultProducerContext, Producer, ThreadedProducer};
use registry_double::{Double, Product, Reply, Request};
use stack::orders::{v1, v2_backward, v2_forward, v2_full};
use stack::{Process, Topic, client, create_topic, free_port, serve, wait_until};

const PHASES: i64 = 8;
const PARTITIONS: i32 = 4;
/// A bad message follows each order whose id this divides.
const BAD_EVERY: i64 = 499;
const DEAD_LETTERS: &str = "dead";
const MOST_GROWTH_KB: u64 = 6 * 1024;

/// Stands between the members and rivven-schema.
#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Away,
    Late,
    Forgets(u32),
}

fn relay(request: &Request, url: &str, fault: Fault) -> Reply {
    match fault {
        Fault::Away => return Reply { is_cut: true, ..Reply::new(200, "{}") },
        Fault::Late => sleep(Duration::from_millis(1500)),
        Fault::Forgets(id)
            if request.target.split('?').next() == Some(&format!("/schemas/ids/{id}")) =>
        {
            return Reply::error(40403, "Schema not found");
        }
        _ => {}
    }
    let get = ureq::get(format!("{url}{}", request.target))
        .config()
        .http_status_as_error(false)
        .proxy(None)
        .build();
    let mut answer = get.call().unwrap();
    Reply::new(answer.status().as_u16(), answer.body_mut().read_to_string().unwrap())
}

/// What the members have printed.
#[derive(Default)]
struct Seen {
    /// How often each order was handled.
    times: Vec<u8>,
    distinct: i64,
    wrong: Vec<String>,
    waits: Vec<String>,
}

impl Seen {
    fn note(&mut self, line: String) {
        match line.split_once(' ').and_then(|(id, cents)| Some((id.parse::<i64>().ok()?, cents))) {
            Some((id, cents)) if cents == (-id).to_string() && (id as usize) < self.times.len() => {
                let times = &mut self.times[id as usize];
                self.distinct += i64::from(*times == 0);
                *times = times.saturating_add(1);
            }
            _ if line.starts_with("Waiting: ") => self.waits.push(line),
            _ => self.wrong.push(line),
        }
    }
}

/// One of each kind in turn. `good` is an order's payload.
fn spoiled(good: &[u8], id: i64) -> Vec<u8> {
    match id / BAD_EVERY % 6 {
        0 => br#"{"order_id": 1}"#.to_vec(),
        1 => good[..good.len() - 1].to_vec(),
        2 => [good, b"tail"].concat(),
        3 => Vec::new(),
        4 => [&[0, 0xff], &good[2..]].concat(),
        _ => [&(50_000_000 + id).to_be_bytes()[3..], &good[5..]].concat(),
    }
}

struct Soak {
    topic: String,
    registry: String,
    config: rdkafka::ClientConfig,
    producer: ThreadedProducer<DefaultProducerContext>,
    proxy: Double,
    fault: Arc<Mutex<Fault>>,
    seen: Arc<Mutex<Seen>>,
    /// Each bad message's key and payload.
    bad: BTreeSet<(Vec<u8>, Vec<u8>)>,
}

impl Soak {
    fn start_member(&self) -> Process {
        let mut command = Command::new(env!("CARGO_BIN_EXE_soak-member"));
        command.args([
            self.config.get("bootstrap.servers").unwrap(),
            &self.proxy.url,
            &self.topic,
            DEAD_LETTERS,
        ]);
        let mut member = command.stdout(Stdio::piped()).spawn().unwrap();
        let (lines, seen) =
            (BufReader::new(member.stdout.take().unwrap()).lines(), Arc::clone(&self.seen));
        thread::spawn(move || lines.for_each(|line| seen.lock().unwrap().note(line.unwrap())));
        Process(member)
    }

    fn serializer<T: Avro>(&self) -> Serializer<T> {
        Serializer::for_values(client(&self.registry), &self.topic).auto_register()
    }

    fn produce<T: Avro>(&mut self, ids: Range<i64>, order: impl Fn(i64) -> T) {
        let serializer = self.serializer();
        for id in ids {
            let (key, good) =
                (id.to_string().into_bytes(), serializer.serialize(&order(id)).unwrap());
            let bad = (id % BAD_EVERY == 0).then(|| spoiled(&good, id));
            for payload in [&good].into_iter().chain(&bad) {
                // The queue is full while the broker is away.
                while self
                    .producer
                    .send(BaseRecord::to(&self.topic).key(&key).payload(payload))
                    .is_err()
                {
                    sleep(Duration::from_millis(10));
                }
            }
            self.bad.extend(bad.map(|bad| (key, bad)));
        }
    }

    /// Has the fault last from before `produce` until a member has waited for `cause`, and a while more.
    fn suffer(&mut self, fault: Fault, cause: &str, produce: impl FnOnce(&mut Self)) {
        *self.fault.lock().unwrap() = fault;
        self.seen.lock().unwrap().waits.clear();
        produce(self);
        wait_until(cause, || {
            self.seen.lock().unwrap().waits.iter().any(|line| line.contains(cause))
        });
        sleep(Duration::from_secs(3));
        *self.fault.lock().unwrap() = Fault::None;
    }

    fn await_orders(&self, count: i64, members: &mut [Process]) {
        wait_until(&format!("{count} orders are handled"), || {
            assert!(
                members.iter_mut().all(|member| member.0.try_wait().unwrap().is_none()),
                "a member has stopped"
            );
            self.seen.lock().unwrap().distinct >= count
        });
    }

    /// Once the group has committed the whole topic, no more dead letters can come.
    fn dead_letters(&self) -> BTreeSet<(Vec<u8>, Vec<u8>)> {
        use rdkafka::consumer::{BaseConsumer, Consumer};
        let (patience, mut partitions) =
            (Duration::from_secs(30), rdkafka::TopicPartitionList::new());
        let observer: BaseConsumer = self.config.clone().set("group.id", "soak").create().unwrap();
        let end =
            |topic, partition| observer.fetch_watermarks(topic, partition, patience).unwrap().1;
        partitions.add_partition_range(&self.topic, 0, PARTITIONS - 1);
        wait_until("everything is committed", || {
            let committed = observer.committed_offsets(partitions.clone(), patience).unwrap();
            committed
                .elements()
                .iter()
                .all(|each| each.offset().to_raw() == Some(end(&self.topic, each.partition())))
        });
        let letters = Topic::read(&self.config, DEAD_LETTERS, end(DEAD_LETTERS, 0) as usize);
        assert!(letters.iter().all(|letter| {
            letter.headers().unwrap().iter().any(|header| header.key == Record::ERROR_HEADER)
        }));
        letters
            .iter()
            .map(|letter| (letter.key().unwrap().into(), letter.payload().unwrap().into()))
            .collect()
    }
}

fn resident_kb(member: &Process) -> u64 {
    let listing =
        Command::new("ps").args(["-o", "rss=", "-p", &member.0.id().to_string()]).output().unwrap();
    String::from_utf8_lossy(&listing.stdout).trim().parse().unwrap()
}

#[test]
#[ignore = "needs servers: use tests/stack/run"]
fn every_order_is_handled_and_exactly_the_bad_messages_are_set_aside() {
    let share =
        std::env::var("SOAK_ORDERS").map_or(1_000_000, |text| text.parse().unwrap()) / PHASES;
    let (phase, started) = (|number: i64| number * share..(number + 1) * share, Instant::now());
    let (folder, ports) = (tempfile::tempdir().unwrap(), [free_port(), free_port()]);
    let mut broker = serve("broker", folder.path(), &ports);
    // rivven-schema adds no version for a schema that another subject has, so it must start empty.
    let registry_ports = [free_port(), free_port()];
    let registry = serve("rivven", &folder.path().join("rivven"), &registry_ports);
    let config = rdkafka::ClientConfig::new()
        .set("bootstrap.servers", format!("127.0.0.1:{}", ports[0]))
        .clone();
    let mut soak = Soak {
        topic: "orders".into(),
        registry: format!("http://127.0.0.1:{}", registry_ports[0]),
        producer: config.clone().set("enable.idempotence", "true").create().unwrap(),
        config,
        proxy: Double::start(Product::Rivven),
        fault: Arc::new(Mutex::new(Fault::None)),
        seen: Arc::new(Mutex::new(Seen {
            times: vec![0; (share * PHASES) as usize],
            ..Seen::default()
        })),
        bad: BTreeSet::new(),
    };
    let (fault, rivven) = (Arc::clone(&soak.fault), soak.registry.clone());
    soak.proxy.intercept(move |request| {
        let fault = *fault.lock().unwrap();
        Some(relay(request, &rivven, fault))
    });
    create_topic(&soak.config, &soak.topic, PARTITIONS);
    create_topic(&soak.config, DEAD_LETTERS, 1);
    let mut members = [soak.start_member(), soak.start_member()];

    let first = |id: i64| v1::com::example::Order { order_id: id, cents: -id, shop: "Oslo".into() };
    let second = |id: i64| v2_full::com::example::Order {
        order_id: id,
        cents: -id,
        shop: "Bern".into(),
        currency: "CHF".into(),
    };
    let third = |id: i64| v2_forward::com::example::Order {
        order_id: id,
        cents: -id,
        shop: "Cork".into(),
        currency: "EUR".into(),
    };
    let fourth = |id: i64| v2_backward::com::example::Order { order_id: id, cents: -id };
    soak.produce(phase(0), first);
    soak.await_orders(share, &mut members);

    // A member asks the registry only for a new id, so a new version comes with each of its faults.
    soak.suffer(Fault::Away, "unavailable", |soak| soak.produce(phase(1), second));
    soak.await_orders(2 * share, &mut members);
    let early = resident_kb(&members[0]);
    // It differs from the second only in a default, so a serializer would take that one's id for it.
    let schema = RawSchema::avro(v2_forward::com::example::Order::schema().to_json());
    client(&soak.registry).register("orders-value", &schema).unwrap();
    soak.suffer(Fault::Late, "timed out", |soak| soak.produce(phase(2), third));
    soak.await_orders(3 * share, &mut members);
    let id = u32::from_be_bytes(
        soak.serializer().serialize(&fourth(0)).unwrap()[1..5].try_into().unwrap(),
    );
    soak.suffer(Fault::Forgets(id), &format!("the id {id}:"), |soak| {
        soak.produce(phase(3), fourth)
    });
    soak.await_orders(4 * share, &mut members);

    soak.produce(phase(4), first);
    soak.await_orders(4 * share + 1, &mut members);
    drop(broker);
    sleep(Duration::from_secs(2));
    broker = serve("broker", folder.path(), &ports);
    soak.produce(phase(5), second);
    soak.await_orders(5 * share, &mut members);

    soak.produce(phase(6), third);
    members[1] = soak.start_member();
    soak.produce(phase(7), fourth);
    soak.producer.flush(Duration::from_secs(120)).unwrap();
    soak.await_orders(PHASES * share, &mut members);

    let letters = soak.dead_letters();
    assert_eq!(Vec::from_iter(letters.symmetric_difference(&soak.bad)), Vec::<&(_, _)>::new());
    let (late, seen) = (resident_kb(&members[0]), soak.seen.lock().unwrap());
    assert_eq!(seen.wrong, [""; 0]);
    println!(
        "{} orders, {} of them more than once, and {} dead letters in {:.0?}; a member grew from {early} to {late} KB",
        seen.distinct,
        seen.times.iter().filter(|times| **times > 1).count(),
        letters.len(),
        started.elapsed()
    );
    assert!(late < early + MOST_GROWTH_KB);
    drop((members, broker, registry));
}
