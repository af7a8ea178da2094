//! The body of an HTTP/2 request, between the connection and the route that reads it.
//!
//! Frames are taken from `h2` as they arrive, so that they are charged to the budget, and so that tiny
//! ones do not pile up there. The client may send more only once the route has read them.

use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use axum::body::Body;
use bytes::Bytes;
use h2::{FlowControl, RecvStream};
use http_body::Frame;

use crate::server::buffer::Buffer;
use crate::server::lock;
use crate::server::memory::Account;

struct Inbox {
    /// `None` once the route has dropped the body. What comes after that is thrown away.
    buffer: Option<Buffer>,
    window: FlowControl,
    is_complete: bool,
    reader: Option<Waker>,
}

/// The body, and a future that fills it until the client ends or resets the stream.
/// In a task that runs both, poll the future first: it does not wake its own task.
pub fn receive(mut stream: RecvStream, account: &Arc<Account>) -> (Body, impl Future<Output = ()> + use<>) {
    let inbox = Arc::new(Mutex::new(Inbox {
        buffer: Some(Buffer::new(account)),
        window: stream.flow_control().clone(),
        is_complete: false,
        reader: None,
    }));
    let body = Body::new(InboxBody(inbox.clone()));
    (body, poll_fn(move |context| lock(&inbox).fill(&mut stream, context)))
}

impl Inbox {
    fn fill(&mut self, stream: &mut RecvStream, context: &mut Context) -> Poll<()> {
        let mut has_news = false;
        while !self.is_complete
            && let Poll::Ready(frame) = stream.poll_data(context)
        {
            has_news = true;
            match (frame, &mut self.buffer) {
                (Some(Ok(data)), Some(buffer)) => buffer.push(&data),
                (Some(Ok(data)), None) => self.reopen_window(data.len()),
                // The call's own task sees the reset, and drops the route.
                (Some(Err(_)), _) => return Poll::Ready(()),
                (None, _) => self.is_complete = true,
            }
        }
        if let Some(reader) = self.reader.take_if(|reader| has_news && !reader.will_wake(context.waker())) {
            reader.wake();
        }
        if self.is_complete { Poll::Ready(()) } else { Poll::Pending }
    }

    fn reopen_window(&mut self, bytes: usize) {
        self.window.release_capacity(bytes).ok();
    }
}

struct InboxBody(Arc<Mutex<Inbox>>);

impl http_body::Body for InboxBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let mut inbox = lock(&self.0);
        if let Some(buffer) = inbox.buffer.as_mut().filter(|buffer| !buffer.is_empty()) {
            let block = buffer.take_block();
            inbox.reopen_window(block.len());
            return Poll::Ready(Some(Ok(Frame::data(block.into()))));
        }
        if inbox.is_complete {
            return Poll::Ready(None);
        }
        inbox.reader = Some(context.waker().clone());
        Poll::Pending
    }
}

impl Drop for InboxBody {
    fn drop(&mut self) {
        let mut inbox = lock(&self.0);
        if let Some(unread) = inbox.buffer.take().filter(|buffer| !buffer.is_empty()) {
            inbox.reopen_window(unread.len());
        }
    }
}
