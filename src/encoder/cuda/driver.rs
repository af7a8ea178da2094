//! Finds the driver and a device that can run the kernels, and puts the model on it.
#![allow(unsafe_code)]

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, DeviceRepr, DriverError, sys};
use cudarc::nvrtc::Ptx;
use half::vec::HalfFloatVecExt;

use super::error::Unusable;
use super::layout::{self, Grid, Operation};
use crate::model::Weights;

/// CUDA 12.0, which has every function that we call. The PTX itself would run on an older one.
const OLDEST_DRIVER: i32 = 12000;

/// The bits of an fp16 value, which the host never reads back.
pub type Half = u16;

/// The weights on a device, as a list of launches.
pub struct Program {
    pub context: Arc<CudaContext>,
    pub launches: Vec<Launch>,
    pub hidden: usize,
    pub projections: usize,
    pub tags: usize,
    pub vocabulary: usize,
    pub token_types: usize,
    pub positions: usize,
}

pub struct Launch {
    pub function: CudaFunction,
    pub grid: Grid,
    pub matrices: CudaSlice<Half>,
    pub vectors: CudaSlice<f32>,
    pub outputs: u32,
}

impl Program {
    pub fn load(index: u16, weights: &Weights) -> Result<Self, Unusable> {
        check_driver()?;
        let context = CudaContext::new(index.into())?;
        // SAFETY: the weights are only read once `upload` has waited for them, and every other
        // buffer belongs to one stream. Tracking would put events into the recorded graphs.
        unsafe { context.disable_event_tracking() };
        let ptx = match context.compute_capability()? {
            (8.., _) => include_str!("../../../kernels/ptx/sm_80.ptx"),
            (7, 5..) => include_str!("../../../kernels/ptx/sm_75.ptx"),
            (major, minor) => return Err(Unusable::OldDevice { major, minor }),
        };
        layout::check_shape(weights)?;

        let module = context.load_module(Ptx::from_src(ptx))?;
        let stream = context.new_stream()?;
        let hidden = weights.hidden;
        let launch = |operation: Operation| {
            let grid = operation.grid();
            let Operation { kernel, matrices, vectors, outputs } = operation;
            Ok(Launch {
                function: module.load_function(&format!("{kernel}_{hidden}"))?,
                grid,
                matrices: upload(&stream, matrices.reinterpret_into())?,
                vectors: upload(&stream, vectors)?,
                outputs: outputs as u32,
            })
        };
        let launches =
            layout::operations(weights).into_iter().map(launch).collect::<Result<_, DriverError>>()?;
        Ok(Self {
            context,
            launches,
            hidden,
            projections: layout::projections(weights),
            tags: weights.classifier.outputs(),
            vocabulary: weights.token_embeddings.len() / hidden,
            token_types: weights.type_embeddings.len() / hidden,
            positions: weights.position_embeddings.len() / hidden,
        })
    }
}

/// cudarc panics when the library is missing, or too old to have a function that it calls.
fn check_driver() -> Result<(), Unusable> {
    // SAFETY: this loads NVIDIA's driver library, whose initialisers ask nothing of the process.
    if !unsafe { sys::is_culib_present() } {
        return Err(Unusable::Absent("there is no NVIDIA driver"));
    }
    let mut version = 0;
    // SAFETY: it writes one integer through the pointer, and may be called before `cuInit`.
    unsafe { sys::cuDriverGetVersion(&raw mut version) }.result()?;
    if version < OLDEST_DRIVER {
        return Err(Unusable::OldDriver { major: version / 1000, minor: version % 1000 / 10 });
    }
    Ok(())
}

fn upload<T: DeviceRepr + Default + Clone>(
    stream: &Arc<CudaStream>,
    mut values: Vec<T>,
) -> Result<CudaSlice<T>, DriverError> {
    // The driver refuses to allocate nothing.
    values.resize(values.len().max(1), T::default());
    let uploaded = stream.clone_htod(&values)?;
    // The copy may read `values` until then.
    stream.synchronize()?;
    Ok(uploaded)
}
