//! Processes that a test starts, and that end with it.

use std::fs::File;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

/// It is killed, with no chance to clean up, when it is dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A port of 127.0.0.1 that nothing listens on.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").and_then(|socket| socket.local_addr()).expect("a port").port()
}

/// Starts one of the servers that the script `serve` knows. It logs beside those that `run` starts.
pub fn serve(name: &str, folder: &Path, ports: &[u16]) -> Process {
    let log = Path::new(&crate::setting("STACK_LOGS")).join(format!("{name}-{}.log", ports[0]));
    let log = File::options().create(true).append(true).open(log).expect("a log");
    let mut command = Command::new("./serve");
    command.arg(name).arg(folder).args(ports.iter().map(u16::to_string));
    Process(command.stdout(log.try_clone().expect("a log")).stderr(log).spawn().expect("a server"))
}

/// Panics if that takes minutes.
#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(240), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}
