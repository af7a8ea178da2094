//! The sizes that bound memory. docs/files.md states those that an input can break.

/// A longer row stops the run. It leaves room for a cell that holds a commune's outline.
pub const MAX_ROW_BYTES: usize = 8 << 20;
/// As many as a sheet has.
pub const MAX_COLUMNS: usize = 16_384;

/// A chunk ends early once it holds this much of the input.
pub const CHUNK_BYTES: usize = 1 << 20;
/// A wide table has fewer rows in a chunk, since even a short row is written out in full.
pub const CHUNK_CELLS: usize = 1 << 19;
