//! The forward pass: from a packed batch of token ids to a score for each token and tag.

mod batch;
pub mod cpu;
mod reference;

pub use self::batch::Batch;
pub use self::reference::Reference;

/// An implementation of the forward pass.
pub trait Encoder: Send + Sync {
    /// Logits as `[token][tag]`. Those of one sequence do not depend on the others, to the bit.
    ///
    /// The ids and lengths in `batch` must be within the model's range, as its tokenizer's are.
    fn forward(&self, batch: &Batch) -> Vec<f32>;

    /// What it runs on, such as `cpu (avx2)`.
    fn device(&self) -> &str;
}
