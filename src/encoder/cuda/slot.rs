//! Room for one batch in flight: a stream, its buffers, and the forward pass recorded as a graph.
#![allow(unsafe_code)]

use std::sync::Arc;

use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{
    CudaGraph, CudaSlice, CudaStream, DeviceRepr, DriverError, LaunchConfig, PinnedHostSlice, PushKernelArg,
    ValidAsZeroBits,
};

use super::driver::{Half, Launch, Program};
use super::layout::{self, BLOCK_TOKENS, Grid, LANES, TILE};
use crate::encoder::{DeviceError, Sequence};

/// Enough to fill any GPU. Each block takes as many query tiles as it must.
const MAX_ATTENTION_BLOCKS: usize = 2048;

pub struct Slot {
    // First, so that it is dropped before all that it points to.
    graph: CudaGraph,
    buffers: DeviceBuffers,
    staged_batch: PinnedHostSlice<u32>,
    staged_logits: PinnedHostSlice<f32>,
    stream: Arc<CudaStream>,
    program: Arc<Program>,
    capacity: usize,
}

// SAFETY: only the graph is not `Send`. CUDA lets any thread launch one, provided that no two do so
// at once, and a launch here takes `&mut self`.
unsafe impl Send for Slot {}

/// The `Buffers` of `kernels/arguments.cuh`.
struct DeviceBuffers {
    batch: CudaSlice<u32>,
    states: CudaSlice<Half>,
    projections: CudaSlice<Half>,
    context: CudaSlice<Half>,
    logits: CudaSlice<f32>,
}

impl Slot {
    pub fn new(program: &Arc<Program>, tokens: usize) -> Result<Self, DeviceError> {
        let capacity = tokens.next_multiple_of(BLOCK_TOKENS);
        let stream = program.context.new_stream()?;
        let buffers = DeviceBuffers {
            batch: stream.alloc_zeros(layout::max_batch_words(capacity))?,
            states: stream.alloc_zeros(capacity * program.hidden)?,
            projections: stream.alloc_zeros(capacity * program.projections * program.hidden)?,
            context: stream.alloc_zeros(capacity * program.hidden)?,
            logits: stream.alloc_zeros(capacity * program.tags)?,
        };
        let staged_batch = pinned_like(&buffers.batch)?;
        let staged_logits = pinned_like(&buffers.logits)?;

        stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
        let recorded = (program.launches.iter())
            .try_for_each(|launch| record(&stream, launch, &buffers, grid(launch, program.hidden, capacity)));
        let graph = stream.end_capture(CUgraphInstantiate_flags(0));
        let graph = recorded.and(graph)?.ok_or(DeviceError("the driver recorded no graph".to_owned()))?;
        Ok(Self { graph, buffers, staged_batch, staged_logits, stream, program: program.clone(), capacity })
    }

    /// Appends the logits of `sequences`, in as many passes as they need.
    pub fn run(&mut self, mut sequences: &[Sequence], logits: &mut Vec<f32>) -> Result<(), DriverError> {
        let Program { vocabulary, token_types, positions, .. } = *self.program;
        let fits = |Sequence { ids, types }: &Sequence| {
            ids.len() <= positions.min(self.capacity)
                && ids.iter().all(|&id| (id as usize) < vocabulary)
                && types.len() == ids.len()
                && types.iter().all(|&token_type| usize::from(token_type) < token_types)
        };
        assert!(sequences.iter().all(fits), "a sequence is outside the model's range");
        while !sequences.is_empty() {
            let totals = sequences.iter().scan(0, |total, sequence| {
                *total += sequence.ids.len();
                Some(*total)
            });
            let (count, tokens) =
                (1..).zip(totals).take_while(|&(_, total)| total <= self.capacity).last().unwrap_or_default();
            let now;
            (now, sequences) = sequences.split_at(count);
            logits.extend(self.pass(now, tokens)?);
        }
        Ok(())
    }

    fn pass(&mut self, sequences: &[Sequence], tokens: usize) -> Result<&[f32], DriverError> {
        let staged = self.staged_batch.as_mut_slice()?;
        let words = staged
            .iter_mut()
            .zip(layout::batch_words(sequences, self.program.vocabulary as u32))
            .map(|(place, word)| *place = word)
            .count();
        self.stream.memcpy_htod(&staged[..words], &mut self.buffers.batch)?;
        self.graph.launch()?;
        let logits = &mut self.staged_logits.as_mut_slice()?[..tokens * self.program.tags];
        self.stream.memcpy_dtoh(&self.buffers.logits.slice(..logits.len()), logits)?;
        self.stream.synchronize()?;
        Ok(logits)
    }
}

/// Enough blocks for a full batch. Those that a smaller one does not need return at once.
fn grid(launch: &Launch, hidden: usize, capacity: usize) -> LaunchConfig {
    let (blocks, warps) = match launch.grid {
        Grid::QueryTiles => (MAX_ATTENTION_BLOCKS.min(capacity / TILE), hidden / TILE),
        Grid::Tokens(slices) => (capacity / BLOCK_TOKENS * slices, BLOCK_TOKENS / TILE),
    };
    LaunchConfig {
        grid_dim: (blocks as u32, 1, 1),
        block_dim: ((warps * LANES) as u32, 1, 1),
        shared_mem_bytes: 0,
    }
}

fn record(
    stream: &CudaStream,
    launch: &Launch,
    buffers: &DeviceBuffers,
    grid: LaunchConfig,
) -> Result<(), DriverError> {
    let mut call = stream.launch_builder(&launch.function);
    call.arg(&launch.matrices).arg(&launch.vectors).arg(&launch.outputs);
    call.arg(&buffers.batch).arg(&buffers.states).arg(&buffers.projections);
    call.arg(&buffers.context).arg(&buffers.logits);
    // SAFETY: these are the arguments of `kernels/kernels.cu`, in order, and the slot owns them for as
    // long as the graph. `layout` pads the weights to what the kernels read, the buffers hold whole
    // blocks, and `Slot::run` keeps the token count, the ids, the types and the positions in range.
    unsafe { call.launch(grid) }.map(drop)
}

fn pinned_like<T: DeviceRepr + ValidAsZeroBits>(
    device: &CudaSlice<T>,
) -> Result<PinnedHostSlice<T>, DriverError> {
    // SAFETY: the memory is filled with zeros, which are valid for `T`, before anything reads it.
    unsafe {
        // Without flags: the default is write-combined, and slow to read back.
        let mut host = device.context().alloc_pinned_with_flags::<T>(device.len(), 0)?;
        host.as_mut_ptr()?.write_bytes(0, device.len());
        Ok(host)
    }
}
