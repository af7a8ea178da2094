//! Which index is used when none is named.

use std::env;
use std::path::PathBuf;

use etcetera::BaseStrategy;

use super::error::IndexError;

/// Where the user's own index is kept, whether or not it exists: `~/.local/share/facteur/addresses.index` on most
/// systems.
pub fn own_index() -> Result<PathBuf, IndexError> {
    let folders = etcetera::choose_base_strategy().map_err(|_| IndexError::NoHome)?;
    Ok(folders.data_dir().join("facteur").join("addresses.index"))
}

/// The file that `FACTEUR_INDEX` names, or else the user's own index if there is one.
pub fn default_index() -> Result<PathBuf, IndexError> {
    if let Some(path) = env::var_os("FACTEUR_INDEX").filter(|path| !path.is_empty()) {
        return Ok(path.into());
    }
    let path = own_index()?;
    match path.try_exists() {
        Ok(true) => Ok(path),
        Ok(false) => Err(IndexError::NoIndex { path }),
        Err(cause) => Err(IndexError::Read { path, cause }),
    }
}
