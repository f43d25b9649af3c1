//! A git repository with two crates, one of which has the subject `orders-value`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use projects::Run;

use crate::model::{Shape, State};

pub const AS_BUILD_SCRIPT: &str = "as-build-script";

pub struct Repository {
    pub seed: u64,
    pub log: Vec<&'static str>,
    /// Whether the subject has changed crates since the last snapshot.
    pub is_lock_elsewhere: bool,
    top: tempfile::TempDir,
    /// The first one has the subject.
    crates: [String; 2],
    file: String,
    /// What the subject's file was before it was retargeted.
    left_behind: Option<Shape>,
    moves: u32,
}

fn record(Shape { namespace, amount, note }: Shape) -> String {
    let default = if note == Some("string") { r#""""# } else { "0" };
    let note =
        note.map(|note| format!(r#", {{"name": "note", "type": "{note}", "default": {default}}}"#));
    let fields = format!(r#"{{"name": "amount", "type": "{amount}"}}{}"#, note.unwrap_or_default());
    format!(r#"{{"type": "record", "name": "n{namespace}.Order", "fields": [{fields}]}}"#)
}

impl Repository {
    pub fn new(seed: u64, state: &State) -> Self {
        let this = Self {
            seed,
            log: Vec::new(),
            is_lock_elsewhere: false,
            top: tempfile::tempdir().unwrap(),
            crates: ["crates/a".into(), "crates/b".into()],
            file: "order.avsc".into(),
            left_behind: None,
            moves: 0,
        };
        this.save("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['crates/*']");
        this.save(".gitignore", "target\nCargo.lock");
        let script = format!(
            "fn main() {{ assert!(std::process::Command::new({:?}).arg({AS_BUILD_SCRIPT:?}).status().unwrap().success()) }}",
            env::current_exe().unwrap()
        );
        for (folder, name) in this.crates.iter().zip(["a", "b"]) {
            this.save(
                &format!("{folder}/Cargo.toml"),
                &format!("package = {{ name = '{name}', edition = '2024' }}"),
            );
            this.save(&format!("{folder}/src/lib.rs"), "");
            this.save(&format!("{folder}/build.rs"), &script);
            this.save(&format!("{folder}/schemas/id.avsc"), r#""long""#);
        }
        this.write(state);
        this.git("init -q -b main");
        this.run(Path::new(""), "snapshot").expect(0, &[]);
        this.commit();
        this.git("checkout -q -b work");
        this
    }

    /// Brings the files in line with `state`, and leaves those alone that are.
    pub fn write(&self, state: &State) {
        let own_subject =
            |folder: &str| format!("[subjects]\n{}-key = 'long'\n", &folder[..8].replace('/', "-"));
        let [home, other] = &self.crates;
        let mut contract = own_subject(home);
        if state.is_listed {
            let name = format!("n{}.Order", state.schema.namespace);
            let name = if self.left_behind.is_some() { &self.file } else { &name };
            let level = if state.level == "BACKWARD" {
                String::new()
            } else {
                format!(", level = '{}'", state.level)
            };
            contract += &format!("orders-value = {{ type = '{name}'{level} }}\n");
        }
        for (field, version) in &state.waivers {
            contract += &format!(
                "[[waivers]]\nsubject = 'orders-value'\nrule = 'type-mismatch'\npath = 'Order.{field}'\nversion = {version}\nreason = 'Agreed.'\n"
            );
        }
        self.save(&format!("{home}/avro.toml"), &contract);
        self.save(&format!("{other}/avro.toml"), &own_subject(other));
        self.save(&format!("{home}/schemas/{}", self.file), &record(state.schema));
        if let Some(former) = self.left_behind {
            self.save(
                &format!("{home}/schemas/order.avsc"),
                &record(Shape { namespace: 999, ..former }),
            );
        }
    }

    pub fn move_crate(&mut self) {
        self.moves += 1;
        let folder = format!("{}{}", &self.crates[0][..8], self.moves);
        fs::rename(self.path(&self.crates[0]), self.path(&folder)).unwrap();
        self.crates[0] = folder;
    }

    pub fn move_subject(&mut self) {
        for file in ["order.avsc", &self.file] {
            let path = self.path(&format!("{}/schemas/{file}", self.crates[0]));
            if path.exists() {
                fs::remove_file(path).unwrap();
            }
        }
        self.crates.reverse();
        self.is_lock_elsewhere = true;
    }

    pub fn retarget(&mut self, former: Shape) {
        (self.file, self.left_behind) = ("order_v2.avsc".into(), Some(former));
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m step");
    }

    pub fn merge(&self) {
        self.commit();
        for command in ["checkout -q main", "merge -q --no-ff -m merge work", "checkout -q -B work"]
        {
            self.git(command);
        }
    }

    /// Some teams run commands in the workspace, and others in the crate.
    pub fn avro(&self, arguments: &str) -> Run {
        self.run(
            Path::new(if self.seed.is_multiple_of(4) { "" } else { &self.crates[0] }),
            arguments,
        )
    }

    /// Cargo is slow, so only some histories let it decide whether the build script runs.
    pub fn build(&self) -> Run {
        let (folder, target) = (self.path(&self.crates[0]), self.path("target"));
        let mut command;
        if self.seed % 40 == 1 {
            command = Command::new(env!("CARGO"));
            command
                .args(["check", "--offline"])
                .env("CARGO_TARGET_DIR", target)
                .env("CARGO_TERM_COLOR", "never");
        } else {
            command = Command::new(env::current_exe().unwrap());
            command.arg(AS_BUILD_SCRIPT).env("OUT_DIR", target).env("CARGO_MANIFEST_DIR", &folder);
        }
        Run::of(command.current_dir(folder), &[])
    }

    fn run(&self, folder: &Path, arguments: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-avro"));
        command.args(arguments.split(' ')).env_remove("CLICOLOR_FORCE");
        Run::of(command.current_dir(self.top.path().join(folder)), &[])
    }

    fn git(&self, arguments: &str) {
        let settings = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false -c maintenance.auto=false";
        let mut git = Command::new("git");
        Run::of(
            git.args(settings.split(' ').chain(arguments.split(' '))).current_dir(&self.top),
            &[],
        )
        .expect(0, &[]);
    }

    fn path(&self, file: &str) -> PathBuf {
        self.top.path().join(file)
    }

    fn save(&self, file: &str, text: &str) {
        let path = self.path(file);
        if fs::read_to_string(&path).ok().as_deref() != Some(text) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }
}
