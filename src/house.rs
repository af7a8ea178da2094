//! The house number that goes with a street, once it is known where the street's name starts and ends.

use std::ops::Range;

use crate::country::france::lexicon::{WordRole, meanings};
use crate::country::france::normalize;
use crate::country::france::places::{full_suffix, same_suffix};
use crate::country::label::{CODE_POSTAL, DESTINATAIRE, NOM_COMMUNE, NOM_VOIE, NUMERO, REP};
use crate::country::{digit_runs, plain_form, without_thousands_separator};
use crate::parser::{Parse, SpanRef};

/// Five digits are a postcode.
const MAX_DIGITS_OF_AN_UNLABELLED_NUMBER: usize = 4;
const MAX_STEP_IN_A_RANGE: u32 = 10;

#[derive(Debug, Clone, PartialEq)]
pub struct House<'a> {
    /// The first of a range. `u32::MAX` stands for any that is too large.
    pub number: u32,
    /// As it is written, or empty.
    pub suffix: &'a str,
    /// With the rest of its range.
    pub number_bytes: Range<usize>,
    pub suffix_bytes: Range<usize>,
    /// A second number follows, which does not make a range: in `3/37`, either may be the house's and the other a flat's.
    pub has_other_number: bool,
}

impl<'a> House<'a> {
    /// For the street whose name is at `street` in the text.
    pub fn of(parse: Parse<'a>, street: &Range<usize>) -> Option<Self> {
        let text = parse.text();
        if let Some(house) = Self::coded(parse, street) {
            return Some(house);
        }
        let number_bytes = (number_before(parse, street).map(bytes_of))
            .or_else(|| unlabelled_number_before(parse, street))
            .or_else(|| number_after(parse, street).map(bytes_of))
            .filter(|number| !is_a_distance(&text[..number.start]))?;
        let written = &text[number_bytes.clone()];
        // Most are digits alone, which need no normal form.
        let number = written.parse().or_else(|_| normalize(NUMERO, written).parse()).unwrap_or(u32::MAX);
        let has_thousands_separator = without_thousands_separator(NUMERO, written) != written;
        let digits = first_run(text, number_bytes.clone(), |c| c.is_ascii_digit());
        let number_end =
            digits.filter(|_| !has_thousands_separator).map_or(number_bytes.end, |digits| digits.end);
        if is_digit_suffix(&text[number_end..number_bytes.end]) {
            let suffix_bytes = number_bytes.end - 1..number_bytes.end;
            let number_bytes = number_bytes.start..number_end;
            let suffix = &text[suffix_bytes.clone()];
            return Some(Self { number, suffix, number_bytes, suffix_bytes, has_other_number: false });
        }
        let has_other_number = has_other_number(number, &text[number_end..number_bytes.end]);
        let limit = if number_end <= street.start { street.start } else { text.len() };
        let suffix_bytes = (suffix_after_number(parse, number_end..limit))
            .or_else(|| suffix_after_street(parse, street.end))
            .or_else(|| suffix_at_the_end(parse, street.end.max(number_bytes.end)))
            .filter(|suffix| !is_country_code(parse, suffix))
            .unwrap_or(number_end..number_end);
        Some(Self {
            number,
            suffix: &text[suffix_bytes.clone()],
            number_bytes,
            suffix_bytes,
            has_other_number,
        })
    }

    /// Whether it is one of the doors of the house with that suffix, as `12 bis A` is of `12 bis`.
    pub fn is_door_of(&self, suffix: &str) -> bool {
        self.suffix
            .split_once(|c: char| !c.is_alphanumeric())
            .is_some_and(|(first, _)| same_suffix(first, suffix))
    }

    /// Paris numbers some entrances as in `22P5 rue Cugnot`. The parser can take such a word for a name, or cut it.
    fn coded(parse: Parse<'a>, street: &Range<usize>) -> Option<Self> {
        let text = parse.text();
        let before = text[..street.start].trim_end_matches([' ', ',']);
        let word = before.rsplit(|c: char| !c.is_alphanumeric()).next()?;
        let suffix = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let letters = suffix.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = &word[..word.len() - suffix.len()];
        let is_coded = (1..=MAX_DIGITS_OF_AN_UNLABELLED_NUMBER).contains(&digits.len())
            && (1..=2).contains(&letters.len())
            && (1..=2).contains(&(suffix.len() - letters.len()))
            // Not the time in `14h30`, nor the range in `12a14`.
            && !letters.eq_ignore_ascii_case("h")
            && !joins_numbers(letters);
        if !is_coded {
            return None;
        }
        let start = before.len() - word.len();
        let is_the_house = match number_before(parse, street).filter(|number| number.byte_end <= start) {
            // The base's own columns give it twice: `22p5 22P5 Rue Cugnot`.
            Some(earlier) => earlier.text == digits,
            None => span_at(parse, start).is_none_or(|span| matches!(span.label, NUMERO | DESTINATAIRE)),
        };
        let number_end = start + digits.len();
        is_the_house.then_some(Self {
            number: digits.parse().ok()?,
            suffix,
            number_bytes: start..number_end,
            suffix_bytes: number_end..before.len(),
            has_other_number: false,
        })
    }
}

/// The first of `streets` that has a house number, or else the first. `bytes` says where one is in the text.
pub fn first_with_a_house<'a, Street>(
    parse: Parse<'a>,
    streets: impl IntoIterator<Item = Street>,
    bytes: impl Fn(&Street) -> Range<usize>,
) -> Option<(Street, Option<House<'a>>)> {
    let with_houses = streets.into_iter().map(|street| {
        let house = House::of(parse, &bytes(&street));
        (street, house)
    });
    with_houses.min_by_key(|(_, house)| house.is_none())
}

/// Whether a text opens with the code of one of Corsica's departments, which looks like a number and its suffix.
pub fn is_corsica(text: &str) -> bool {
    matches!(text.split(|c: char| !c.is_alphanumeric()).next(), Some("2a" | "2A" | "2b" | "2B"))
}

pub fn bytes_of(span: SpanRef) -> Range<usize> {
    span.byte_start..span.byte_end
}

fn first_run(text: &str, range: Range<usize>, is_in_run: impl Fn(char) -> bool) -> Option<Range<usize>> {
    let start = range.start + text.get(range.clone())?.find(&is_in_run)?;
    Some(start..text[start..range.end].find(|c| !is_in_run(c)).map_or(range.end, |length| start + length))
}

fn first_word(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    first_run(text, range, char::is_alphanumeric)
}

fn span_at<'a>(parse: Parse<'a>, byte: usize) -> Option<SpanRef<'a>> {
    parse.spans().find(|span| (span.byte_start..span.byte_end).contains(&byte))
}

/// As in `12 à 14` and `1, 3 et 5`.
fn joins_numbers(text: &str) -> bool {
    ["-", "/", ",", "&", "a", "à", "À", "au", "et"].iter().any(|link| link.eq_ignore_ascii_case(text))
}

/// The nearest since the street before, or the first of a list such as `1, 3 et 5`.
fn number_before<'a>(parse: Parse<'a>, street: &Range<usize>) -> Option<SpanRef<'a>> {
    let mut chosen = None::<SpanRef>;
    let mut list_end = 0;
    for span in parse.spans().take_while(|span| span.byte_end <= street.start) {
        let between = parse.text().get(list_end..span.byte_start).unwrap_or_default().trim();
        match span.label {
            NUMERO if chosen.is_some() && joins_numbers(between) => {}
            NUMERO => chosen = Some(span),
            NOM_VOIE => chosen = None,
            _ => {}
        }
        if matches!(span.label, NUMERO | REP) {
            list_end = span.byte_end;
        }
    }
    chosen
}

/// The parser can take a number for the end of what comes before it, as in `Éducation nationale 110 rue de Grenelle`.
fn unlabelled_number_before(parse: Parse, street: &Range<usize>) -> Option<Range<usize>> {
    let text = parse.text();
    let last_span = parse.spans().take_while(|span| span.byte_start < street.start).last();
    let line_start = text[..street.start].rfind('\n').map_or(0, |at| at + 1);
    let gap = text.get(last_span.map_or(0, |span| span.byte_end).max(line_start)..street.start)?;
    let words = gap.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let starts_with_digit = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
    let first = words
        .take_while(|word| starts_with_digit(word) || looks_like_a_suffix(word))
        .filter(starts_with_digit)
        .last()?;
    let start = first.as_ptr().addr() - text.as_ptr().addr();
    let digits = first_run(text, start..street.start, |c| c.is_ascii_digit())?;
    // Not `lot 12` or `bâtiment 3`.
    let previous = normalize(NOM_COMMUNE, text[..start].trim_end().rsplit(' ').next().unwrap_or_default());
    let is_of_something_else =
        meanings(&previous).iter().any(|meaning| matches!(meaning.role, WordRole::Detail | WordRole::Area));
    (digits.len() <= MAX_DIGITS_OF_AN_UNLABELLED_NUMBER && !is_of_something_else).then_some(digits)
}

/// Whether the number after these words is a road's kilometre point, as in `PK 34, RN 1` and `PK 12,5`.
fn is_a_distance(before: &str) -> bool {
    let whole_part =
        before.strip_suffix([',', '.']).map(|rest| rest.trim_end_matches(|c: char| c.is_ascii_digit()));
    let plain = plain_form(whole_part.unwrap_or(before));
    let endings = plain.rmatch_indices(' ').take(2).map(|(space, _)| &plain[space + 1..]).chain([&*plain]);
    endings.flat_map(meanings).any(|meaning| meaning.word == "point kilometrique")
}

/// One that no other street follows.
fn number_after<'a>(parse: Parse<'a>, street: &Range<usize>) -> Option<SpanRef<'a>> {
    let mut after = parse.spans().filter(|span| span.byte_start >= street.end);
    let number =
        after.find(|span| matches!(span.label, NUMERO | NOM_VOIE)).filter(|span| span.label == NUMERO)?;
    let follows_the_town = (parse.spans())
        .any(|span| span.label == NOM_COMMUNE && (street.end..number.byte_start).contains(&span.byte_start));
    let is_department = follows_the_town && is_corsica(&parse.text()[number.byte_start..]);
    (!is_department && after.all(|span| span.label != NOM_VOIE)).then_some(number)
}

/// As the `L` of `L-1610` is.
fn is_country_code(parse: Parse, word: &Range<usize>) -> bool {
    word.len() == 1
        && parse.text()[word.end..].starts_with('-')
        && span_at(parse, word.end + 1).is_some_and(|span| span.label == CODE_POSTAL)
}

/// Whether the `rest` of a house number holds one that is no end of a range. `2-40` is a range, and so is `2/4`.
fn has_other_number(first: u32, rest: &str) -> bool {
    let Some(second) = digit_runs(rest).next() else { return false };
    let says_range = rest.contains(|c: char| c == '-' || c.is_alphabetic());
    let is_close = second.parse().is_ok_and(|second: u32| second.abs_diff(first) <= MAX_STEP_IN_A_RANGE);
    !says_range && !is_close
}

/// The end of `12 1`, as the land registry and the BAN write it, and not of the range `12-14`.
fn is_digit_suffix(rest_of_number: &str) -> bool {
    matches!(rest_of_number.as_bytes(), [b' ', b'1'..=b'9'])
}

/// `bis`, a letter, or a letter and a digit or two.
fn looks_like_a_suffix(word: &str) -> bool {
    let digits = word.strip_prefix(|c: char| c.is_ascii_alphabetic());
    full_suffix(word).is_some()
        || digits.is_some_and(|digits| digits.len() <= 2 && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The word after the number's digits, so that `1bis-3` has one and `63-65ter` has none.
fn suffix_after_number(parse: Parse, range: Range<usize>) -> Option<Range<usize>> {
    let text = parse.text();
    let word = first_word(text, range.clone())?;
    let next = first_word(text, word.end..range.end);
    // `12 a 14` is a range, and in `12 a 7000 Mons` only the parser can tell a suffix from `à`.
    let may_mean_to = text[word.clone()].eq_ignore_ascii_case("a")
        && word.start > range.start
        && next.clone().is_some_and(|next| text[next].starts_with(|c: char| c.is_ascii_digit()));
    let is_before_postcode =
        next.and_then(|next| span_at(parse, next.start)).is_some_and(|span| span.label == CODE_POSTAL);
    match span_at(parse, word.start) {
        span if may_mean_to && !(is_before_postcode && span.is_some()) => None,
        Some(span) if span.label == REP => Some(word.start..word.end.max(span.byte_end)),
        Some(span) if span.label != NUMERO => None,
        _ => looks_like_a_suffix(&text[word.clone()]).then_some(word),
    }
}

/// A suffix that stands alone after the street: `48 avenue Mozart B`.
fn suffix_after_street(parse: Parse, street_end: usize) -> Option<Range<usize>> {
    let text = parse.text();
    let word = first_word(text, street_end..text.len())?;
    let written = &text[word.clone()];
    let next = parse.spans().find(|span| span.byte_start >= word.end);
    let after = &text[word.end..next.map_or(text.len(), |span| span.byte_start)];
    let is_alone = !after.contains(char::is_alphanumeric)
        && span_at(parse, word.start)
            .is_none_or(|span| span.byte_end == word.end && span.label != NOM_COMMUNE);
    let opens_the_place = match next.map(|span| span.label) {
        // `A Paris`, `a 75016` and `F 75016`.
        Some(NOM_COMMUNE) => written.eq_ignore_ascii_case("a") && after.trim_matches(' ').is_empty(),
        Some(CODE_POSTAL) => matches!(written, "a" | "f" | "F"),
        _ => false,
    };
    let is_suffix = full_suffix(written).is_some() || (written.len() == 1 && looks_like_a_suffix(written));
    (is_suffix && is_alone && !opens_the_place).then_some(word)
}

/// A suffix in full that ends the text, as a table's last column gives it.
fn suffix_at_the_end(parse: Parse, from: usize) -> Option<Range<usize>> {
    let text = parse.text().trim_end_matches(|c: char| !c.is_alphanumeric());
    let (before, word) = text.rsplit_once([' ', ',', '\n'])?;
    let start = text.len() - word.len();
    let is_free = span_at(parse, start).is_none_or(|span| span.label == REP);
    let follows_a_number = before.trim_end().ends_with(|c: char| c.is_ascii_digit())
        && span_at(parse, before.trim_end().len() - 1).is_some_and(|span| span.label == NUMERO);
    (start >= from && full_suffix(word).is_some() && is_free && !follows_a_number)
        .then_some(start..text.len())
}
