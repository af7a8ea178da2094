//! The instruction sets that this processor has.

use super::portable::Portable;
use super::simd::Simd;
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};

/// Code that is generic over the instruction set, which a closure cannot be.
pub trait WithSimd {
    type Output;

    fn run(&self, simd: impl Simd) -> Self::Output;
}

/// Runs `work` on each set, fastest first, as the iterator is advanced. The portable one is always the last.
pub fn on_each_set<const INT8: bool, Work: WithSimd>(work: &Work) -> impl Iterator<Item = Work::Output> {
    type Attempt<Work> = fn(&Work) -> Option<<Work as WithSimd>::Output>;
    let attempts: [Attempt<Work>; _] = [
        #[cfg(target_arch = "x86_64")]
        |work| Some(work.run(Avx512::<INT8>::detect()?)),
        #[cfg(target_arch = "x86_64")]
        |work| Some(work.run(Avx2::<INT8>::detect()?)),
        #[cfg(target_arch = "aarch64")]
        |work| Some(work.run(super::neon::Neon::<INT8>::detect()?)),
        |work| Some(work.run(Portable { is_int8: INT8 })),
    ];
    attempts.into_iter().filter_map(|attempt| attempt(work))
}

pub fn on_fastest_set<const INT8: bool, Work: WithSimd>(work: &Work) -> Work::Output {
    on_each_set::<INT8, _>(work).next().expect("the portable set runs anywhere")
}
