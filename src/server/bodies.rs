//! A call's two bodies, which keep the connection's backlog and end the call properly.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures::FutureExt;
use http::HeaderMap;
use http_body::{Body, Frame};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::sync::oneshot;
use tokio::time::{Sleep, sleep, sleep_until};
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::Status;

use super::backlog::Share;
use super::record::Record;

const LINGER: Duration = Duration::from_secs(2);

type Polled = Poll<Option<Result<Frame<Bytes>, Status>>>;

pub struct RequestBody {
    /// The second is closed when the response has ended.
    pub parts: Option<(Incoming, oneshot::Receiver<()>)>,
    pub share: Arc<Share>,
}

impl Body for RequestBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Polled {
        let Some((body, _)) = &mut self.parts else { return Poll::Ready(None) };
        Poll::Ready(ready!(Pin::new(body).poll_frame(context)).map(|frame| {
            let frame = frame.map_err(|error| Status::from_error(error.into()))?;
            self.share.receive(frame.data_ref().map_or(0, Bytes::len)).map(|()| frame)
        }))
    }
}

impl Drop for RequestBody {
    /// Hanging up on a client that is still sending resets the stream, and a proxy then drops the
    /// answers and the status that it has yet to pass on. So the rest is read, for a while.
    fn drop(&mut self) {
        let Some((mut body, answered)) = self.parts.take().filter(|(body, _)| !body.is_end_stream()) else {
            return;
        };
        tokio::spawn(async move {
            tokio::select! {
                () = async { while let Some(Ok(_)) = body.frame().await {} } => {}
                () = answered.then(|_| sleep(LINGER)) => {}
            }
        });
    }
}

pub struct Expiry(Option<Pin<Box<Sleep>>>);

impl Expiry {
    pub fn at(deadline: Option<Instant>) -> Self {
        Self(deadline.map(|deadline| Box::pin(sleep_until(deadline.into()))))
    }

    pub fn poll(&mut self, context: &mut Context) -> Poll<Status> {
        let Some(sleep) = &mut self.0 else { return Poll::Pending };
        // The timer alone would be up to a millisecond late.
        if sleep.deadline() > tokio::time::Instant::now() {
            ready!(sleep.as_mut().poll(context));
        }
        self.0 = None;
        Poll::Ready(Status::deadline_exceeded("the deadline has passed"))
    }
}

pub struct ResponseBody {
    pub body: tonic::body::Body,
    pub expiry: Expiry,
    /// For the streams of health and reflection, which would never end by themselves.
    pub closing: Option<Pin<Box<WaitForCancellationFutureOwned>>>,
    pub share: Arc<Share>,
    pub record: Record,
    pub _answering: oneshot::Sender<()>,
}

impl ResponseBody {
    fn next(&mut self, context: &mut Context) -> Polled {
        let status = match self.expiry.poll(context) {
            Poll::Ready(status) => status,
            Poll::Pending => match (Pin::new(&mut self.body).poll_frame(context), &mut self.closing) {
                (Poll::Pending, Some(closing)) => {
                    ready!(closing.poll_unpin(context));
                    Status::unavailable("the server is stopping")
                }
                (polled, _) => return polled,
            },
        };
        self.body = tonic::body::Body::empty();
        let mut trailers = HeaderMap::new();
        Poll::Ready(Some(status.add_header(&mut trailers).map(|()| Frame::trailers(trailers))))
    }
}

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Polled {
        let frame = ready!(self.next(context));
        if let Some(trailers) = frame.iter().flatten().find_map(Frame::trailers_ref) {
            self.record.note_status(trailers);
        }
        Poll::Ready(frame.map(|frame| Ok(frame?.map_data(|data| self.share.send(data)))))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
