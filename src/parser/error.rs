//! Why a text gets no address.

use crate::encoder::DeviceError;
use crate::tagging::TextError;

/// Why a text got no address. It never quotes the text.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    #[error(transparent)]
    Text(#[from] TextError),
    #[error("the model's arithmetic overflowed on the text")]
    Overflow,
    #[error("the device failed: {0}")]
    Device(DeviceError),
    /// What a server told the command.
    #[doc(hidden)]
    #[error("{message}")]
    Remote { message: String, is_bad_input: bool },
}

impl ParseError {
    /// Whether the input is at fault, and not the model or the device.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Text(_) => true,
            Self::Overflow | Self::Device(_) => false,
            Self::Remote { is_bad_input, .. } => *is_bad_input,
        }
    }
}
