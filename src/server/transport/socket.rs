//! The two halves of an HTTP/2 connection's socket, as `h2` sees them. Each is paced by the turns of the connection's
//! task: a turn reads a bounded amount, and ends with one write.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, BufWriter, ReadBuf};

use crate::server::lock::lock;

/// Bytes read from the socket before the calls get a turn. It bounds the frames that wait in `h2`.
const READ_QUOTA_BYTES: usize = 64 << 10;
/// About twenty answers. Larger writes go straight to the socket.
const WRITE_BUFFER_BYTES: usize = 8 << 10;

/// Makes the connection's task yield once it has read its quota. The task then resets `bytes_read`.
pub struct QuotaReader<'a, R> {
    pub reader: R,
    pub bytes_read: &'a AtomicUsize,
}

impl<R: AsyncRead + Unpin> AsyncRead for QuotaReader<'_, R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        if self.bytes_read.load(Relaxed) >= READ_QUOTA_BYTES {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.reader).poll_read(context, buffer))?;
        self.bytes_read.fetch_add(buffer.filled().len() - before, Relaxed);
        Poll::Ready(Ok(()))
    }
}

/// Gathers small writes. `h2` flushes after each DATA frame, which would take two system calls for every answer.
/// So its flushes are ignored, and the connection's task calls `poll_send` at the end of each turn.
pub struct GatheringWriter<W>(Mutex<BufWriter<W>>);

impl<W: AsyncWrite + Unpin> GatheringWriter<W> {
    pub fn new(writer: W) -> Self {
        Self(Mutex::new(BufWriter::with_capacity(WRITE_BUFFER_BYTES, writer)))
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).buffer().is_empty()
    }

    pub fn poll_send(&self, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *lock(&self.0)).poll_flush(context)
    }
}

impl<W: AsyncWrite + Unpin> AsyncWrite for &GatheringWriter<W> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut *lock(&self.0)).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut *lock(&self.0)).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// It sends what is left first.
    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *lock(&self.0)).poll_shutdown(context)
    }
}
