//! The fields that locate an address, from which its query and its commune follow.

use super::label::{ARRONDISSEMENT, CEDEX, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO, REP};

/// Each is in normal form.
#[derive(Default)]
pub struct MainFields<'a> {
    pub number: Option<&'a str>,
    /// The number as it was written, which may be a range.
    pub written_number: &'a str,
    pub suffix: Option<&'a str>,
    pub street: Option<&'a str>,
    pub postcode: Option<&'a str>,
    pub town: Option<&'a str>,
    pub cedex: Option<&'a str>,
    pub arrondissement: Option<&'a str>,
}

impl<'a> MainFields<'a> {
    /// From each field's label, its text as it was written, and its normal form.
    #[inline]
    pub fn new(fields: impl Iterator<Item = [&'a str; 3]>) -> Self {
        let mut main = Self::default();
        for [label, written, normalized] in fields {
            let value = Some(normalized);
            match label {
                NUMERO => (main.number, main.written_number) = (value, written),
                REP => main.suffix = value,
                NOM_VOIE => main.street = value,
                CODE_POSTAL => main.postcode = value,
                NOM_COMMUNE => main.town = value,
                CEDEX => main.cedex = value,
                ARRONDISSEMENT => main.arrondissement = value,
                _ => {}
            }
        }
        main
    }
}
