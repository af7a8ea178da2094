//! The words of a text that name a street.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use crate::country::france::names::StreetName;
use crate::country::france::{is_street_type, normalize};
use crate::country::label::{
    BATIMENT, BP, CEDEX, CODE_POSTAL, DESTINATAIRE, LIEU_DIT, NOM_COMMUNE, NOM_VOIE, NUMERO, REP,
};
use crate::parser::{Parse, SpanRef};

/// Two make a corner. A third is kept only to show that the text has too many.
const MAX_LINES: usize = 3;
const MAX_ADDED_WORDS: usize = 6;

/// A street as the parser read it. The base has the last word on where its name starts and ends.
pub struct StreetLine<'a> {
    pub text: &'a str,
    pub bytes: Range<usize>,
    /// With the words on either side that may be more of the name.
    around: Range<usize>,
    pub normal_form: Cow<'a, str>,
    /// What the parser took it for.
    label: &'a str,
    name: OnceCell<StreetName>,
}

/// The text's streets. With none, its lieu-dit stands for one, or else a venue whose name has a street type.
pub fn lines(parse: Parse<'_>) -> Vec<StreetLine<'_>> {
    let labelled = |label| {
        parse.spans().filter(move |span| span.label == label).map(move |span| StreetLine::new(parse, span))
    };
    let mut lines = Vec::<StreetLine>::new();
    for line in labelled(NOM_VOIE) {
        if lines.len() < MAX_LINES && lines.iter().all(|known| known.normal_form != line.normal_form) {
            lines.push(line);
        }
    }
    if lines.is_empty() {
        let mut venues = labelled(BATIMENT).chain(labelled(DESTINATAIRE));
        lines.extend(labelled(LIEU_DIT).next().or_else(|| venues.find(|venue| venue.name().has_type())));
    }
    lines
}

impl<'a> StreetLine<'a> {
    fn new(parse: Parse<'a>, span: SpanRef<'a>) -> Self {
        let text = parse.text();
        let is_of_the_place = |other: &SpanRef| matches!(other.label, CODE_POSTAL | NOM_COMMUNE | CEDEX | BP);
        let before = parse.spans().filter(|other| other.byte_end <= span.byte_start);
        let start = before
            .filter(|other| is_of_the_place(other) || matches!(other.label, NUMERO | REP | NOM_VOIE))
            .last();
        let end = parse.spans().filter(is_of_the_place).find(|other| other.byte_start >= span.byte_end);
        let field = parse.field(NOM_VOIE).filter(|field| field.text == span.text);
        Self {
            text,
            bytes: span.byte_start..span.byte_end,
            around: start.map_or(0, |other| other.byte_end)..end.map_or(text.len(), |other| other.byte_start),
            normal_form: field
                .map_or_else(|| normalize(NOM_VOIE, span.text).into(), |field| field.normalized.into()),
            label: span.label,
            name: OnceCell::new(),
        }
    }

    pub fn is_street(&self) -> bool {
        self.label == NOM_VOIE
    }

    /// Such as `Parking des Écoles`.
    pub fn is_venue(&self) -> bool {
        matches!(self.label, BATIMENT | DESTINATAIRE)
    }

    /// Most names are in the base as they are written, and are never cut into words.
    pub fn name(&self) -> &StreetName {
        self.name.get_or_init(|| StreetName::within(self.text, self.bytes.clone(), self.around.clone()))
    }

    /// The normal forms that the name has if its last words are no part of it.
    pub fn shorter_forms(&self) -> impl Iterator<Item = &str> {
        let beginnings = self.normal_form.match_indices(' ').map(|(end, _)| &self.normal_form[..end]);
        beginnings.skip(1).take(MAX_ADDED_WORDS)
    }

    /// The normal form that the name has if it starts with the type before it: `lotissement chemin des Barrières`.
    pub fn earlier_form(&self) -> Option<String> {
        let before = self.text[self.around.start..self.bytes.start].trim_end();
        let word = before.rsplit([' ', ',', '\n']).next().filter(|word| !word.is_empty())?;
        let form =
            normalize(NOM_VOIE, &self.text[self.around.start + before.len() - word.len()..self.bytes.end]);
        form.split(' ').next().is_some_and(is_street_type).then_some(form)
    }

    /// The normal forms that the name has if it goes on with the next word, or the next few.
    pub fn longer_forms(&self) -> Vec<String> {
        if !self.text[self.bytes.end..self.around.end].contains(char::is_alphanumeric) {
            return Vec::new();
        }
        let whole = normalize(NOM_VOIE, &self.text[self.bytes.start..self.around.end]);
        let word_ends = whole.match_indices(' ').map(|(end, _)| end).chain([whole.len()]);
        let longer = word_ends.skip(self.normal_form.split(' ').count()).take(MAX_ADDED_WORDS);
        longer.map(|end| whole[..end].to_owned()).collect()
    }
}
