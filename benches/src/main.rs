//! Times generated code beside apache-avro, serde_avro_fast and prost, and prints Markdown tables.
//! The method is in docs/performance.md.
//!
//! Arguments choose sections (`codec`, `derived`, `evolution`, `planning`, `contracts`, `kafka`,
//! `containers`, `json`, `generic`, `connect`, `shapes`, and with its feature, `broker`). A path
//! to an `.avsc` file adds that schema to `planning` and `generic`.

#[cfg(feature = "broker")]
mod broker;
mod codec;
mod connect;
mod containers;
mod contracts;
mod data;
mod derived;
mod evolution;
mod generic;
mod json;
mod kafka;
mod peers;
mod protobuf;
mod race;
mod shapes;

use avro_wire::Schema;
use avro_wire::prelude::*;
use codec::Workload;
use peers::*;

mod written {
    avro_wire::include_avro!("written.rs");
}
mod evolved {
    avro_wire::include_avro!("evolved.rs");
}
mod reordered {
    avro_wire::include_avro!("reordered.rs");
}

type Envelope<S> = Cdc<S, Row<S>, Source<S>>;

fn main() {
    // A build script is a debug build, so that is a fair way to time the offline check.
    if cfg!(debug_assertions) && std::env::args().skip(1).ne(["contracts"]) {
        return eprintln!("a debug build's times mean nothing: run with --release");
    }
    let (files, sections): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.ends_with(".avsc"));
    let is_wanted =
        |section: &str| sections.is_empty() || sections.iter().any(|wanted| wanted == section);

    let order = Workload::new("order", data::records(data::order));
    let user = Workload::new("user", data::records(data::user));
    let logline = Workload::new("logline", data::records(|rng| data::logline(rng, data::LATIN)));
    let cyrillic =
        Workload::new("cyrillic", data::records(|rng| data::logline(rng, data::CYRILLIC)));
    let cdc = Workload::new("cdc", data::records(data::cdc));
    let telemetry = Workload::new("telemetry", data::records(data::telemetry));

    if is_wanted("codec") {
        table(
            "Workload | Bytes | Mode | Ours, ns | apache-avro | serde_avro_fast | prost | Over \
             Avro peers | Over prost | `clone`, ns",
        );
        let speed_ups = [
            codec::run::<_, Order<String>, Order<&str>, OrderTuple<String>, protobuf::Order>(
                &order,
            ),
            codec::run::<_, User<String>, User<&str>, UserTuple<String>, protobuf::User>(&user),
            codec::run::<_, Logline<String>, Logline<&str>, LoglineTuple<String>, protobuf::Logline>(
                &logline,
            ),
            codec::run::<_, Logline<String>, Logline<&str>, LoglineTuple<String>, protobuf::Logline>(
                &cyrillic,
            ),
            codec::run::<
                _,
                Envelope<String>,
                Envelope<&str>,
                CdcTuple<String, RowTuple<String>, SourceTuple<String>>,
                protobuf::Cdc,
            >(&cdc),
            codec::run::<
                _,
                Telemetry<String>,
                Telemetry<&str>,
                TelemetryTuple<String>,
                protobuf::Telemetry,
            >(&telemetry),
        ];
        println!();
        for (index, mode) in codec::MODES.iter().enumerate() {
            println!(
                "Geometric mean, {mode}: {:.1}x",
                race::geometric_mean(&speed_ups.map(|row| row[index]))
            );
        }
    }
    if is_wanted("derived") {
        table("Workload | Encode | Owned | In place | Borrowed");
        derived::run::<_, derived::Order>(&order);
        derived::run::<_, derived::User>(&user);
        derived::run::<_, derived::Logline>(&logline);
        derived::run::<_, derived::Cdc>(&cdc);
        derived::run::<_, derived::Telemetry>(&telemetry);
    }
    if is_wanted("evolution") {
        table("Workload | Evolved, ns | Same schema | Faster peer | Over the peer | Overhead");
        evolution::run::<evolved::Order, EvolvedOrder<String>>(
            "order",
            written::Order::schema(),
            &order.messages,
        );
        evolution::run::<evolved::User, EvolvedUser<String>>(
            "user",
            written::User::schema(),
            &user.messages,
        );
        for workload in [&logline, &cyrillic] {
            evolution::run::<evolved::Logline, EvolvedLogline<String>>(
                workload.name,
                written::Logline::schema(),
                &workload.messages,
            );
        }
        evolution::run::<evolved::Cdc, EvolvedCdc<String, EvolvedRow<String>, Source<String>>>(
            "cdc",
            written::Cdc::schema(),
            &cdc.messages,
        );
        evolution::run::<evolved::Telemetry, EvolvedTelemetry<String>>(
            "telemetry",
            written::Telemetry::schema(),
            &telemetry.messages,
        );
        evolution::run::<reordered::Cdc, Envelope<String>>(
            "cdc reordered",
            written::Cdc::schema(),
            &cdc.messages,
        );
        let (wide, messages) = evolution::wide();
        evolution::run::<evolved::Wide, EvolvedWide<String>>("3 of 100", &wide, &messages);
    }
    if is_wanted("json") {
        table("Workload | To JSON | From JSON | Serialize | Deserialize");
        json::run::<_, Order<String>>(&order);
        json::run::<_, Logline<String>>(&logline);
        json::run::<_, Envelope<String>>(&cdc);
        json::run::<_, Telemetry<String>>(&telemetry);
    }
    if is_wanted("generic") {
        let workloads = [
            order.untyped(),
            user.untyped(),
            logline.untyped(),
            cyrillic.untyped(),
            cdc.untyped(),
            telemetry.untyped(),
        ];
        generic::run(&workloads, &files);
    }
    if is_wanted("connect") {
        connect::run();
    }
    if is_wanted("shapes") {
        shapes::run();
    }
    if is_wanted("kafka") {
        kafka::run(&cdc);
        kafka::run_protobuf(&cdc);
    }
    #[cfg(feature = "broker")]
    if is_wanted("broker") {
        broker::run(&cdc);
    }
    if is_wanted("containers") {
        table("Workload | Codec | Our level | Our size | Write | Read");
        containers::run::<_, Order<String>, OrderTuple<String>>(&order);
        containers::run::<_, User<String>, UserTuple<String>>(&user);
        containers::run::<_, Logline<String>, LoglineTuple<String>>(&logline);
        containers::run::<
            _,
            Envelope<String>,
            CdcTuple<String, RowTuple<String>, SourceTuple<String>>,
        >(&cdc);
        containers::run::<_, Telemetry<String>, TelemetryTuple<String>>(&telemetry);
        [10, 1024].into_iter().for_each(|megabytes| containers::memory(&cdc, megabytes));
    }
    if is_wanted("contracts") {
        table(
            "Subjects | Generating, ms | Offline, unchanged | Offline, all edited | Online, s | \
             One at a time | Speed-up",
        );
        [20, 200].into_iter().for_each(contracts::run);
        table("Format | 100 subjects, ms | 1,000 subjects, ms | Growth");
        contracts::scaling();
    }
    if is_wanted("planning") {
        table("Schema | Types | Fields | Planning, µs | Per field, ns");
        for types in [44, 441, 4410] {
            evolution::plan(
                "tangled",
                &evolution::tangled(types, "int"),
                &evolution::tangled(types, "long"),
            );
        }
        for file in files {
            let json = std::fs::read_to_string(&file).unwrap();
            let narrower = Schema::parse(&json.replace(r#""long""#, r#""int""#))
                .or_else(|_| Schema::parse(&json));
            evolution::plan(&file, &narrower.unwrap(), &Schema::parse(&json).unwrap());
        }
    }
}

fn table(heading: &str) {
    println!("\n| {heading} |\n{}|", "| --- ".repeat(heading.split('|').count()));
}
