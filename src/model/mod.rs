//! A model's files, read and checked: after this, no shape or id can be out of range.

mod calibration;
mod config;
mod weights;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub use self::calibration::Calibration;
pub use self::config::Config;
pub use self::weights::{Layer, Linear, Norm, Weights};

/// The default model's list, a name on each line.
pub const FRENCH_COMMUNES: &str = include_str!("../../models/small/communes.txt");

/// Why a model could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    #[error("cannot read {path}")]
    Read { path: PathBuf, source: std::io::Error },
    #[error("config.json: {0}")]
    Config(String),
    #[error("model.safetensors: {0}")]
    Weights(String),
    #[error("tokenizer.json: {0}")]
    Tokenizer(String),
    #[error("calibration.json: {0}")]
    Calibration(String),
    #[error("communes.txt is not UTF-8")]
    Communes,
}

/// A RoBERTa token classifier, in the files that `transformers` uses.
pub struct Model {
    pub(crate) name: String,
    pub(crate) weights_sha256: String,
    pub(crate) config: Config,
    pub(crate) weights: Weights,
    pub(crate) tokenizer_json: Vec<u8>,
    pub(crate) communes: String,
    pub(crate) calibration: Calibration,
}

struct Files<'a> {
    config: &'a [u8],
    weights: &'a [u8],
    tokenizer: &'a [u8],
    communes: Option<&'a [u8]>,
    calibration: Option<&'a [u8]>,
}

macro_rules! built_in {
    ($name:literal) => {
        Model::from_files(
            $name,
            Files {
                config: built_in!($name, "config.json"),
                weights: built_in!($name, "model.safetensors"),
                tokenizer: built_in!($name, "tokenizer.json"),
                communes: Some(built_in!($name, "communes.txt")),
                calibration: Some(built_in!($name, "calibration.json")),
            },
        )
    };
    ($name:literal, $file:literal) => {
        include_bytes!(concat!("../../models/", $name, "/", $file))
    };
}

impl Model {
    /// The default model, which is embedded in the library.
    pub fn small() -> Result<Self, ModelError> {
        built_in!("small")
    }

    /// The larger built-in model, which is slower, and better at addresses buried in long text.
    pub fn base() -> Result<Self, ModelError> {
        built_in!("base")
    }

    /// Reads `config.json`, `model.safetensors` and `tokenizer.json` from `directory`, and
    /// `communes.txt` and `calibration.json` if it has them.
    pub fn from_directory(directory: &Path) -> Result<Self, ModelError> {
        let read = |name: &str| {
            let path = directory.join(name);
            std::fs::read(&path).map_err(|source| ModelError::Read { path, source })
        };
        let read_optional = |name: &str| match read(name) {
            Err(ModelError::Read { source, .. }) if source.kind() == ErrorKind::NotFound => Ok(None),
            other => other.map(Some),
        };
        // Clients see the name, so it leaves out the rest of the path.
        let name = directory.file_name().unwrap_or(directory.as_os_str()).to_string_lossy();
        Self::from_files(
            &name,
            Files {
                config: &read("config.json")?,
                weights: &read("model.safetensors")?,
                tokenizer: &read("tokenizer.json")?,
                communes: read_optional("communes.txt")?.as_deref(),
                calibration: read_optional(Calibration::FILE)?.as_deref(),
            },
        )
    }

    fn from_files(name: &str, files: Files) -> Result<Self, ModelError> {
        let config = Config::from_json(files.config).map_err(ModelError::Config)?;
        let communes =
            str::from_utf8(files.communes.unwrap_or_default()).map_err(|_| ModelError::Communes)?;
        let calibration = files.calibration.map(Calibration::from_json).transpose();
        Ok(Self {
            name: name.to_owned(),
            weights_sha256: Sha256::digest(files.weights).iter().map(|byte| format!("{byte:02x}")).collect(),
            weights: Weights::from_safetensors(files.weights, &config).map_err(ModelError::Weights)?,
            config,
            tokenizer_json: files.tokenizer.to_owned(),
            communes: communes.to_owned(),
            calibration: calibration.map_err(ModelError::Calibration)?.unwrap_or_default(),
        })
    }

    /// The same model, with its own probabilities for confidence.
    pub(crate) fn uncalibrated(self) -> Self {
        Self { calibration: Calibration::default(), ..self }
    }

    #[doc(hidden)]
    pub fn weights(&self) -> &Weights {
        &self.weights
    }
}
