//! One request a line on standard input, one JSON value a line out.

use std::io::{BufRead, Read};

use memcourt_core::limits::BATCH_LINE_BYTES;
use memcourt_service::{Error, ErrorKind, Result};
use serde::Serialize;

use crate::context::Context;
use crate::failure::{CommandResult, Exit, error_value};

/// A bad line gets an error value in its place, so that replies stay in step with requests.
pub fn each_line<T: Serialize>(context: &Context, mut reply: impl FnMut(&str) -> Result<T>) -> CommandResult {
    let (mut input, mut line) = (std::io::stdin().lock(), Vec::new());
    let unreadable = |error| Error::failed(format!("cannot read standard input: {error}"));
    loop {
        line.clear();
        if (&mut input).take(BATCH_LINE_BYTES as u64).read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
            return Ok(Exit::Done);
        }
        let outcome = if line.len() == BATCH_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
            Err(Error::invalid(format!("the line is longer than {BATCH_LINE_BYTES} bytes; shorten it")))
        } else {
            reply(String::from_utf8_lossy(memcourt_formats::without_mark(&line)).trim())
        };
        match outcome {
            Ok(value) => context.out.value(&value)?,
            Err(error) if error.kind() == ErrorKind::Invalid => context.out.value(&error_value(&error))?,
            Err(error) => return Err(error.into()),
        }
    }
}
