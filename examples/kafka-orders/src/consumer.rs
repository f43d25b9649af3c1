//! The loop that a service runs: handle a message or set it aside, and only then commit. When the
//! message is not at fault, it waits or stops.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use avro_kafka::{Action, Deserializer, Part, Record};
use avro_wire::Avro;
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer};
use rdkafka::producer::FutureProducer;

use crate::{Result, send};

/// What the members of a group have done.
#[derive(Default)]
pub struct Progress {
    /// Each a member, and the id of an order that it read.
    pub handled: Mutex<Vec<(usize, i64)>>,
    pub dead_letters: AtomicUsize,
    pub retries: AtomicUsize,
    pub is_over: AtomicBool,
}

pub struct Member<'m> {
    pub number: usize,
    pub consumer: &'m BaseConsumer,
    pub producer: &'m FutureProducer,
    pub dead_letters: &'m str,
    pub progress: &'m Progress,
}

impl Member<'_> {
    pub fn run<T: Avro>(&self, orders: &Deserializer<T>, id_of: impl Fn(&T) -> i64) -> Result {
        let is_over = || self.progress.is_over.load(Ordering::Relaxed);
        'messages: while !is_over() {
            let Some(message) = self.consumer.poll(Duration::from_millis(50)).transpose()? else {
                continue;
            };
            loop {
                match orders.read(&message, Part::Value) {
                    Ok(Some(order)) => self
                        .progress
                        .handled
                        .lock()
                        .expect("no panic")
                        .push((self.number, id_of(&order))),
                    Ok(None) => println!("An order was deleted."),
                    Err(error) => match error.action() {
                        Action::SetAside => {
                            let letter = Record::dead_letter(self.dead_letters, &message, &error);
                            send(self.producer, &letter)?;
                            self.progress.dead_letters.fetch_add(1, Ordering::Relaxed);
                        }
                        Action::Retry if is_over() => break 'messages,
                        // The message may be fine, so it is neither skipped nor committed.
                        Action::Retry => {
                            if self.progress.retries.fetch_add(1, Ordering::Relaxed) == 0 {
                                println!("Waiting: {error}");
                            }
                            std::thread::sleep(Duration::from_millis(100));
                            continue;
                        }
                        // A newer version of this program will go on from this very message.
                        Action::Stop => return Err(error.into()),
                    },
                }
                break;
            }
            self.consumer.commit_message(&message, CommitMode::Sync)?;
        }
        Ok(())
    }
}
