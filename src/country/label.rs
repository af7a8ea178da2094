//! The labels of an address in any country. The first five are named as in France's Base Adresse Nationale.

pub const NUMERO: &str = "numero";
pub const REP: &str = "rep";
pub const NOM_VOIE: &str = "nom_voie";
pub const CODE_POSTAL: &str = "code_postal";
pub const NOM_COMMUNE: &str = "nom_commune";
pub const CEDEX: &str = "cedex";
pub const ARRONDISSEMENT: &str = "arrondissement";
pub const BP: &str = "bp";

// Secondary labels, which may repeat and never enter the query.
pub const DESTINATAIRE: &str = "destinataire";
pub const APPARTEMENT: &str = "appartement";
pub const BATIMENT: &str = "batiment";
pub const LIEU_DIT: &str = "lieu_dit";
pub const PAYS: &str = "pays";
pub const SECONDARY: [&str; 5] = [DESTINATAIRE, APPARTEMENT, BATIMENT, LIEU_DIT, PAYS];

/// The four parts that locate an address. The first has two labels.
#[cfg(feature = "training")]
pub const CORE: [&[&str]; 4] = [&[NUMERO, REP], &[NOM_VOIE], &[CODE_POSTAL], &[NOM_COMMUNE]];
