//! Tells what kind of input a source is, cuts it into chunks, and decodes those into rows. Start at `reader`.

mod batches;
mod decoding;
mod delimited;
mod header;
mod objects;
mod options;
mod parquet;
mod pass;
mod reader;
mod records;
mod row_ends;
mod signature;
mod source;
mod splitter;
mod table;
mod text;
mod unsupported;
mod workbook;

pub use self::batches::Batches;
pub use self::options::{InputFormat, ReadOptions};
pub use self::pass::InputChunk;
pub use self::reader::{DecodeBuffers, Reader};
pub use self::signature::Signature;
pub use self::source::InputSource;
pub use self::workbook::{NumberFormat, Sheet};
