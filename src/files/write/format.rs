//! Chooses the output's format.

use std::path::Path;

use crate::files::error::FileError;

#[derive(Clone, Copy, PartialEq)]
pub enum OutputFormat {
    /// For a person to read.
    Table,
    Jsonl,
    Csv,
    Xlsx,
    GeoJson,
    /// GeoParquet, if the answers have points.
    Parquet,
}

/// Other programs would fail on a file with such a name and one of our formats.
const FOREIGN_EXTENSIONS: [&str; 13] =
    ["xls", "xlsm", "xlsb", "ods", "arrow", "feather", "gpkg", "shp", "kml", "gz", "zip", "zst", "pdf"];

impl OutputFormat {
    /// The one that `--format` and the output's name ask for, if they do.
    pub(in crate::files) fn requested(
        flag: Option<Self>,
        output: Option<&Path>,
    ) -> Result<Option<Self>, FileError> {
        let extension = extension_of(output);
        let named = match extension.as_str() {
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "csv" | "tsv" => Some(Self::Csv),
            "xlsx" => Some(Self::Xlsx),
            "parquet" | "geoparquet" => Some(Self::Parquet),
            "geojson" => Some(Self::GeoJson),
            "" | "txt" => None,
            other if flag.is_some() && !FOREIGN_EXTENSIONS.contains(&other) => None,
            other => {
                return Err(FileError::Usage(format!(
                    "cannot write .{other}; name the output .csv, .tsv, .xlsx, .parquet, .jsonl or, for geocode, .geojson"
                )));
            }
        };
        if matches!(named, Some(Self::Xlsx | Self::GeoJson | Self::Parquet))
            && flag.is_some()
            && flag != named
        {
            return Err(FileError::Usage(format!("--format is at odds with a name in .{extension}")));
        }
        Ok(flag.or(named))
    }

    /// Whether every row has the same columns.
    pub(in crate::files) fn has_columns(self) -> bool {
        matches!(self, Self::Csv | Self::Xlsx | Self::GeoJson | Self::Parquet)
    }
}

pub fn extension_of(path: Option<&Path>) -> String {
    path.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
}
