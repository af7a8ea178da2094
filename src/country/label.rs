//! The labels of a French address, named as in the Base Adresse Nationale.

pub const NUMERO: &str = "numero";
pub const REP: &str = "rep";
pub const NOM_VOIE: &str = "nom_voie";
pub const CODE_POSTAL: &str = "code_postal";
pub const NOM_COMMUNE: &str = "nom_commune";
pub const CEDEX: &str = "cedex";
pub const ARRONDISSEMENT: &str = "arrondissement";
pub const BP: &str = "bp";
