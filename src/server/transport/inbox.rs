//! The body of an HTTP/2 request, between the connection and the route that reads it.
//!
//! Frames are taken from `h2` as they arrive, so that they are charged to the budget, and so that tiny
//! ones do not pile up there. The client may send more only once the route has read them.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use axum::body::Body;
use bytes::{Buf, Bytes};
use h2::{FlowControl, RecvStream};
use tonic::Status;

use crate::server::budget::Charge;
use crate::server::call::Call;
use crate::server::lock::lock;

/// The most that a route gets at once, so that its own buffer stays small.
const READ_BYTES: usize = 16 << 10;

struct Inbox {
    unread: VecDeque<u8>,
    /// For the capacity of `unread`.
    charge: Charge,
    window: FlowControl,
    /// Once set, whatever else arrives is thrown away.
    ending: Option<Result<(), Status>>,
    reader: Option<Waker>,
}

/// The body, and a future that fills it until the client ends or resets the stream.
/// In a task that runs both, poll the future first: it does not wake its own task.
pub fn receive(mut stream: RecvStream, call: &Call) -> (Body, impl Future<Output = ()> + use<>) {
    let window = stream.flow_control().clone();
    let charge = call.peer.account.empty_charge();
    let is_grpc = call.is_grpc;
    let inbox =
        Arc::new(Mutex::new(Inbox { unread: VecDeque::new(), charge, window, ending: None, reader: None }));
    // The route owns the inbox, so dropping the body frees it.
    let weak = Arc::downgrade(&inbox);
    let body = Body::from_stream(futures::stream::poll_fn(move |context| lock(&inbox).read(context)));
    let fill = poll_fn(move |context| {
        while let Poll::Ready(frame) = stream.poll_data(context) {
            // After a reset, the call's own task drops the route.
            let Ok(data) = frame.transpose() else { return Poll::Ready(()) };
            let is_kept = weak.upgrade().is_some_and(|inbox| lock(&inbox).accept(data.as_deref(), context));
            match data {
                // A plain HTTP client may not look for its answer until it has sent all. A gRPC client does.
                Some(data) if !is_kept && !is_grpc => _ = stream.flow_control().release_capacity(data.len()),
                Some(_) => {}
                None => return Poll::Ready(()),
            }
        }
        Poll::Pending
    });
    (body, fill)
}

impl Inbox {
    /// Takes the next bytes, or `None` at the end. Returns whether it has kept any.
    fn accept(&mut self, data: Option<&[u8]>, context: &Context) -> bool {
        if self.ending.is_none() {
            self.ending = match data {
                Some(data) => self.push(data).err().map(Err),
                None => Some(Ok(())),
            };
        }
        if let Some(reader) = self.reader.take_if(|reader| !reader.will_wake(context.waker())) {
            reader.wake();
        }
        self.ending.is_none()
    }

    fn push(&mut self, data: &[u8]) -> Result<(), Status> {
        let capacity = (self.unread.len() + data.len()).next_power_of_two();
        self.charge.grow_to(capacity)?;
        self.unread.reserve_exact(capacity - self.unread.len());
        self.unread.extend(data);
        Ok(())
    }

    fn read(&mut self, context: &Context) -> Poll<Option<Result<Bytes, Status>>> {
        let count = self.unread.len().min(READ_BYTES);
        if count > 0 {
            self.window.release_capacity(count).ok();
            return Poll::Ready(Some(Ok(self.unread.copy_to_bytes(count))));
        }
        if let Some(ending) = &self.ending {
            return Poll::Ready(ending.clone().err().map(Err));
        }
        self.reader = Some(context.waker().clone());
        Poll::Pending
    }
}

impl Drop for Inbox {
    /// So that the client can finish sending, and then read the status.
    fn drop(&mut self) {
        self.window.release_capacity(self.unread.len()).ok();
    }
}
