//! The Schema Registry's REST protocol. `Client` implements it once, and `BlockingClient` waits
//! on that.

mod apicurio;
mod auth;
mod blocking;
mod client;
mod config;
mod exchange;
mod fetch;
mod oauth;
mod reply;
mod settings;
mod tls;
mod transport;

pub use blocking::BlockingClient;
pub use client::Client;
pub use config::ClientConfig;
