//! A model's files, read and checked: after this, no shape or id can be out of range.

mod calibration;
mod config;
mod error;
pub(crate) mod files;
mod shortcuts;
mod weights;

use std::borrow::Cow;
use std::path::Path;

pub use self::calibration::Calibration;
pub use self::config::Config;
pub use self::error::ModelError;
use self::files::{CHECKSUMS, COMMUNES, CONFIG, Files, GAZETTEER, TOKENIZER, WEIGHTS, sha256};
pub use self::shortcuts::Shortcuts;
pub use self::weights::{Layer, Linear, Norm, Weights};

/// A RoBERTa token classifier, in the files that `transformers` uses.
pub struct Model {
    pub(crate) name: String,
    pub(crate) weights_sha256: String,
    pub(crate) config: Config,
    pub(crate) weights: Weights,
    pub(crate) tokenizer_json: Cow<'static, [u8]>,
    /// `None` for a model that has none of its own, and uses the built-in one.
    pub(crate) gazetteer: Option<Vec<u8>>,
    pub(crate) communes: String,
    pub(crate) calibration: Calibration,
}

/// The built-in models share their gazetteer, and are checked by the tests and not at each start.
macro_rules! built_in {
    ($name:literal) => {
        Model::from_files($name, built_in!($name, "config.json", "model.safetensors", "tokenizer.json", "calibration.json"))
    };
    ($name:literal, $($file:literal),+) => {
        Files([$(($file, include_bytes!(concat!("../../models/", $name, "/", $file)).as_slice().into())),+].into())
    };
}

impl Model {
    /// The default model, which is built in. It gives a query for French addresses only.
    pub fn small() -> Result<Self, ModelError> {
        built_in!("small")
    }

    /// The larger built-in model, which is slower. It gives a query for the addresses of eight countries.
    pub fn base() -> Result<Self, ModelError> {
        built_in!("base")
    }

    /// `small`, `base`, or a model directory.
    pub fn load(name_or_directory: &Path) -> Result<Self, ModelError> {
        match name_or_directory.to_str() {
            Some("small") => Self::small(),
            Some("base") => Self::base(),
            _ if name_or_directory.is_dir() => Self::from_directory(name_or_directory),
            _ => Err(ModelError::Unknown(name_or_directory.display().to_string())),
        }
    }

    /// Reads a model directory. If it has a `SHA256SUMS`, every file must match it.
    pub fn from_directory(directory: &Path) -> Result<Self, ModelError> {
        let files = Files::read(directory)?;
        files.verify(directory)?;
        // Clients see the name, so it leaves out the rest of the path.
        let name = directory.file_name().unwrap_or(directory.as_os_str());
        Self::from_files(&name.to_string_lossy(), files)
    }

    /// Records the files of a model directory as they are now, so that later damage is noticed at load.
    pub fn write_checksums(directory: &Path) -> Result<(), ModelError> {
        let files = Files::read(directory)?;
        let checksums = files.checksums();
        Self::from_files("", files)?;
        let path = directory.join(CHECKSUMS);
        std::fs::write(&path, checksums).map_err(|source| ModelError::Write { path, source })
    }

    fn from_files(name: &str, mut files: Files) -> Result<Self, ModelError> {
        let config = Config::from_json(&files.take(CONFIG).unwrap_or_default())
            .map_err(ModelError::in_file(CONFIG))?;
        let weights = files.take(WEIGHTS).unwrap_or_default();
        let communes = String::from_utf8(files.take(COMMUNES).unwrap_or_default().into_owned());
        let calibration = files.take(Calibration::FILE).map(|json| Calibration::from_json(&json)).transpose();
        Ok(Self {
            name: name.to_owned(),
            weights_sha256: sha256(&weights),
            weights: Weights::from_safetensors(&weights, &config).map_err(ModelError::in_file(WEIGHTS))?,
            config,
            tokenizer_json: files.take(TOKENIZER).unwrap_or_default(),
            gazetteer: files.take(GAZETTEER).map(Cow::into_owned),
            communes: communes.map_err(ModelError::in_file(COMMUNES))?,
            calibration: calibration.map_err(ModelError::in_file(Calibration::FILE))?.unwrap_or_default(),
        })
    }

    /// The same model, with its own probabilities for confidence.
    #[cfg(feature = "training")]
    pub(crate) fn uncalibrated(self) -> Self {
        Self { calibration: Calibration::default(), ..self }
    }

    #[doc(hidden)]
    pub fn weights(&self) -> &Weights {
        &self.weights
    }
}
