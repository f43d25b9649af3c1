//! Input in which only decoding shows where a message ends.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

const CHUNK: usize = 64 << 10;

pub struct Stream {
    /// A thread reads, because only a channel can be waited on for a limited time.
    chunks: Receiver<io::Result<Vec<u8>>>,
    buffer: Vec<u8>,
    /// Of the next message, in the buffer and in the input.
    start: usize,
    offset: u64,
}

impl Stream {
    pub fn new(mut source: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = sync_channel(4);
        std::thread::spawn(move || {
            let mut chunk = vec![0; CHUNK];
            loop {
                let read = source.read(&mut chunk).map(|length| chunk[..length].to_vec());
                if read.as_ref().is_ok_and(Vec::is_empty) || sender.send(read).is_err() {
                    return;
                }
            }
        });
        Self { chunks, buffer: Vec::new(), start: 0, offset: 0 }
    }

    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn advance(&mut self, length: usize) {
        self.start += length;
        self.offset += length as u64;
    }

    /// Waits for no more input than it takes to tell.
    pub fn starts_with(&mut self, prefix: &[u8]) -> io::Result<bool> {
        while self.rest().len() < prefix.len() && prefix.starts_with(self.rest()) && self.fill()? {}
        Ok(self.rest().starts_with(prefix))
    }

    /// Waits for more input, and returns whether there was any. A message is decoded anew after each
    /// call, so what there is of a long one is doubled unless the input pauses.
    pub fn fill(&mut self) -> io::Result<bool> {
        const PAUSE: Duration = Duration::from_millis(50);
        self.buffer.drain(..std::mem::take(&mut self.start));
        let wanted = self.buffer.len() * 2;
        let Ok(chunk) = self.chunks.recv() else { return Ok(false) };
        self.buffer.extend(chunk?);
        while (CHUNK..wanted).contains(&self.buffer.len())
            && let Ok(chunk) = self.chunks.recv_timeout(PAUSE)
        {
            self.buffer.extend(chunk?);
        }
        Ok(true)
    }
}

impl Read for Stream {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.rest().is_empty() {
            self.fill()?;
        }
        let length = self.rest().read(out)?;
        self.advance(length);
        Ok(length)
    }
}
