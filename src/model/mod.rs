//! A model's three files, read and checked: after this, no shape or id can be out of range.

mod config;
mod weights;

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub use self::config::Config;
pub use self::weights::{Layer, Linear, Norm, Weights};

/// Why a model could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot read {path}")]
    Read { path: PathBuf, source: std::io::Error },
    #[error("config.json: {0}")]
    Config(String),
    #[error("model.safetensors: {0}")]
    Weights(String),
    #[error("tokenizer.json: {0}")]
    Tokenizer(String),
}

/// A RoBERTa token classifier, in the files that `transformers` uses.
pub struct Model {
    pub(crate) name: String,
    pub(crate) weights_sha256: String,
    pub(crate) config: Config,
    pub(crate) weights: Weights,
    pub(crate) tokenizer_json: Vec<u8>,
}

impl Model {
    /// The default model, which is embedded in the library.
    pub fn small() -> Result<Self, ModelError> {
        Self::from_files(
            "small",
            include_bytes!("../../models/small/config.json"),
            include_bytes!("../../models/small/model.safetensors"),
            include_bytes!("../../models/small/tokenizer.json"),
        )
    }

    /// Reads `config.json`, `model.safetensors` and `tokenizer.json` from `directory`.
    pub fn from_directory(directory: &Path) -> Result<Self, ModelError> {
        let read = |name: &str| {
            let path = directory.join(name);
            std::fs::read(&path).map_err(|source| ModelError::Read { path, source })
        };
        // Clients see the name, so it leaves out the rest of the path.
        let name = directory.file_name().unwrap_or(directory.as_os_str()).to_string_lossy();
        Self::from_files(&name, &read("config.json")?, &read("model.safetensors")?, &read("tokenizer.json")?)
    }

    fn from_files(name: &str, config: &[u8], weights: &[u8], tokenizer: &[u8]) -> Result<Self, ModelError> {
        let config = Config::from_json(config).map_err(ModelError::Config)?;
        Ok(Self {
            name: name.to_owned(),
            weights_sha256: Sha256::digest(weights).iter().map(|byte| format!("{byte:02x}")).collect(),
            weights: Weights::from_safetensors(weights, &config).map_err(ModelError::Weights)?,
            config,
            tokenizer_json: tokenizer.to_owned(),
        })
    }

    pub fn weights(&self) -> &Weights {
        &self.weights
    }
}
