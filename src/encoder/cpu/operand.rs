//! Scales the operands of a matrix product to integers, and packs them as the instructions take them.
//!
//! Each token's inputs, and each output's weights, have a scale of their own.
//!
//! - In 16 bits, they are scaled to one Euclidean length. No value can then be past that length, nor any sum
//!   of products past its square, so nothing saturates. That loses less than rounding to fp16, and suits any model.
//! - In 8 bits, the largest value is scaled to the largest integer. The model must have been trained for it.

use super::math::{largest_magnitude, sum_of_squares};
use super::simd::{Packing, ROUNDER, Simd};
use crate::model::Shortcuts;

/// Under 2¹⁵, with room for what rounding adds.
const LENGTH: f32 = 32_000.0;
/// Keeps the scale of a vector of zeros finite.
const LEAST_SIZE: f32 = 1e-10;
/// Added to a positive number, it leaves the nearest integer in the lowest bits, and zeros up to the highest byte.
const TWO_TO_THE_23: f32 = 8_388_608.0;

/// A tile, ready to be multiplied.
pub struct Operand<S: Simd> {
    /// There may be leftovers at the end.
    pub words: Vec<S::Vector>,
    /// What one unit of the integers in `words` stands for.
    pub unit: S::Vector,
}

impl<S: Simd> Operand<S> {
    pub fn new(simd: S) -> Self {
        Self { words: Vec::new(), unit: simd.splat(0.0) }
    }

    pub fn set(&mut self, simd: S, tile: &[S::Vector]) -> &Self {
        let groups = tile.chunks_exact(S::PACKING.inputs());
        let rest = groups.remainder();
        if self.words.len() <= groups.len() {
            self.words.resize(groups.len() + 1, self.unit);
        }
        simd.vectorise(
            #[inline(always)]
            || {
                let (size, limit) = if simd.is_int8() {
                    (largest_magnitude(simd, tile), Shortcuts::LARGEST_INPUT)
                } else {
                    (simd.sqrt(sum_of_squares(simd, tile)), LENGTH)
                };
                let size = simd.add(size, simd.splat(LEAST_SIZE));
                let scale = simd.div(simd.splat(limit), size);
                self.unit = simd.mul(size, simd.splat(1.0 / limit));
                if !rest.is_empty() {
                    // The weights of the inputs that it lacks are zeros.
                    self.words[groups.len()] = pack_inputs(simd, rest, scale);
                }
                for (word, group) in self.words.iter_mut().zip(groups) {
                    *word = pack_inputs(simd, group, scale);
                }
            },
        );
        self
    }
}

#[inline(always)]
fn pack_inputs<S: Simd>(simd: S, group: &[S::Vector], scale: S::Vector) -> S::Vector {
    let (bits, sign_bits) = match S::PACKING {
        Packing::OneFloat => {
            let rounder = simd.splat(ROUNDER);
            return simd.sub(simd.mul_add(group[0], scale, rounder), rounder);
        }
        Packing::TwoSigned => (16, 0x8000_8000),
        Packing::FourSigned => (8, 0x8080_8080),
        Packing::FourUnsigned => (8, 0),
    };
    // Half of the range is added to each input, and flipping its sign bit takes that away again.
    let rounder = simd.splat(TWO_TO_THE_23 + (1 << (bits - 1)) as f32);
    // Shifting drops the exponent of each input but the first, whose own this cancels.
    let mut word = simd.splat(f32::from_bits(TWO_TO_THE_23.to_bits() ^ sign_bits));
    for (index, &input) in group.iter().enumerate() {
        word = simd.xor(word, simd.shift_left(simd.mul_add(input, scale, rounder), bits * index as i32));
    }
    word
}

/// The weights of one output, ready to be multiplied.
pub struct PackedRow {
    pub words: Vec<u32>,
    /// What one unit of the integers in `words` stands for.
    pub unit: f32,
    /// Cancels what was added to unsigned inputs.
    pub first_sum: i32,
}

impl PackedRow {
    pub fn new<S: Simd>(simd: S, weights: &[f32]) -> Self {
        let (size, limit) = if simd.is_int8() {
            (weights.iter().fold(0.0, |largest, weight| weight.abs().max(largest)), Shortcuts::LARGEST_WEIGHT)
        } else {
            (weights.iter().map(|weight| weight * weight).sum::<f32>().sqrt(), LENGTH)
        };
        let unit = (size + LEAST_SIZE) / limit;
        let integers: Vec<_> =
            weights.iter().map(|weight| (weight / unit + ROUNDER - ROUNDER) as i32).collect();
        let pack = |group: &[i32]| match S::PACKING {
            Packing::OneFloat => (group[0] as f32).to_bits(),
            Packing::TwoSigned => {
                group.iter().rfold(0, |word, &weight| word << 16 | u32::from(weight as u16))
            }
            _ => group.iter().rfold(0, |word, &weight| word << 8 | u32::from(weight as u8)),
        };
        let added = if S::PACKING == Packing::FourUnsigned { 128 } else { 0 };
        Self {
            words: integers.chunks(S::PACKING.inputs()).map(pack).collect(),
            unit,
            first_sum: integers.iter().fold(0, |sum: i32, weight| sum.wrapping_sub(added * weight)),
        }
    }
}
