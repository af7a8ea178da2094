//! An HTTP/2 client that does only what it is told, with a small window for answers.

use bytes::Bytes;
use h2::client::{ResponseFuture, SendRequest};
use h2::{RecvStream, SendStream};
use http::{HeaderMap, Request};
use prost::Message;
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tonic::{Code, Status};

use crate::soon;

pub struct RawClient {
    sender: SendRequest<Bytes>,
    /// Finishes when the connection closes.
    pub connection: JoinHandle<Result<(), h2::Error>>,
}

/// All that the server sent on a call.
pub struct Reply {
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    pub status: Status,
}

impl RawClient {
    pub async fn connect(address: &str) -> Self {
        Self::connect_with_window(address, 1000).await
    }

    pub async fn connect_with_window(address: &str, window_bytes: u32) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        let mut builder = h2::client::Builder::new();
        builder.initial_window_size(window_bytes).initial_connection_window_size(1 << 30);
        let (sender, connection) = builder.handshake(socket).await.unwrap();
        Self { sender, connection: tokio::spawn(connection) }
    }

    /// `method` is one of ours, or has its service before it.
    pub async fn open(
        &mut self,
        method: &str,
        headers: &[(&str, &str)],
    ) -> (ResponseFuture, SendStream<Bytes>) {
        let service = if method.contains('/') { "" } else { "facteur.v1.AddressParser/" };
        let mut request = Request::post(format!("http://test/{service}{method}"));
        if !headers.iter().any(|&(name, _)| name == "content-type") {
            request = request.header("content-type", "application/grpc");
        }
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        soon(std::future::poll_fn(|context| self.sender.poll_ready(context))).await.unwrap();
        self.sender.send_request(request.body(()).unwrap(), false).unwrap()
    }

    /// Sends a whole request, and reads nothing.
    pub async fn send(&mut self, method: &str, headers: &[(&str, &str)], body: Vec<u8>) -> ResponseFuture {
        let (response, mut request) = self.open(method, headers).await;
        request.send_data(body.into(), true).unwrap();
        response
    }

    pub async fn call(&mut self, method: &str, headers: &[(&str, &str)], body: Vec<u8>) -> Reply {
        read(self.send(method, headers, body).await).await
    }
}

pub async fn read(response: ResponseFuture) -> Reply {
    let (head, mut stream) = soon(response).await.unwrap().into_parts();
    if let Some(status) = Status::from_header_map(&head.headers) {
        return Reply { headers: head.headers, body: Vec::new(), status };
    }
    let body = read_data(&mut stream).await;
    let trailers = soon(stream.trailers()).await.unwrap().unwrap();
    Reply { headers: head.headers, body, status: Status::from_header_map(&trailers).unwrap() }
}

pub async fn read_data(stream: &mut RecvStream) -> Vec<u8> {
    let mut body = Vec::new();
    while let Some(data) = soon(stream.data()).await {
        let data = data.unwrap();
        stream.flow_control().release_capacity(data.len()).ok();
        body.extend(data);
    }
    body
}

impl Reply {
    /// Of a call that succeeded.
    pub fn messages<Response: Message + Default>(&self) -> Vec<Response> {
        assert_eq!(self.status.code(), Code::Ok, "{}", self.status);
        let mut rest = &self.body[..];
        let mut messages = Vec::new();
        while let Some(prefix) = rest.split_off(..5) {
            let length = u32::from_be_bytes(prefix[1..].try_into().unwrap()) as usize;
            messages.push(Response::decode(rest.split_off(..length).unwrap()).unwrap());
        }
        messages
    }
}

pub fn framed(message: &impl Message) -> Vec<u8> {
    frame(false, &message.encode_to_vec())
}

pub fn frame(is_compressed: bool, message: &[u8]) -> Vec<u8> {
    [&[is_compressed.into()][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(bytes, flate2::Compression::fast());
    std::io::Read::read_to_end(&mut encoder, &mut compressed).unwrap();
    compressed
}
