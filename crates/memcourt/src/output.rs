//! Standard output: either one JSON value or a page of text.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use memcourt_core::Message;
use memcourt_service::Error;
use memcourt_service::commands::as_command;
use serde::Serialize;

use crate::failure::{CommandError, CommandResult};
use crate::page::{Page, is_unprintable};

#[derive(Debug, Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value` with `--json`, and otherwise the page that `render` makes.
    pub fn show(self, value: &impl Serialize, render: impl FnOnce(&mut Page)) -> CommandResult<()> {
        if self.json { self.value(value) } else { self.page(render) }
    }

    /// JSON has a message as one string, so its steps go into that. A page lays them out itself.
    pub fn spell_out<'a>(self, messages: impl IntoIterator<Item = &'a mut Message>) {
        messages.into_iter().filter(|_| self.json).for_each(|message| message.spell_out(&as_command));
    }

    pub fn page(self, render: impl FnOnce(&mut Page)) -> CommandResult<()> {
        let mut page = Page::for_stdout();
        render(&mut page);
        self.raw(page.finish().as_bytes())
    }

    /// Prints a JSON value on a line of its own.
    pub fn value(self, value: &impl Serialize) -> CommandResult<()> {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let written = value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Printable));
        written
            .map_err(io::Error::from)
            .and_then(|()| out.write_all(b"\n"))
            .and_then(|()| out.flush())
            .map_err(unwritable)
    }

    pub fn raw(self, bytes: &[u8]) -> CommandResult<()> {
        let mut out = io::stdout().lock();
        out.write_all(bytes).and_then(|()| out.flush()).map_err(unwritable)
    }

    /// A bar on standard error, which shows only on a terminal, and clears itself when dropped.
    pub fn progress(self, template: &str) -> ProgressBar {
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length()
            .with_style(style.progress_chars("━╸ "))
            .with_finish(indicatif::ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        bar
    }
}

fn unwritable(error: io::Error) -> CommandError {
    match error.kind() {
        io::ErrorKind::BrokenPipe => CommandError::ClosedPipe,
        _ => Error::failed(format!("cannot write the output: {error}")).into(),
    }
}

/// JSON lets some control characters stand as they are. They are escaped too, since a terminal may be reading.
struct Printable;

impl serde_json::ser::Formatter for Printable {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.bytes().all(|byte| byte < 0x7f) {
            return writer.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|c| {
            if is_unprintable(c) { write!(writer, "\\u{:04x}", u32::from(c)) } else { write!(writer, "{c}") }
        })
    }
}
