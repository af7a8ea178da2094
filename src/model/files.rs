//! The files of a model directory, and the checksums that show them to be whole.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::{Calibration, ModelError};

pub const CONFIG: &str = "config.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const TOKENIZER: &str = "tokenizer.json";
pub const GAZETTEER: &str = "gazetteer.safetensors";
pub const COMMUNES: &str = "communes.txt";
/// In the format of `sha256sum`.
pub const CHECKSUMS: &str = "SHA256SUMS";

const REQUIRED: [&str; 3] = [CONFIG, WEIGHTS, TOKENIZER];
const OPTIONAL: [&str; 3] = [GAZETTEER, COMMUNES, Calibration::FILE];

/// The content of each file that a model has, by name.
pub struct Files(pub BTreeMap<&'static str, Cow<'static, [u8]>>);

impl Files {
    pub fn read(directory: &Path) -> Result<Self, ModelError> {
        let mut files = BTreeMap::new();
        for name in REQUIRED {
            files.insert(name, read(directory, name)?.into());
        }
        for name in OPTIONAL {
            files.extend(read_optional(directory, name)?.map(|bytes| (name, bytes.into())));
        }
        Ok(Self(files))
    }

    pub fn take(&mut self, name: &str) -> Option<Cow<'static, [u8]>> {
        self.0.remove(name)
    }

    /// Checks every file against the checksums in `directory`, if it has any.
    pub fn verify(&self, directory: &Path) -> Result<(), ModelError> {
        let Some(list) = read_optional(directory, CHECKSUMS)? else { return Ok(()) };
        let list = String::from_utf8_lossy(&list);
        let lines = list.lines().filter_map(|line| line.split_once(' '));
        let recorded: BTreeMap<_, _> =
            lines.map(|(sum, name)| (name.trim_start_matches([' ', '*']), sum)).collect();
        let differs = |name: &&str| {
            self.0.get(name).map(|bytes| sha256(bytes)).as_deref() != recorded.get(name).copied()
        };
        REQUIRED
            .into_iter()
            .chain(OPTIONAL)
            .find(differs)
            .map_or(Ok(()), |file| Err(ModelError::Damaged { file }))
    }

    /// The content of `CHECKSUMS`.
    pub fn checksums(&self) -> String {
        self.0.iter().map(|(name, bytes)| format!("{}  {name}\n", sha256(bytes))).collect()
    }
}

/// In hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn read(directory: &Path, name: &str) -> Result<Vec<u8>, ModelError> {
    let path = directory.join(name);
    std::fs::read(&path).map_err(|source| ModelError::Read { path, source })
}

fn read_optional(directory: &Path, name: &str) -> Result<Option<Vec<u8>>, ModelError> {
    match read(directory, name) {
        Err(ModelError::Read { source, .. }) if source.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
