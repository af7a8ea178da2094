//! Why a GPU cannot be used.

use cudarc::driver::{DriverError, sys};

use crate::encoder::DeviceError;

#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("{0}")]
    Absent(&'static str),
    #[error("the driver is for CUDA {major}.{minor}; install driver 525 or later")]
    OldDriver { major: i32, minor: i32 },
    #[error("its compute capability is {major}.{minor}, and 7.5 is the least that will do")]
    OldDevice { major: i32, minor: i32 },
    #[error(
        "the kernels run a hidden size of 64 with 4 heads or 128 with 8, and this model has {hidden} with {heads}"
    )]
    OtherShape { hidden: usize, heads: usize },
    #[error(transparent)]
    Failed(#[from] DeviceError),
    #[error("its answers to a check batch differ from the CPU's")]
    WrongAnswers,
}

impl From<DriverError> for DeviceError {
    fn from(error: DriverError) -> Self {
        let text = error.error_string().map(|text| text.to_string_lossy()).unwrap_or_default();
        Self(format!("{text} (CUDA error {})", error.0 as u32))
    }
}

impl From<DriverError> for Unusable {
    fn from(error: DriverError) -> Self {
        match error.0 {
            sys::CUresult::CUDA_ERROR_NO_DEVICE => Self::Absent("the driver finds no device"),
            sys::CUresult::CUDA_ERROR_INVALID_DEVICE => Self::Absent("there is no device with that number"),
            sys::CUresult::CUDA_ERROR_STUB_LIBRARY => {
                Self::Absent("libcuda is the toolkit's stub; take its stubs folder off the library path")
            }
            _ => Self::Failed(error.into()),
        }
    }
}
