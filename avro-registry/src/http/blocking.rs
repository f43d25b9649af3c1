//! The client for code that is not async.

use avro_contract::{Error, Result};
use avro_model::{Level, Schema};
use tokio::runtime::{Builder, Runtime};

use super::{Client, ClientConfig};
use crate::{Lock, RawSchema, Registry, Version};

/// A Schema Registry client that waits for each reply, with a thread of its own for the
/// connections. It can be shared between threads. Most of its methods are [`Registry`]'s.
#[derive(Debug)]
pub struct BlockingClient {
    client: Client,
    /// Taken only by `drop`.
    runtime: Option<Runtime>,
}

impl BlockingClient {
    /// Checks the settings. It does not connect yet.
    pub fn new(config: ClientConfig) -> Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("avro-registry")
            .enable_all()
            .build();
        let runtime = runtime.map_err(|cause| {
            Error::invalid(format!("cannot start the client's thread: {cause}"))
        })?;
        Ok(Self { client: Client::new(config)?, runtime: Some(runtime) })
    }

    /// As [`Client::global_level`].
    pub fn global_level(&self) -> Result<Level> {
        self.wait(self.client.global_level())
    }

    /// `Runtime::block_on` would panic if the caller is itself inside tokio.
    fn wait<T>(&self, call: impl Future<Output = T>) -> T {
        let _entered = self.runtime.as_ref().map(Runtime::enter);
        pollster::block_on(tokio::task::coop::unconstrained(call))
    }
}

impl Drop for BlockingClient {
    fn drop(&mut self) {
        // Waiting for the thread would panic inside tokio too.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

macro_rules! wait_for {
    ($method:ident($($argument:ident: $type:ty),*) -> $output:ty) => {
        fn $method(&self, $($argument: $type),*) -> Result<$output> {
            self.wait(self.client.$method($($argument),*))
        }
    };
}

impl Registry for BlockingClient {
    crate::registry::forward!(wait_for);
}

impl avro_contract::__private::Server for BlockingClient {
    wait_for!(subjects() -> Vec<String>);
    wait_for!(fetch(subjects: &[&str]) -> Lock);
    wait_for!(objections(subject: &str, schema: &RawSchema) -> Vec<String>);
}
