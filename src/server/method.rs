//! What a request asks for. Logs, metrics and traces use these few names, and never a URL.

use crate::client::proto::{MAX_REQUEST_BYTES, MAX_SINGLE_REQUEST_BYTES, SERVICE_NAME};

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Parse,
    ParseBatch,
    ParseStream,
    Geocode,
    GetModel,
    /// Either of libpostal's HTTP interfaces.
    Libpostal,
    Health,
    /// Reflection, and unknown paths.
    Other,
}

impl Method {
    /// In the order of their numbers.
    pub const ALL: [Self; 8] = [
        Self::Parse,
        Self::ParseBatch,
        Self::ParseStream,
        Self::Geocode,
        Self::GetModel,
        Self::Libpostal,
        Self::Health,
        Self::Other,
    ];
    pub const RPCS: [Self; 5] =
        [Self::Parse, Self::ParseBatch, Self::ParseStream, Self::Geocode, Self::GetModel];

    pub fn from_path(path: &str) -> Self {
        match path.strip_prefix('/').unwrap_or(path).split_once('/') {
            Some((SERVICE_NAME, name)) => {
                Self::RPCS.into_iter().find(|method| method.name() == name).unwrap_or(Self::Other)
            }
            Some(("grpc.health.v1.Health", _)) => Self::Health,
            _ => match path {
                "/parse" | "/parser" => Self::Libpostal,
                "/ping" | "/health" => Self::Health,
                _ => Self::Other,
            },
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Parse => "Parse",
            Self::ParseBatch => "ParseBatch",
            Self::ParseStream => "ParseStream",
            Self::Geocode => "Geocode",
            Self::GetModel => "GetModel",
            Self::Libpostal => "libpostal",
            Self::Health => "Health",
            Self::Other => "other",
        }
    }

    pub fn rpc_path(self) -> String {
        format!("/{SERVICE_NAME}/{}", self.name())
    }

    /// Of a body or of a stream's message, both compressed and inflated.
    pub fn max_request_bytes(self) -> usize {
        match self {
            Self::ParseBatch | Self::Geocode => MAX_REQUEST_BYTES,
            _ => MAX_SINGLE_REQUEST_BYTES,
        }
    }
}
