//! The forward pass on an NVIDIA GPU: the host side of the kernels in `kernels/`.

mod driver;
mod error;
mod layout;
mod slot;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use self::driver::Program;
pub use self::error::Unusable;
use self::slot::Slot;
use super::{Batch, DeviceError, Encoder, Sequence, cpu};
use crate::model::Weights;

/// One batch is copied and decoded while the other is computed.
pub const BATCHES_IN_FLIGHT: usize = 2;
/// Tokens in one forward pass. A GPU needs many to be kept busy.
pub const DEFAULT_BATCH_TOKENS: usize = 16384;
/// It keeps every index in the kernels within 32 bits.
const MAX_BATCH_TOKENS: usize = 1 << 20;
/// Around the edges of tiles, and over more than one block.
const CHECK_LENGTHS: [usize; 6] = [2, 15, 16, 17, 5, 40];
/// Of the largest logit. Rounding to fp16 stays well under it, and a wrong kernel goes far over.
const CHECK_TOLERANCE: f32 = 0.02;

pub struct CudaEncoder {
    slots: [Mutex<Slot>; BATCHES_IN_FLIGHT],
    turn: AtomicUsize,
    /// Nothing is allocated after start-up, so any error means that the device can no longer be trusted.
    failure: OnceLock<DeviceError>,
    device: String,
}

impl CudaEncoder {
    /// Puts the model on the GPU `index`, with room for passes of `batch_tokens`, and checks it against the CPU.
    pub fn new(index: u16, weights: &Weights, batch_tokens: usize) -> Result<Self, Unusable> {
        let program = Arc::new(Program::load(index, weights)?);
        let tokens = batch_tokens.min(MAX_BATCH_TOKENS).max(program.positions);
        let slot = || Slot::new(&program, tokens).map(Mutex::new);
        let encoder = Self {
            slots: [slot()?, slot()?],
            turn: AtomicUsize::new(0),
            failure: OnceLock::new(),
            device: format!("cuda:{index} ({})", program.context.name()?),
        };
        encoder.check(&program, &*cpu::fastest(&weights.without_shortcuts()))?;
        Ok(encoder)
    }

    fn check(&self, program: &Program, cpu: &dyn Encoder) -> Result<(), Unusable> {
        // A prime stride scatters the ids over the vocabulary.
        let mut rows = (0_usize..).map(|index| index * 7919);
        let mut batch = Batch::default();
        for length in CHECK_LENGTHS {
            let rows: Vec<_> = rows.by_ref().take(length.min(program.positions)).collect();
            let ids: Vec<_> = rows.iter().map(|row| (row % program.vocabulary) as u32).collect();
            let types: Vec<_> = rows.iter().map(|row| (row % program.token_types.min(256)) as u8).collect();
            batch.push(Sequence { ids: &ids, types: &types });
        }
        let expected = cpu.forward(&batch)?;
        let tolerance =
            CHECK_TOLERANCE * expected.iter().fold(1.0, |largest, logit| logit.abs().max(largest));
        for slot in &self.slots {
            let found = self.forward_in(lock(slot), &batch)?;
            if !found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() <= tolerance) {
                return Err(Unusable::WrongAnswers);
            }
        }
        Ok(())
    }

    fn forward_in(&self, mut slot: MutexGuard<Slot>, batch: &Batch) -> Result<Vec<f32>, DeviceError> {
        let mut logits = Vec::new();
        if self.failure.get().is_none()
            && let Err(error) = slot.run(
                &batch.sequences().filter(|sequence| !sequence.ids.is_empty()).collect::<Vec<_>>(),
                &mut logits,
            )
        {
            self.failure.get_or_init(|| error.into());
        }
        self.failure.get().cloned().map_or(Ok(logits), Err)
    }
}

impl Encoder for CudaEncoder {
    fn forward(&self, batch: &Batch) -> Result<Vec<f32>, DeviceError> {
        let free = self.slots.iter().find_map(|slot| slot.try_lock().ok());
        let wait = || lock(&self.slots[self.turn.fetch_add(1, Ordering::Relaxed) % BATCHES_IN_FLIGHT]);
        self.forward_in(free.unwrap_or_else(wait), batch)
    }

    fn device(&self) -> &str {
        &self.device
    }
}

/// A slot keeps nothing from one batch to the next, so a panic leaves it fit for use.
fn lock(slot: &Mutex<Slot>) -> MutexGuard<'_, Slot> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}
