//! Restricts the model's tags to those that a table's columns allow.

use std::mem::replace;

use super::input::{Cell, CellKind, Input};
use super::outputs::Origin;
use crate::country::Country;
use crate::country::france::placeholders::is_placeholder;
use crate::country::gazetteer::Gazetteer;
use crate::country::label::{
    ARRONDISSEMENT, BP, CEDEX, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO, PAYS, REP,
};
use crate::tagging::{RULED_OUT, SplitText, TagSet, Tagged, Word, WordKind, plain_words};

/// What a postcode or town cell may hold, since people also write the rest of the last line there.
const LAST_LINE: [&str; 5] = [CODE_POSTAL, NOM_COMMUNE, CEDEX, ARRONDISSEMENT, BP];

/// Where a word stands in its row.
#[derive(Clone, Copy)]
pub struct WordCell {
    /// Where its cell starts in the text, and the cell's kind. `None` for a line break between two cells.
    cell: Option<(usize, CellKind)>,
    opens_cell: bool,
    /// It is the first number of a postcode cell, or the first letters of a town or country cell.
    opens_field: bool,
    /// It cannot end a name that has begun: a hyphen joins it to the name, or its whole cell is a known town.
    continues_name: bool,
}

/// Appends the place of each of `words`, or nothing if the input has no cells.
pub fn place_words(gazetteer: &Gazetteer, input: Input, words: &[Word], places: &mut Vec<WordCell>) {
    if input.cells.is_empty() {
        return;
    }
    let text = SplitText { text: input.text, words };
    let mut cells = input.cells.iter().peekable();
    let mut last_cell_end = 0;
    let mut last_opened = None;
    let mut last_with_field = None;
    let mut is_known_town = None;
    for (index, word) in words.iter().enumerate() {
        let start = word.offsets.bytes().start;
        while let Some(passed) = cells.next_if(|cell| cell.bytes.end <= start) {
            last_cell_end = passed.bytes.end;
        }
        let listed = cells.peek().copied().filter(|cell| cell.bytes.start <= start);
        let cell = match listed {
            Some(cell) => Some((cell.bytes.start, cell.kind)),
            None if text.word(index).trim().is_empty() => None,
            // A caller may list only the cells that it knows something about.
            None => Some((last_cell_end, CellKind::Line)),
        };
        let could_open_field = match cell {
            Some((_, CellKind::Postcode)) => word.kind == WordKind::Digits && word.offsets.bytes().len() > 1,
            Some((_, CellKind::Town | CellKind::Country)) => word.kind == WordKind::Letters,
            _ => false,
        };
        let opens_cell = last_opened.replace(cell) != Some(cell);
        if opens_cell {
            is_known_town = None;
        }
        // Looked up once for a cell, and only if it has a second word.
        let is_in_known_town = match listed {
            Some(Cell { bytes, kind: CellKind::Town }) if !opens_cell => {
                *is_known_town.get_or_insert_with(|| {
                    let name = input.text.get(bytes.clone()).unwrap_or_default();
                    gazetteer.named(name).next().is_some()
                })
            }
            _ => false,
        };
        places.push(WordCell {
            continues_name: is_in_known_town
                || text.is_hyphen_in_name(index)
                || text.is_hyphen_in_name(index.wrapping_sub(1)),
            cell,
            opens_cell,
            opens_field: could_open_field && last_with_field.replace(cell) != Some(cell),
        });
    }
}

/// What a country cell says. Any country that we do not know is abroad.
pub fn stated_origin(Input { text, cells, .. }: Input) -> Option<Origin> {
    let name = text.get(cells.iter().find(|cell| cell.kind == CellKind::Country)?.bytes.clone())?;
    let plain = plain_words(name);
    let country = Country::from_name(name)
        .or_else(|| plain.split(' ').find(|word| word.len() > 3).and_then(Country::from_name));
    let is_blank = is_placeholder(name.trim()) || is_placeholder(&plain);
    (!is_blank).then(|| country.map_or(Origin::Elsewhere, Origin::Known))
}

/// The words of one row.
pub struct RowCells<'a> {
    words: &'a [WordCell],
    has_postcode: bool,
    has_town: bool,
    /// The row is in a country whose postcodes we do not know, so all of a postcode cell is the postcode.
    is_elsewhere: bool,
}

impl<'a> RowCells<'a> {
    /// `words` is empty for a text with no cells, and then nothing is changed.
    pub fn new(words: &'a [WordCell], origin: Origin) -> Self {
        let has =
            |kind| words.iter().any(|word| word.opens_field && word.cell.is_some_and(|(_, own)| own == kind));
        let is_elsewhere = origin == Origin::Elsewhere;
        Self { words, has_postcode: has(CellKind::Postcode), has_town: has(CellKind::Town), is_elsewhere }
    }

    /// In a text with no cells, any two words are.
    pub fn are_in_one_cell(&self, first: usize, second: usize) -> bool {
        self.words.get(first).map(|word| word.cell) == self.words.get(second).map(|word| word.cell)
    }

    /// Changes the probabilities of a word's tags to those that its place allows.
    #[inline]
    pub fn restrict(&self, word: usize, probabilities: &mut [f32], tags: &TagSet) {
        if let Some(&word) = self.words.get(word) {
            self.restrict_to_cell(word, probabilities, tags);
        }
    }

    fn restrict_to_cell(&self, word: WordCell, probabilities: &mut [f32], tags: &TagSet) {
        let WordCell { cell, opens_cell, opens_field, continues_name } = word;
        if opens_cell {
            for label in &tags.labels {
                let continued = replace(&mut probabilities[label.inside], RULED_OUT);
                probabilities[label.begin] += continued;
            }
        }
        match cell.map(|(_, kind)| kind) {
            None | Some(CellKind::Department | CellKind::Citycode) => rule_out(|_| true, probabilities, tags),
            Some(CellKind::Line) => {
                let has_own_cell = |name: &str| {
                    (self.has_postcode && name == CODE_POSTAL) || (self.has_town && name == NOM_COMMUNE)
                };
                rule_out(has_own_cell, probabilities, tags);
            }
            Some(CellKind::Postcode) if self.is_elsewhere => {
                force(CODE_POSTAL, opens_cell, probabilities, tags)
            }
            Some(CellKind::Postcode) if opens_field => force(CODE_POSTAL, true, probabilities, tags),
            Some(CellKind::Town) if opens_field => {
                let is_likely = |name| tags.label(name).is_some_and(|label| probabilities[label.begin] > 0.9);
                if ![CEDEX, BP].into_iter().any(is_likely) {
                    force(NOM_COMMUNE, true, probabilities, tags);
                }
            }
            Some(CellKind::Town) => {
                // Whatever name the model took the cell for, the rest of that name is the town's.
                let others = tags.labels.iter().filter(|label| !LAST_LINE.contains(&&*label.name));
                let mut name: f32 =
                    others.map(|label| replace(&mut probabilities[label.inside], RULED_OUT)).sum();
                rule_out(|name| !LAST_LINE.contains(&name), probabilities, tags);
                if continues_name {
                    name += replace(&mut probabilities[tags.outside], RULED_OUT);
                }
                probabilities[tags.label(NOM_COMMUNE).map_or(tags.outside, |town| town.inside)] += name;
            }
            Some(CellKind::Postcode) => rule_out(|name| !LAST_LINE.contains(&name), probabilities, tags),
            Some(CellKind::Country) => rule_out(|name| name != PAYS, probabilities, tags),
        }
    }

    /// Removes a house number whose cell holds other words but no street, such as `Century 21`.
    pub fn drop_stray_numbers(&self, text: SplitText, tags: &TagSet, spans: &mut Vec<Tagged>) {
        if self.words.is_empty() {
            return;
        }
        let name = |span: &Tagged| tags.labels[span.stretch.label].name.as_str();
        let cell_of = |span: &Tagged| self.words[span.stretch.words.start].cell;
        let is_number = |span: &Tagged| matches!(name(span), NUMERO | REP);
        let is_stray = |number: &Tagged| {
            let mut streets = spans.iter().filter(|span| name(span) == NOM_VOIE);
            let mut words = (0..text.words.len()).filter(|&word| self.words[word].cell == cell_of(number));
            // A letter or two is a number sign.
            let is_other_word = |word: usize| {
                text.words[word].offsets.bytes().len() > 2
                    && text.words[word].kind == WordKind::Letters
                    && !spans.iter().any(|span| is_number(span) && span.stretch.words.contains(&word))
            };
            !streets.any(|street| cell_of(street) == cell_of(number)) && words.any(is_other_word)
        };
        // Collecting nothing allocates nothing.
        let strays: Vec<_> =
            (0..spans.len()).filter(|&at| is_number(&spans[at]) && is_stray(&spans[at])).collect();
        for stray in strays.into_iter().rev() {
            spans.remove(stray);
        }
    }

    /// A number that opens a street's cell is the house's, even if the cell before ends in a word such as `Appartement`.
    pub fn restore_house_number(&self, text: SplitText, tags: &TagSet, spans: &mut [Tagged]) {
        if self.words.is_empty() {
            return;
        }
        let Some(numero) = tags.labels.iter().position(|label| label.name == NUMERO) else { return };
        if spans.iter().any(|span| span.stretch.label == numero) {
            return;
        }
        let is_street = |span: &&Tagged| tags.labels[span.stretch.label].name == NOM_VOIE;
        let Some(street) = spans.iter().find(is_street).map(|span| span.stretch.words.start) else { return };
        let is_house_number = |span: &&mut Tagged| {
            let word = span.stretch.words.start;
            tags.labels[span.stretch.label].is_secondary
                && word + 1 == street
                && text.words[word].kind == WordKind::Digits
                && self.words[word].opens_cell
                && self.are_in_one_cell(word, street)
        };
        if let Some(span) = spans.iter_mut().find(is_house_number) {
            span.stretch.label = numero;
        }
    }
}

/// Makes the word begin or continue the label `name`, if the model has it.
fn force(name: &str, begins: bool, probabilities: &mut [f32], tags: &TagSet) {
    if let Some(label) = tags.label(name) {
        probabilities.fill(RULED_OUT);
        probabilities[if begins { label.begin } else { label.inside }] = 1.0;
    }
}

/// Gives to `O` the probability of every label that `is_ruled_out`.
fn rule_out(is_ruled_out: impl Fn(&str) -> bool, probabilities: &mut [f32], tags: &TagSet) {
    for label in tags.labels.iter().filter(|label| is_ruled_out(&label.name)) {
        for tag in [label.begin, label.inside] {
            probabilities[tags.outside] += replace(&mut probabilities[tag], RULED_OUT);
        }
    }
}
