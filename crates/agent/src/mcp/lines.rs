//! Passes messages from the input to `rmcp`, within the limit and in a form that it can read.

use std::borrow::Cow;
use std::sync::LazyLock;

use memcourt_core::limits::MCP_MESSAGE_BYTES;
use regex::bytes::{Captures, Regex};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

/// Runs until either side closes. Says whether it stopped at a line past the limit.
pub(super) async fn forward(input: impl AsyncRead + Unpin, mut output: impl AsyncWrite + Unpin) -> bool {
    let mut input = BufReader::new(input);
    loop {
        let mut line = Vec::new();
        let read = (&mut input).take(MCP_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line).await;
        if !read.is_ok_and(|length| length > 0) || line.len() > MCP_MESSAGE_BYTES {
            return line.len() > MCP_MESSAGE_BYTES;
        }
        // A script's last line may lack its line end.
        line.extend((!line.ends_with(b"\n")).then_some(b'\n'));
        if output.write_all(&without_half_characters(&line)).await.is_err() {
            return false;
        }
    }
}

/// JavaScript can cut an emoji in two, and then writes JSON that is not Unicode. Each half becomes U+FFFD.
fn without_half_characters(line: &[u8]) -> Cow<'_, [u8]> {
    static ESCAPES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?-u)\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)").ok()
    });
    let has_surrogate = line.windows(3).any(|bytes| bytes.eq_ignore_ascii_case(br"\ud"));
    let replace = |found: &Captures| found.get(1).map_or(&found[0], |_| br"\ufffd").to_vec();
    has_surrogate
        .then(|| ESCAPES.as_ref())
        .flatten()
        .map_or(line.into(), |escapes| escapes.replace_all(line, replace))
}
