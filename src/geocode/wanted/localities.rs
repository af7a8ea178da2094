//! The names in a text, besides its town, that may say where the street is: `Brochon` in `12 rue de la Mairie, Brochon,
//! 21220 Gevrey-Chambertin`. The parser may take one for a lieu-dit, a building or the end of the street.

use std::borrow::Cow;
use std::ops::Range;

use super::street::StreetLine;
use crate::country::france::lexicon::{WordRole, is_link, meanings};
use crate::country::france::rarity::Rarity;
use crate::country::france::{Citycode, normalize};
use crate::country::gazetteer::{Gazetteer, PlaceKind, Size};
use crate::country::label::{BATIMENT, DESTINATAIRE, LIEU_DIT, NOM_COMMUNE};
use crate::parser::{Parse, words_within};

const MAX_LOCALITIES: usize = 8;
/// Of a street's last words, so many may be a place's name.
const MAX_WORDS_OF_AN_ENDING: usize = 4;

pub struct Locality<'a> {
    /// In the normal form of a town's name.
    pub name: Cow<'a, str>,
    pub place: InText,
}

pub enum InText {
    At(Range<usize>),
    /// It is the last words of what the parser took for the street.
    EndOfStreet,
}

impl Locality<'_> {
    /// The commune with this postcode that it names, in full or short. `Le Bourg` and `M. Brochon` are none.
    pub fn commune_in(&self, postcode: &str, gazetteer: &Gazetteer) -> Option<(Citycode, Size)> {
        let mut communes = gazetteer.communes_in(&self.name, postcode);
        let (code, size, _) = communes.find(|&(.., kind)| kind == PlaceKind::Current)?;
        let is_in_full = gazetteer.communes_named(&self.name).any(|(named, _)| named == code);
        let (before, last) = self.name.rsplit_once(' ').unwrap_or(("", &self.name));
        let is_one_name = before.is_empty() || is_link(before) || before.starts_with("saint");
        (is_in_full || (is_one_name && Rarity::of(last) > Rarity::Everywhere)).then_some((code, size))
    }

    pub fn is_after(&self, line: &StreetLine) -> bool {
        matches!(&self.place, InText::At(bytes) if line.bytes.end <= bytes.start)
    }

    /// Whether it is no part of the street's name, which the base says is at `name`.
    pub fn is_outside(&self, name: &Range<usize>, line: &StreetLine) -> bool {
        match &self.place {
            InText::At(bytes) => name.end <= bytes.start || bytes.end <= name.start || !line.is_street(),
            InText::EndOfStreet => name.end < line.bytes.end,
        }
    }
}

pub fn in_text<'a>(parse: Parse<'a>, lines: &[StreetLine<'a>]) -> Vec<Locality<'a>> {
    let text = parse.text();
    let town = parse.field(NOM_COMMUNE).map(|field| field.text);
    let mut localities = Vec::new();
    let mut add = |bytes: Range<usize>| {
        let written = text.get(bytes.clone()).unwrap_or_default();
        if localities.len() < MAX_LOCALITIES && written.contains(char::is_alphabetic) {
            let name = without_fillers(&normalize(NOM_COMMUNE, written)).to_owned().into();
            localities.push(Locality { name, place: InText::At(words_within(text, bytes)) });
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
        let ending = |name| Locality { name: Cow::Borrowed(name), place: InText::EndOfStreet };
        localities.extend(endings(street).map(ending));
    }
    localities
}

/// `brochon` for `commune de brochon`, `a brochon` or `brochon par`.
fn without_fillers(name: &str) -> &str {
    let is_filler = |word: &str| {
        matches!(word, "a" | "de" | "d" | "commune" | "lieu" | "dit")
            || meanings(word).iter().any(|meaning| meaning.role == WordRole::Area)
    };
    let mut name = name.strip_suffix(" par").unwrap_or(name);
    while let Some((_, rest)) = name.split_once(' ').filter(|(first, _)| is_filler(first)) {
        name = rest;
    }
    name
}

/// The last words of a street's normal form, wherever what is left could be a whole name.
fn endings(street: &str) -> impl Iterator<Item = &str> {
    street.rmatch_indices(' ').take(MAX_WORDS_OF_AN_ENDING).filter_map(|(space, _)| {
        let (_, previous) = street[..space].rsplit_once(' ')?;
        (!is_link(previous)).then(|| &street[space + 1..])
    })
}
