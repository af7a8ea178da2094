//! Names the kinds of file that users may pass and that are not read, so that none is taken for text.

use crate::files::error::FileError;

const UNPACK: &str = "unpack it first";

/// `opening` is how the file starts. A workbook or a Parquet file comes here only if gzip hid it.
pub fn refuse_binary(opening: &[u8]) -> Result<(), FileError> {
    let (kind, advice) = match opening {
        [0xd0, 0xcf, 0x11, 0xe0, ..] | [b'P', b'A', b'R', b'1', 0..0x20, ..] => {
            ("compressed with gzip", UNPACK)
        }
        [b'P', b'K', 3, 4, ..] => {
            ("a zip archive, and no .xlsx or .ods workbook", "unpack it, or save it as .xlsx")
        }
        [b'%', b'P', b'D', b'F', ..] => ("a PDF document", "export its table as .csv"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => ("compressed with zstd", UNPACK),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', ..] => ("compressed with bzip2", UNPACK),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("compressed with xz", UNPACK),
        [b'7', b'z', 0xbc, 0xaf, ..] => ("a 7z archive", UNPACK),
        _ => return Ok(()),
    };
    Err(FileError::Content(format!("it is {kind}; {advice}")))
}

/// `opening` is how the text starts, once decoded.
pub fn refuse_other_text(opening: &[u8]) -> Result<(), FileError> {
    const MARKUP: [&str; 9] =
        ["<!doctype", "<html", "<head", "<body", "<meta", "<style", "<table", "<div", "<?xml"];
    let start = opening.trim_ascii_start();
    let start = String::from_utf8_lossy(&start[..start.len().min(512)]).to_lowercase();
    let problem = if 8 * memchr::memchr_iter(0, opening).count() > opening.len() {
        "it is not text; if it is UTF-16, pass --encoding utf-16le"
    } else if MARKUP.iter().any(|tag| start.starts_with(tag)) || start.starts_with("mime-version:") {
        "it is HTML or XML, whatever its name; open it in a spreadsheet and save it as .xlsx or .csv"
    } else if start.starts_with('{') && start.contains("\"featurecollection\"") {
        "it is GeoJSON; export it as .csv or .jsonl"
    } else {
        return Ok(());
    };
    Err(FileError::Content(problem.into()))
}
