//! The broker and the registry: real ones if the environment names them, and else built-in ones.

use std::net::TcpListener;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use avro_kafka::registry::{self, BlockingClient, Embedded, Registry};
use rdkafka::ClientConfig;
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::mocking::MockCluster;
use rdkafka::producer::DefaultProducerContext;

use crate::Result;

pub const PARTITIONS: i32 = 2;

pub struct Kafka {
    pub config: ClientConfig,
    built_in: Option<MockCluster<'static, DefaultProducerContext>>,
}

impl Kafka {
    pub fn connect() -> Result<Self> {
        let (brokers, built_in) = match std::env::var("KAFKA_BROKERS") {
            Ok(brokers) => (brokers, None),
            Err(_) => {
                MockCluster::new(1).map(|cluster| (cluster.bootstrap_servers(), Some(cluster)))?
            }
        };
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", brokers);
        Ok(Self { config, built_in })
    }

    pub fn create_topic(&self, topic: &str) -> Result {
        if let Some(cluster) = &self.built_in {
            return Ok(cluster.create_topic(topic, PARTITIONS, 1)?);
        }
        let admin: AdminClient<DefaultClientContext> = self.config.create()?;
        let (wanted, options) = (
            NewTopic::new(topic, PARTITIONS, TopicReplication::Fixed(-1)),
            AdminOptions::new().request_timeout(Some(Duration::from_secs(10))),
        );
        if !matches!(
            pollster::block_on(admin.create_topics([&wanted], &options)).as_deref(),
            Ok([Ok(_)])
        ) {
            println!(
                "Could not create {topic}, so the broker must do that by itself, with several \
                 partitions."
            );
        }
        Ok(())
    }
}

pub fn connect_registry() -> Result<Arc<dyn Registry>> {
    Ok(match registry::ClientConfig::from_env()? {
        Some(config) => Arc::new(BlockingClient::new(config)?),
        None => Arc::new(Embedded::default()),
    })
}

/// A registry that can be switched off. Whatever dereferences to a registry is one.
pub struct Flaky {
    pub is_down: AtomicBool,
    working: Arc<dyn Registry>,
    broken: BlockingClient,
}

impl Flaky {
    pub fn new(working: Arc<dyn Registry>) -> Result<Self> {
        let hangs_up = TcpListener::bind("127.0.0.1:0")?;
        let config = registry::ClientConfig::new(&format!("http://{}", hangs_up.local_addr()?))?
            .retries(0, Duration::ZERO);
        std::thread::spawn(move || hangs_up.incoming().for_each(drop));
        Ok(Self { is_down: AtomicBool::new(true), working, broken: BlockingClient::new(config)? })
    }
}

impl Deref for Flaky {
    type Target = dyn Registry;

    fn deref(&self) -> &Self::Target {
        if self.is_down.load(Ordering::Relaxed) { &self.broken } else { &*self.working }
    }
}
