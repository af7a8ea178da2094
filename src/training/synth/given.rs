//! Labelled rows that are given rather than generated: real addresses, hard cases, or a user's own conventions.

use super::layout::random_entry;
use super::locate::{LabelFault, labels_of_characters};
use super::odds;
use super::street_line::{WayRank, way};
use super::text::{LabelledText, PieceLabel};
use super::town_line::{choose_town, postcode_digits};
use super::way::Way;
use super::writer::ExampleWriter;
use crate::country::Country;
use crate::country::label::{
    ARRONDISSEMENT, BATIMENT, CEDEX, CODE_POSTAL, DESTINATAIRE, LIEU_DIT, NOM_COMMUNE, NOM_VOIE, NUMERO,
    SECONDARY,
};
use crate::tagging::plain_words;
use crate::training::labelled::LabelledRow;

/// A row cut into its labelled and unlabelled pieces.
pub struct GivenRow {
    pieces: Vec<(PieceLabel, String)>,
    /// France, unless the row names another.
    pub country: Country,
    pub marks_extras: bool,
    /// An arrondissement, or a second mention, would not fit another town.
    needs_its_town: bool,
}

/// The changes that apply to all the pieces of one example.
struct Changes {
    town: bool,
    separators: bool,
    spelling: bool,
}

impl GivenRow {
    pub fn new(row: &LabelledRow) -> Result<Self, LabelFault> {
        let text: Vec<char> = row.text.chars().collect();
        let country = match row.country.as_str() {
            "" => Country::FRANCE,
            code => Country::from_code(code).ok_or_else(|| LabelFault::UnknownCountry(code.into()))?,
        };
        let characters: Vec<_> = labels_of_characters(row, &text)?.into_iter().zip(text).collect();
        let pieces = characters.chunk_by(|a, b| a.0 == b.0).map(|piece| {
            (piece[0].0.map(|label| label.to_owned().into()), piece.iter().map(|(_, c)| c).collect())
        });
        let is_repeated = |town: &String| plain_words(&row.text).matches(&plain_words(town)).count() > 1;
        let needs_its_town =
            row.fields.contains_key(ARRONDISSEMENT) || row.fields.get(NOM_COMMUNE).is_none_or(is_repeated);
        Ok(Self { pieces: pieces.collect(), country, marks_extras: row.extras.is_some(), needs_its_town })
    }

    /// The texts that have `label`.
    pub fn values(&self, label: &str) -> impl Iterator<Item = &str> {
        self.pieces
            .iter()
            .filter(move |(own, _)| own.as_deref() == Some(label))
            .map(|(_, text)| text.as_str())
    }

    /// The row, often with another town, number, street or name, so that its pattern is learnt and not just its words.
    pub fn example(&self, writer: &mut ExampleWriter) -> LabelledText {
        let changes = Changes {
            town: !self.needs_its_town && writer.chance(odds::OTHER_TOWN_IN_GIVEN_ROW),
            separators: writer.chance(odds::OTHER_SEPARATORS_IN_GIVEN_ROW),
            spelling: writer.chance(odds::RESPELL_GIVEN_ROW),
        };
        let other_town = &random_entry(writer).town;
        choose_town(writer, other_town, self.values(CEDEX).next().is_some());
        let mut output = LabelledText::default();
        let mut previous_label = None;
        for (label, text) in &self.pieces {
            let changed = match label.as_deref() {
                Some(label) => changed_value(writer, label, text, &changes),
                None if changes.separators && text == " " && previous_label.is_some_and(ends_a_line) => {
                    Some(writer.separator().to_owned())
                }
                None => None,
            };
            let text = changed.as_ref().unwrap_or(text);
            match label.as_deref() {
                Some(name @ (NOM_VOIE | NOM_COMMUNE | DESTINATAIRE | BATIMENT | LIEU_DIT))
                    if changes.spelling =>
                {
                    output.push(label.clone(), &writer.spell(text, Some(name)));
                }
                _ => output.push(label.clone(), text),
            }
            previous_label = label.as_deref();
        }
        output
    }
}

fn ends_a_line(label: &str) -> bool {
    label == NOM_VOIE || SECONDARY.contains(&label)
}

fn changed_value(writer: &mut ExampleWriter, label: &str, text: &str, changes: &Changes) -> Option<String> {
    let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
    match label {
        NOM_COMMUNE if changes.town => Some(writer.town.name.clone()),
        CODE_POSTAL if changes.town && writer.chance(odds::NO_POSTCODE_IN_GIVEN_ROW) => Some(String::new()),
        CODE_POSTAL if changes.town && is_digits => Some(postcode_digits(writer)),
        NUMERO if is_digits && writer.chance(odds::OTHER_NUMBER_IN_GIVEN_ROW) => {
            Some(writer.phrase("plain_number"))
        }
        NOM_VOIE if writer.chance(odds::OTHER_STREET_IN_GIVEN_ROW) => other_way(writer, text),
        // Beside another town, a former commune of this one would be no neighbour.
        LIEU_DIT if changes.town && writer.chance(odds::OTHER_STREET_IN_GIVEN_ROW) => {
            Some(writer.phrase("locality"))
        }
        DESTINATAIRE if writer.sources.is_france() && writer.chance(odds::OTHER_ADDRESSEE_IN_GIVEN_ROW) => {
            Some(writer.phrase("organisation_name"))
        }
        DESTINATAIRE | BATIMENT if writer.chance(odds::OTHER_WORD_IN_GIVEN_NAME) => {
            other_last_word(writer, text)
        }
        _ => None,
    }
}

/// Another way of the same kind.
fn other_way(writer: &mut ExampleWriter, text: &str) -> Option<String> {
    match writer.sources.keywords.sort(text)? {
        Way::Street { .. } => {
            let entry = random_entry(writer);
            let (name, rank) = way(writer, entry);
            (rank == WayRank::Street).then_some(name)
        }
        Way::Area(_) | Way::Name(_) => other_last_word(writer, text),
    }
}

/// In a name of three words or more, the first ones tend to say what it names, and the last is free.
fn other_last_word(writer: &mut ExampleWriter, name: &str) -> Option<String> {
    let (start, last) = name.rsplit_once(' ')?;
    let is_free = start.contains(' ') && last.len() > 3 && last.chars().all(char::is_alphabetic);
    is_free.then(|| format!("{start} {}", writer.phrase("any_word")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(json: &str) -> Result<Vec<String>, String> {
        let pieces =
            GivenRow::new(&serde_json::from_str(json).unwrap()).map_err(|fault| fault.to_string())?.pieces;
        Ok(pieces.into_iter().filter_map(|(label, text)| Some(format!("{}={text}", label?))).collect())
    }

    #[test]
    fn a_value_is_found_as_whole_words_outside_the_longer_ones() {
        let row =
            r#"{"text": "2B rue du 2 Mai, Bât 12", "fields": {"n": "2", "r": "B", "v": "rue du 2 Mai"}}"#;
        assert_eq!(pieces(row).unwrap(), ["n=2", "r=B", "v=rue du 2 Mai"]);
    }

    #[test]
    fn a_value_that_stands_twice_needs_its_span() {
        let row = r#"{"text": "2 Été 2", "fields": {"n": "2", "v": "Été"}"#;
        assert!(pieces(&format!("{row}}}")).unwrap_err().contains("twice"));
        assert_eq!(pieces(&format!(r#"{row}, "spans": {{"n": [6, 7]}}}}"#)).unwrap(), ["v=Été", "n=2"]);
        assert!(pieces(&format!(r#"{row}, "spans": {{"n": [8, 9]}}}}"#)).unwrap_err().contains("span"));
    }

    #[test]
    fn spaces_around_a_value_stay_in_the_text() {
        assert_eq!(
            pieces(r#"{"text": "rue Haute 2", "fields": {"v": "rue Haute "}}"#).unwrap(),
            ["v=rue Haute"]
        );
    }

    #[test]
    fn extras_and_the_joined_repeats_of_a_secondary_label_are_found() {
        let expected = ["batiment=Bât A", "v=rue Haute", "batiment=ZI Est"];
        let row = r#"{"text": "Bât A rue Haute ZI Est", "fields": {"v": "rue Haute""#;
        assert_eq!(pieces(&format!(r#"{row}, "batiment": "Bât A, ZI Est"}}}}"#)).unwrap(), expected);
        let extras = r#""extras": [["batiment", 0, 5], ["batiment", 16, 22]]"#;
        assert_eq!(pieces(&format!("{row}}}, {extras}}}")).unwrap(), expected);
        assert!(
            pieces(&format!(r#"{row}}}, "extras": [["pays", 20, 30]]}}"#)).unwrap_err().contains("outside")
        );
    }

    #[test]
    fn a_value_written_otherwise_is_refused() {
        assert!(pieces(r#"{"text": "CAEN", "fields": {"v": "Caen"}}"#).unwrap_err().contains("not in"));
    }
}
