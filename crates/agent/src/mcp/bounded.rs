//! Input that fails on a line past the limit, which would otherwise be held whole.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};

use memcourt_core::limits;
use tokio::io::{AsyncRead, ReadBuf};

pub(super) struct BoundedLines<R> {
    input: R,
    line_bytes: usize,
    has_overrun: Arc<AtomicBool>,
}

impl<R> BoundedLines<R> {
    pub fn new(input: R, has_overrun: Arc<AtomicBool>) -> Self {
        Self { input, line_bytes: 0, has_overrun }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for BoundedLines<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        if self.line_bytes > limits::MCP_MESSAGE_BYTES {
            self.has_overrun.store(true, Ordering::Relaxed);
            return Poll::Ready(Err(io::ErrorKind::InvalidData.into()));
        }
        let start = buffer.filled().len();
        ready!(Pin::new(&mut self.input).poll_read(context, buffer))?;
        let fresh = &buffer.filled()[start..];
        let since_line_end = fresh.iter().rev().position(|byte| *byte == b'\n');
        self.line_bytes = since_line_end.unwrap_or(self.line_bytes + fresh.len());
        Poll::Ready(Ok(()))
    }
}
