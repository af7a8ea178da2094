//! An address as La Poste asks for it on an envelope: six lines of 38 characters, and a seventh abroad.
//!
//! No line is ever cut. What could not be done is said in a [`Warning`].

mod shorten;

use self::shorten::{abbreviate, short_saint, shorten};
use crate::country::france::lexicon::is_link;
use crate::country::france::normalize;
use crate::country::france::places::short_suffix;
use crate::country::gazetteer::Gazetteer;
use crate::country::label::{
    APPARTEMENT, ARRONDISSEMENT, BATIMENT, BP, CEDEX, CODE_POSTAL, DESTINATAIRE, LIEU_DIT, NOM_COMMUNE,
    NOM_VOIE, NUMERO, PAYS, REP,
};
use crate::country::{Country, plain_form};
use crate::house::{House, bytes_of, first_with_a_house};
use crate::parser::Parse;

pub const LINES: usize = 7;
const LINE_CHARACTERS: usize = 38;
/// The rest of its line is for the number, or the postcode.
const NAME_CHARACTERS: usize = 32;

#[derive(Debug, Clone, PartialEq)]
pub struct Envelope {
    /// The addressee; the flat; the building; the street; the box and lieu-dit; the town; a foreign country.
    pub lines: [String; LINES],
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Warning {
    TooLong,
    WordsLeftOut,
    /// It has no postcode, no town, nothing more than those, or no country abroad.
    Incomplete,
}

/// The names that a base has for an address.
#[derive(Debug, Clone, Copy, Default)]
pub struct OfficialNames<'a> {
    pub street: &'a str,
    pub postcode: &'a str,
    pub town: &'a str,
    pub former_town: &'a str,
}

impl Warning {
    pub fn name(self) -> &'static str {
        match self {
            Self::TooLong => "too_long",
            Self::WordsLeftOut => "words_left_out",
            Self::Incomplete => "incomplete",
        }
    }
}

impl Envelope {
    pub fn new(parse: Parse, official: Option<OfficialNames>) -> Self {
        let mut official = official.unwrap_or_default();
        if parse.field(CEDEX).is_some() {
            // A cedex has a code of its own, which the base lacks.
            official.postcode = "";
        }
        let (care_of, addressees): (Vec<_>, Vec<_>) =
            written(parse, DESTINATAIRE).partition(|name| plain_form(name).starts_with("chez "));
        let (first_addressee, others) = match addressees.split_first() {
            Some((first, others)) if length(&join(&addressees)) > LINE_CHARACTERS => (join([first]), others),
            _ => (join(&addressees), &[][..]),
        };
        let flat = join(others.iter().copied().chain(care_of).chain(written(parse, APPARTEMENT)));
        let streets = parse.spans().filter(|span| span.label == NOM_VOIE);
        let (street, house) = first_with_a_house(parse, streets, |&street| bytes_of(street))
            .map_or(("", None), |(street, house)| (street.text, house));
        let drops_a_number = !parse.is_abroad() && house.as_ref().is_some_and(|house| house.has_other_number);
        let other_streets = written(parse, NOM_VOIE).filter(|&other| other != street);
        let building = join(written(parse, BATIMENT).chain(other_streets));

        let [first, second, third] = [first_addressee, flat, building].map(|line| match length(&line) {
            ..=LINE_CHARACTERS => line,
            _ => shortened_if_that_fits(line),
        });
        let [fourth, fifth, sixth, seventh] = if parse.is_abroad() {
            foreign_lines(parse)
        } else {
            [
                street_line(parse, street, house, official),
                box_line(parse, official),
                town_line(parse, official),
                String::new(),
            ]
        }
        .map(|line| line.to_uppercase());
        let lines = [first, second, third, fourth, fifth, sixth, seventh];

        let lacks = |label, official: &str| parse.field(label).is_none() && official.is_empty();
        let is_incomplete = lacks(CODE_POSTAL, official.postcode)
            || lacks(NOM_COMMUNE, official.town)
            || [NOM_VOIE, LIEU_DIT, BP, BATIMENT, CEDEX].iter().all(|label| parse.field(label).is_none())
            || (parse.is_abroad() && lines[LINES - 1].is_empty());
        let warnings = [
            (Warning::TooLong, lines.iter().any(|line| length(line) > LINE_CHARACTERS)),
            (
                Warning::WordsLeftOut,
                drops_a_number || leaves_words_out(parse) || lacks_arrondissement(parse, &lines[5]),
            ),
            (Warning::Incomplete, is_incomplete),
        ];
        Self {
            lines,
            warnings: warnings
                .into_iter()
                .filter_map(|(warning, is_due)| is_due.then_some(warning))
                .collect(),
        }
    }

    pub fn filled_lines(&self) -> Vec<&str> {
        self.lines.iter().map(String::as_str).filter(|line| !line.is_empty()).collect()
    }

    pub fn warning_names(&self) -> Vec<&'static str> {
        self.warnings.iter().map(|warning| warning.name()).collect()
    }
}

/// The first three lines are only abbreviated. A firm's initials would tell a postman less than a line that is too long,
/// and the `A` of `bâtiment A` is no article.
fn shortened_if_that_fits(line: String) -> String {
    let short = abbreviate(&plain_form(&line), LINE_CHARACTERS);
    if length(&short) <= LINE_CHARACTERS { short.to_uppercase() } else { line }
}

fn street_line(parse: Parse, street: &str, house: Option<House>, official: OfficialNames) -> String {
    let name =
        if official.street.is_empty() { normalize(NOM_VOIE, street) } else { plain_form(official.street) };
    let street = shorten(&name, NAME_CHARACTERS);
    let [number, suffix] = match house {
        Some(house) => [normalize(NUMERO, &parse.text()[house.number_bytes]), plain_form(house.suffix)],
        None if street.is_empty() => [NUMERO, REP].map(|label| normal(parse, label).to_owned()),
        None => Default::default(),
    };
    let line = join([&number, &suffix, &street]);
    if length(&line) <= LINE_CHARACTERS {
        return line;
    }
    let house = join([&number, short_suffix(&suffix)]);
    join([&house, &shorten(&name, NAME_CHARACTERS.min(LINE_CHARACTERS.saturating_sub(house.len() + 1)))])
}

fn box_line(parse: Parse, official: OfficialNames) -> String {
    let on_other_lines = [official.street, official.town].map(plain_form);
    let mut names = Vec::new();
    for name in written(parse, LIEU_DIT).chain([official.former_town]).map(plain_form) {
        if !names.contains(&name) && !on_other_lines.contains(&name) {
            names.push(name);
        }
    }
    let post_box = normal(parse, BP);
    let room = if post_box.is_empty() {
        LINE_CHARACTERS
    } else {
        LINE_CHARACTERS.saturating_sub(post_box.len() + 1)
    };
    join([post_box, &shorten(&join(names), room)])
}

fn town_line(parse: Parse, official: OfficialNames) -> String {
    let (postcode, cedex) = (normal(parse, CODE_POSTAL), parse.field(CEDEX));
    // Mail for a box or a cedex goes to the office that the text names, and not to the street.
    let goes_to_an_office = !postcode.is_empty()
        && (cedex.is_some() || parse.field(BP).is_some() || Gazetteer::built_in().is_cedex(postcode));
    let choose = |official: &str, own: &str| {
        if official.is_empty() || (goes_to_an_office && !own.is_empty()) {
            own.to_owned()
        } else {
            plain_form(official)
        }
    };
    let postcode = choose(official.postcode, postcode);
    let town = choose(official.town, normal(parse, NOM_COMMUNE));
    let town = join(town.split(' ').map(|word| short_saint(word).unwrap_or(word)));
    let ending = match cedex {
        // As it is written, since `CEDEX 08` keeps its zero.
        Some(cedex) => {
            join(["cedex", plain_form(cedex.text).trim_start_matches(|c: char| !c.is_ascii_digit())])
        }
        None if postcode.is_empty() => normal(parse, ARRONDISSEMENT).into(),
        None => String::new(),
    };
    let room = NAME_CHARACTERS.saturating_sub(if ending.is_empty() { 0 } else { ending.len() + 1 });
    join([&postcode, &shorten(&town, room), &ending])
}

/// As they are written, in the country's order or, if that is unknown, in the text's. French short forms would mean nothing there.
fn foreign_lines(parse: Parse) -> [String; 4] {
    let text = |label| parse.field(label).map_or("", |field| field.text);
    let rules = parse.country().map(Country::rules);
    let mut street = [NUMERO, REP, NOM_VOIE];
    let mut town = [CODE_POSTAL, NOM_COMMUNE, ARRONDISSEMENT, CEDEX];
    match rules {
        Some(rules) if rules.number_before_street => {}
        Some(_) => street = [NOM_VOIE, NUMERO, REP],
        None => {
            let position = |label: &&str| parse.spans().position(|span| span.label == *label);
            street.sort_by_key(position);
            town.sort_by_key(position);
        }
    }
    [
        join(street.map(text)),
        join([BP, LIEU_DIT].map(text)),
        join(town.map(text)),
        join([rules.and_then(|rules| rules.names.first().copied()).unwrap_or(text(PAYS))]),
    ]
}

/// Whether the text has a word with no label, or a second value for a label that an envelope has once.
fn leaves_words_out(parse: Parse) -> bool {
    let has_words = |text: &str| plain_form(text).split(' ').any(|word| !word.is_empty() && !is_link(word));
    let mut end = 0;
    for span in parse.spans() {
        let is_single = matches!(span.label, NUMERO | REP | CODE_POSTAL | NOM_COMMUNE | CEDEX | BP);
        let is_second = is_single
            && parse.field(span.label).is_none_or(|field| {
                field.text != span.text && plain_form(field.text) != plain_form(span.text)
            });
        if is_second || has_words(parse.text().get(end..span.byte_start).unwrap_or_default()) {
            return true;
        }
        end = span.byte_end;
    }
    has_words(&parse.text()[end..])
}

/// Whether the town's line does not say it, either as a word or as the end of its postcode.
fn lacks_arrondissement(parse: Parse, town_line: &str) -> bool {
    let number = normal(parse, ARRONDISSEMENT);
    let says_it = |word: &str| word == number || word.ends_with(&format!("{number:0>2}"));
    !parse.is_abroad() && !number.is_empty() && !town_line.split(' ').any(says_it)
}

fn written<'a>(parse: Parse<'a>, label: &'static str) -> impl Iterator<Item = &'a str> {
    parse.spans().filter(move |span| span.label == label).map(|span| span.text)
}

fn normal<'a>(parse: Parse<'a>, label: &str) -> &'a str {
    parse.field(label).map_or("", |field| field.normalized)
}

fn length(line: &str) -> usize {
    line.chars().count()
}

/// On one line, with single spaces.
fn join(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut line = String::new();
    for part in parts {
        for word in part.as_ref().split_whitespace() {
            line.extend([if line.is_empty() { "" } else { " " }, word]);
        }
    }
    line
}
