//! Where each value ends in a stream of JSON: one per line, indented, or in one array. Only brackets
//! and strings are looked at, and the transcoder finds every mistake within a value.

use std::io::{BufRead, BufReader, Read};

use super::{Result, Stop};
use crate::failure::failure;

pub struct Values<R> {
    input: BufReader<R>,
    /// Whether a top-level array is a list of values, and not one.
    unwraps_arrays: bool,
    list: List,
    longest: usize,
    value: Vec<u8>,
    line: usize,
}

/// Where the input stands in a top-level array that is a list of values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Outside,
    Opened,
    AfterValue,
    AfterComma,
}

/// How far a value has been scanned.
#[derive(Default)]
struct Scan {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Scan {
    /// Where the value ends in the next `bytes`, if it does.
    fn end(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            match byte {
                _ if std::mem::take(&mut self.is_escaped) => continue,
                b'\\' if self.is_in_string => self.is_escaped = true,
                // A string cannot hold a line break, so its quote is missing.
                b'\n' if self.is_in_string => return Some(at - 1),
                b'"' if self.is_in_string => self.is_in_string = false,
                _ if self.is_in_string => {
                    at += memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..])
                        .unwrap_or(bytes.len() - at);
                    continue;
                }
                b'"' => self.is_in_string = true,
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth > 0 => self.depth -= 1,
                b' ' | b'\t' | b'\r' | b'\n' | b',' | b']' if self.depth == 0 => {
                    return Some(at - 1);
                }
                _ => continue,
            }
            if self.depth == 0 && !self.is_in_string {
                return Some(at);
            }
        }
        None
    }
}

impl<R: Read> Values<R> {
    /// A value is given up once it is longer than `longest`, for the transcoder to refuse.
    pub fn new(input: R, unwraps_arrays: bool, longest: usize) -> Self {
        let input = BufReader::with_capacity(64 << 10, input);
        Self { input, unwraps_arrays, list: List::Outside, longest, value: Vec::new(), line: 1 }
    }

    /// Whether reading on would wait.
    pub fn is_drained(&self) -> bool {
        self.input.buffer().trim_ascii_start().is_empty()
    }

    /// The next value, and the line that it starts on.
    pub fn next(&mut self) -> Result<Option<(&str, usize)>> {
        if !self.find_start()? {
            return Ok(None);
        }
        let (start, mut scan) = (self.line, Scan::default());
        self.value.clear();
        loop {
            let bytes = self.input.fill_buf()?;
            let end = scan.end(bytes);
            let (length, is_last) = (end.unwrap_or(bytes.len()), end.is_some() || bytes.is_empty());
            self.value.extend_from_slice(&bytes[..length]);
            self.input.consume(length);
            if is_last || self.value.len() > self.longest {
                break;
            }
        }
        self.line += memchr::memchr_iter(b'\n', &self.value).count();
        let text = str::from_utf8(&self.value).map_err(|_| not_json(start, "it is not UTF-8"))?;
        Ok(Some((text, start)))
    }

    /// Passes over what stands between values, and returns whether one follows.
    fn find_start(&mut self) -> Result<bool> {
        loop {
            let (length, list) = match (self.input.fill_buf()?, self.list) {
                ([], List::Outside) => return Ok(false),
                ([], _) => return Err(not_json(self.line, "the array does not end")),
                ([b'\n', ..], list) => {
                    self.line += 1;
                    (1, list)
                }
                ([b' ' | b'\t' | b'\r', ..], list) => (1, list),
                // A byte order mark, which files that were joined have in the middle too.
                ([0xef, 0xbb, 0xbf, ..], List::Outside) => (3, List::Outside),
                ([b'[', ..], List::Outside) if self.unwraps_arrays => (1, List::Opened),
                ([b']', ..], List::Opened | List::AfterValue) => (1, List::Outside),
                ([b',', ..], List::AfterValue) => (1, List::AfterComma),
                (_, List::AfterValue) => return Err(not_json(self.line, "expected `,` or `]`")),
                ([b',' | b']', ..], _) => return Err(not_json(self.line, "expected a value")),
                (_, List::Outside) => return Ok(true),
                (_, List::Opened | List::AfterComma) => {
                    self.list = List::AfterValue;
                    return Ok(true);
                }
            };
            self.input.consume(length);
            self.list = list;
        }
    }
}

fn not_json(line: usize, cause: &str) -> Stop {
    let help = "give one value after another, or one array of them";
    failure("bad-data", format!("line {line}: this is not JSON: {cause}"), help).into()
}
