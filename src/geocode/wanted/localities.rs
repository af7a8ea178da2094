//! The names in a text, besides its town, that may say where the street is: `Brochon` in `12 rue de la Mairie, Brochon,
//! 21220 Gevrey-Chambertin`. The parser may take one for a lieu-dit, a building or the end of the street.

use std::borrow::Cow;
use std::ops::Range;

use super::street::StreetLine;
use crate::country::france::lexicon::is_link;
use crate::country::france::normalize;
use crate::country::label::{BATIMENT, DESTINATAIRE, LIEU_DIT, NOM_COMMUNE};
use crate::parser::Parse;

const MAX_LOCALITIES: usize = 8;
/// Of a street's last words, so many may be a place's name.
const MAX_WORDS_OF_AN_ENDING: usize = 4;

pub struct Locality<'a> {
    /// In the normal form of a town's name.
    pub name: Cow<'a, str>,
    /// `None` if it is the last words of a street line.
    pub bytes: Option<Range<usize>>,
}

impl Locality<'_> {
    /// It then counts only for a street whose name lacks these words.
    pub fn ends_street(&self) -> bool {
        self.bytes.is_none()
    }
}

pub fn in_text<'a>(parse: Parse<'a>, lines: &[StreetLine<'a>]) -> Vec<Locality<'a>> {
    let text = parse.text();
    let town = parse.field(NOM_COMMUNE).map(|field| field.text);
    let mut localities = Vec::new();
    let mut add = |bytes: Range<usize>| {
        let written = text.get(bytes.clone()).unwrap_or_default();
        if localities.len() < MAX_LOCALITIES && written.contains(char::is_alphabetic) {
            let start = bytes.end - written.trim_start_matches(|c: char| !c.is_alphanumeric()).len();
            let end = bytes.start + written.trim_end_matches(|c: char| !c.is_alphanumeric()).len();
            let name = normalize(NOM_COMMUNE, written).into();
            localities.push(Locality { name, bytes: Some(start..end) });
        }
    };
    let mut last_end = 0;
    for span in parse.spans() {
        add(last_end..span.byte_start);
        last_end = span.byte_end;
        let may_be_a_place = match span.label {
            LIEU_DIT | BATIMENT | DESTINATAIRE => true,
            NOM_COMMUNE => Some(span.text) != town,
            _ => false,
        };
        if may_be_a_place {
            add(span.byte_start..span.byte_end);
        }
    }
    add(last_end..text.len());
    if let Some(&Cow::Borrowed(street)) = lines.last().map(|line| &line.normal_form) {
        let ending = |name| Locality { name: Cow::Borrowed(name), bytes: None };
        localities.extend(endings(street).map(ending));
    }
    localities
}

/// The last words of a street's normal form, wherever what is left could be a whole name.
fn endings(street: &str) -> impl Iterator<Item = &str> {
    street.rmatch_indices(' ').take(MAX_WORDS_OF_AN_ENDING).filter_map(|(space, _)| {
        let (_, previous) = street[..space].rsplit_once(' ')?;
        (!is_link(previous)).then(|| &street[space + 1..])
    })
}
