//! The source of every random choice.

/// A named algorithm, so that a seed gives the same examples on every machine.
pub type Dice = rand::rngs::Xoshiro256PlusPlus;
