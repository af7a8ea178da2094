//! The forward pass: from a packed batch of token ids to a score for each token and tag.

mod batch;
pub mod cpu;
#[cfg(feature = "cuda")]
pub mod cuda;
mod reference;

pub use self::batch::{Batch, Sequence};
pub use self::reference::Reference;

/// The device has failed, and will answer no more.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct DeviceError(pub String);

/// An implementation of the forward pass.
pub trait Encoder: Send + Sync {
    /// Logits as `[token][tag]`. Those of one sequence do not depend on the others, to the bit.
    ///
    /// The ids, types and lengths in `batch` must be within the model's range, as its tokenizer's are.
    fn forward(&self, batch: &Batch) -> Result<Vec<f32>, DeviceError>;

    /// What it runs on, such as `cpu (avx2)`.
    fn device(&self) -> &str;
}

/// What the tests and benchmarks need.
pub mod internal {
    #[cfg(feature = "cuda")]
    pub use super::cuda;
    pub use super::{Batch, DeviceError, Encoder, Reference, Sequence, cpu};
    pub use crate::model::{Layer, Linear, Norm, Shortcuts, Weights};
}
