//! An option for each limit that an error can name.

use avro_model::SchemaLimits;
use avro_wire::Limits;
use clap::Args;

use crate::failure::{Result, failure};

/// What the libraries' errors call each limit, and what the command line does.
const OPTIONS: [(&str, &str); 6] = [
    ("`SchemaLimits::max_bytes`", "`--max-schema-bytes`"),
    ("`SchemaLimits::max_depth`", "`--max-schema-depth`"),
    ("`Limits::max_depth`", "`--max-depth`"),
    ("`Limits::max_stack`", "`--max-stack`"),
    ("`Limits::max_memory`", "`--max-memory`"),
    ("`Limits::max_empty_items`", "`--max-empty-items`"),
];

/// A library's message, with each limit called by its option.
pub fn naming_options(message: &str) -> String {
    OPTIONS.iter().fold(message.to_owned(), |text, (setting, option)| text.replace(setting, option))
}

#[derive(Args, Clone, Copy)]
pub struct TextLimits {
    /// The longest schema file [default: 16 MiB].
    #[arg(long, value_name = "BYTES", help_heading = "Limits")]
    max_schema_bytes: Option<usize>,
    /// How deep JSON may nest within one named type, up to 512 [default: 256].
    #[arg(long, value_name = "LEVELS", help_heading = "Limits")]
    max_schema_depth: Option<usize>,
}

impl TextLimits {
    pub fn get(self) -> SchemaLimits {
        let usual = SchemaLimits::default();
        SchemaLimits {
            max_bytes: self.max_schema_bytes.unwrap_or(usual.max_bytes),
            max_depth: self.max_schema_depth.unwrap_or(usual.max_depth),
        }
    }
}

#[derive(Args, Clone, Copy)]
pub struct ValueLimits {
    /// How deep records may nest in one value [default: 256].
    #[arg(long, value_name = "RECORDS", help_heading = "Limits")]
    max_depth: Option<usize>,
    /// The stack that nesting may take [default: 64 MiB].
    #[arg(long, value_name = "BYTES", default_value_t = 64 << 20, hide_default_value = true, help_heading = "Limits")]
    max_stack: usize,
    /// The size of one value or block [default: 256 MiB].
    #[arg(long, value_name = "BYTES", default_value_t = 256 << 20, hide_default_value = true, help_heading = "Limits")]
    pub max_memory: usize,
    /// How many items that take no bytes, such as nulls, one value may hold [default: 1000000].
    #[arg(long, value_name = "ITEMS", help_heading = "Limits")]
    max_empty_items: Option<usize>,
}

impl ValueLimits {
    pub fn get(self) -> Limits {
        let limits = Limits::new().max_stack(self.max_stack).max_memory(self.max_memory);
        let limits = self.max_depth.map_or(limits, |records| limits.max_depth(records));
        self.max_empty_items.map_or(limits, |items| limits.max_empty_items(items))
    }

    /// Runs a command on a thread that has the stack which these limits allow.
    pub fn run(self, command: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        const OWN_STACK: usize = 8 << 20;
        let thread =
            std::thread::Builder::new().stack_size(self.max_stack.saturating_add(OWN_STACK));
        std::thread::scope(|threads| match thread.spawn_scoped(threads, command) {
            Ok(running) => running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(cause) => Err(failure(
                "no-stack",
                format!("cannot get {} bytes of stack: {cause}", self.max_stack),
                "lower `--max-stack`",
            )),
        })
    }
}
