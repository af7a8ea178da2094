//! What a request asks for. Logs, metrics and traces use these few names, and never a URL.

use crate::client::proto::{MAX_REQUEST_BYTES, MAX_SINGLE_REQUEST_BYTES, SERVICE_NAME};

/// The national service's 50 MB, with room for the rest of the form.
const MAX_UPLOAD_BYTES: usize = 50 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Parse,
    ParseBatch,
    ParseStream,
    Geocode,
    Suggest,
    Reverse,
    GetModel,
    AddokSearch,
    AddokReverse,
    AddokSearchCsv,
    AddokReverseCsv,
    /// Either of libpostal's HTTP interfaces.
    Libpostal,
    Health,
    /// Reflection, and unknown paths.
    Other,
}

impl Method {
    /// In the order of the variants, so that `method as usize` indexes it.
    pub const ALL: [Self; 14] = [
        Self::Parse,
        Self::ParseBatch,
        Self::ParseStream,
        Self::Geocode,
        Self::Suggest,
        Self::Reverse,
        Self::GetModel,
        Self::AddokSearch,
        Self::AddokReverse,
        Self::AddokSearchCsv,
        Self::AddokReverseCsv,
        Self::Libpostal,
        Self::Health,
        Self::Other,
    ];
    pub const RPCS: [Self; 7] = [
        Self::Parse,
        Self::ParseBatch,
        Self::ParseStream,
        Self::Geocode,
        Self::Suggest,
        Self::Reverse,
        Self::GetModel,
    ];

    pub fn from_path(path: &str) -> Self {
        match path.strip_prefix('/').unwrap_or(path).split_once('/') {
            Some((SERVICE_NAME, name)) => {
                Self::RPCS.into_iter().find(|method| method.name() == name).unwrap_or(Self::Other)
            }
            Some(("grpc.health.v1.Health", _)) => Self::Health,
            _ => match path {
                "/parse" | "/parser" | "/expand" => Self::Libpostal,
                "/search" | "/search/" => Self::AddokSearch,
                "/reverse" | "/reverse/" => Self::AddokReverse,
                "/search/csv" | "/search/csv/" => Self::AddokSearchCsv,
                "/reverse/csv" | "/reverse/csv/" => Self::AddokReverseCsv,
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
            Self::Suggest => "Suggest",
            Self::Reverse => "Reverse",
            Self::GetModel => "GetModel",
            Self::AddokSearch => "search",
            Self::AddokReverse => "reverse",
            Self::AddokSearchCsv => "search_csv",
            Self::AddokReverseCsv => "reverse_csv",
            Self::Libpostal => "libpostal",
            Self::Health => "Health",
            Self::Other => "other",
        }
    }

    pub fn is_upload(self) -> bool {
        matches!(self, Self::AddokSearchCsv | Self::AddokReverseCsv)
    }

    pub fn is_addok(self) -> bool {
        matches!(self, Self::AddokSearch | Self::AddokReverse) || self.is_upload()
    }

    pub fn rpc_path(self) -> String {
        format!("/{SERVICE_NAME}/{}", self.name())
    }

    /// The limit for a body, or for one message of a stream. It applies before and after inflating.
    pub fn max_request_bytes(self) -> usize {
        match self {
            Self::ParseBatch | Self::Geocode => MAX_REQUEST_BYTES,
            _ if self.is_upload() => MAX_UPLOAD_BYTES,
            _ => MAX_SINGLE_REQUEST_BYTES,
        }
    }
}
