//! Plays seeded random histories in real git repositories, and after every step compares `check`,
//! `check --against`, `snapshot` and the build with a model.
//!
//! `HISTORIES` says how many to play, and `FIRST_SEED` where to start.

mod model;
mod repository;

use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, thread};

use fastrand::Rng;
use model::{Shape, State};
use repository::Repository;

const STEPS: usize = 8;
const LEVELS: [&str; 8] = [
    "BACKWARD",
    "BACKWARD",
    "NONE",
    "BACKWARD_TRANSITIVE",
    "FORWARD",
    "FORWARD_TRANSITIVE",
    "FULL",
    "FULL_TRANSITIVE",
];
const BREAK: &str = "error[type-mismatch]";

/// How often the model has expected a pass, and a failure.
static EXPECTED: [AtomicU64; 2] = [AtomicU64::new(0), AtomicU64::new(0)];

fn main() -> ExitCode {
    // This program is also the crates' build script, so that none has to compile the generator.
    if env::args().nth(1).as_deref() == Some(repository::AS_BUILD_SCRIPT) {
        let built = avro_codegen::compile(["schemas"]);
        return built
            .map_err(|error| eprintln!("{error}"))
            .map_or(ExitCode::FAILURE, |_| ExitCode::SUCCESS);
    }
    let number =
        |name, default| env::var(name).map_or(default, |text| text.parse().expect("a number"));
    let (first, count) = (number("FIRST_SEED", 0), number("HISTORIES", 40));
    let next = AtomicU64::new(first);
    let seeds = || {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|seed| *seed < first + count)
    };
    thread::scope(|threads| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            threads.spawn(|| seeds().for_each(play));
        }
    });
    let [passes, failures] = EXPECTED.each_ref().map(|count| count.load(Ordering::Relaxed));
    println!("{count} histories agree with the model on {passes} passes and {failures} failures");
    assert!(passes > 0 && failures > 0);
    ExitCode::SUCCESS
}

fn play(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let first = Shape { namespace: 0, amount: "int", note: Some("long") };
    let mut state = State {
        schema: first,
        is_listed: true,
        level: "BACKWARD",
        versions: vec![first],
        waivers: Vec::new(),
    };
    let (mut repository, mut base) = (Repository::new(seed, &state), state.clone());
    for _ in 0..STEPS {
        let step = random.u8(..13);
        let name = change(step, &mut random, &mut state, &mut repository);
        repository.log.push(name);
        repository.write(&state);
        if step == 12 {
            repository.merge();
            base = state.clone();
        }
        let breaks = state.breaks(&state, None);
        if step == 11 || random.u8(..3) == 0 {
            repository.log.push("snapshot");
            expect(&repository, "snapshot", breaks, breaks);
            if !breaks {
                state.versions.extend(state.is_unrecorded().then_some(state.schema));
                repository.is_lock_elsewhere &= !state.is_listed;
            }
        }
        if random.bool() {
            repository.commit();
        }
        expect(&repository, "check", breaks || state.is_unrecorded(), breaks);
        let breaks_base = state.breaks(&base, base.is_listed.then_some(base.schema));
        expect(&repository, "check --against main", breaks_base, breaks_base);
        // A build reads only its own crate's lock, and fails until a snapshot has brought the history there.
        let build = repository.build();
        let verdict = (build.code != 0, build.output.contains(BREAK));
        let is_right = verdict == (breaks, breaks) || repository.is_lock_elsewhere;
        assert!(is_right, "build, seed {seed}: {:?}\n{state:?}\n{}", repository.log, build.output);
        EXPECTED[usize::from(breaks)]
            .fetch_add((!repository.is_lock_elsewhere).into(), Ordering::Relaxed);
        if !state.is_listed && !repository.is_lock_elsewhere {
            repository.avro("check").expect(0, &["warning[dropped-subject]: orders-value"]);
        }
    }
}

fn change(
    step: u8,
    random: &mut Rng,
    state: &mut State,
    repository: &mut Repository,
) -> &'static str {
    match step {
        0 | 1 => {
            state.schema.note = [None, None, Some("long"), Some("string")][random.usize(..4)];
            "edit"
        }
        2 => {
            state.schema.amount = ["int", "long", "string"][random.usize(..3)];
            "break"
        }
        3 => {
            state.schema = state.versions[random.usize(..state.versions.len())];
            "roll back"
        }
        4 => {
            repository.move_crate();
            "move the crate"
        }
        5 => {
            repository.move_subject();
            "move the subject"
        }
        6 => {
            state.schema.namespace += 1;
            "rename the type"
        }
        7 => {
            repository.retarget(state.schema);
            state.schema.amount = [state.schema.amount, "string"][random.usize(..2)];
            "retarget"
        }
        8 => {
            (state.is_listed, state.waivers) = (!state.is_listed, Vec::new());
            "drop, or list again"
        }
        9 => {
            let waiver =
                (["amount", "note"][random.usize(..2)], random.usize(1..=state.versions.len()));
            state.waivers.extend(state.is_listed.then_some(waiver));
            "waive"
        }
        10 => {
            state.level = LEVELS[random.usize(..LEVELS.len())];
            "change the level"
        }
        11 => "nothing",
        _ => "merge",
    }
}

#[track_caller]
fn expect(repository: &Repository, command: &str, fails: bool, breaks: bool) {
    let run = repository.avro(command);
    assert!(
        (run.code, run.output.contains(BREAK)) == (fails.into(), breaks),
        "`{command}` exits with {}, seed {}: {:?}\n{}",
        run.code,
        repository.seed,
        repository.log,
        run.output
    );
    EXPECTED[usize::from(fails)].fetch_add(1, Ordering::Relaxed);
}
