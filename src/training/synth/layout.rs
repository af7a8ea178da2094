//! Chooses the parts of one example and puts them in order.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::odds;
use super::sources::StreetEntry;
use super::street_line::{WayRank, house_number, street_line};
use super::text::LabelledText;
use super::town_line::{TownParts, choose_town, town_line};
use super::writer::ExampleWriter;
use crate::country::label::{BP, NOM_VOIE, NUMERO};

pub fn random_entry<'a>(writer: &mut ExampleWriter<'a>) -> &'a StreetEntry {
    let entries = &writer.sources.entries;
    &entries[writer.dice.random_range(0..entries.len())]
}

pub fn example<'a>(writer: &mut ExampleWriter<'a>, entry: &'a StreetEntry) -> LabelledText {
    let mut text = address(writer, entry).glue(|before, after| {
        if before.is_numeric() && after.is_alphabetic() {
            writer.chance(odds::WORD_GLUED_TO_NUMBER)
        } else if before.is_alphabetic() && after.is_numeric() {
            writer.chance(odds::NUMBER_GLUED_TO_WORD)
        } else {
            before.is_lowercase() && after.is_uppercase() && writer.chance(odds::LOST_LINE_BREAK)
        }
    });
    if writer.chance(writer.style.opening) {
        text = writer.spelled(writer.style.openings).join(" ", text);
    }
    if writer.chance(writer.style.continuation) {
        text =
            text.join(writer.pick(&[" ", " ", " ", ", ", ", ", ". ", ". "]), writer.spelled("continuation"));
    }
    if writer.chance(odds::LONG_TEXT) {
        text = chatter(writer).join(writer.separator(), text).join(writer.separator(), chatter(writer));
    }
    if writer.chance(odds::STRAY_PUNCTUATION) {
        // What joining empty cells leaves behind.
        text =
            text.between(writer.pick(&["", "", ", ", "- "]), writer.pick(&["", ".", ",", " -", ", ,", " ;"]));
    }
    if writer.chance(odds::QUOTES) {
        text = text.between("\"", "\"");
    }
    text
}

fn address<'a>(writer: &mut ExampleWriter<'a>, entry: &'a StreetEntry) -> LabelledText {
    let cedex = writer.has_list("cedex") && writer.chance(writer.style.cedex);
    choose_town(writer, &entry.town, cedex);
    let (street, rank) = street_line(writer, entry);
    let postcode = writer.chance(writer.style.postcode);
    let town = writer.chance(writer.style.town)
        || (rank == WayRank::Nothing && !postcode)
        || (rank == WayRank::BareName && writer.chance(odds::TOWN_WITH_BARE_NAME));
    let cedex = cedex && (town || writer.chance(odds::CEDEX_WITHOUT_TOWN));
    let town_parts = TownParts { postcode, town, cedex };

    let street = with_second_street(writer, street, rank);
    let street = with_locality(writer, street, rank, &town_parts);
    let mut parts = vec![with_recipient(writer, street, rank, postcode)];
    add_complements(writer, &mut parts, rank);
    add_town_and_box(writer, &mut parts, rank, &town_parts);
    add_addressees(writer, &mut parts, rank, postcode);
    if postcode && town && writer.chance(odds::REPEATED_TOWN_FIRST) {
        parts.insert(0, writer.spelled("repeated_town"));
    }
    if writer.chance(writer.style.shuffle) {
        parts.shuffle(writer.dice);
    }
    add_ending(writer, &mut parts, rank, &town_parts);

    parts.into_iter().fold(LabelledText::default(), |text, part| {
        // In France, the number just before a street is usually its house number. So one is often put after `Bât 3`.
        let follows_decoy =
            writer.sources.is_france() && text.ends_with_decoy_number() && part.opens_with(NOM_VOIE);
        let needs_number = follows_decoy && !part.holds(NUMERO) && writer.chance(odds::NUMBER_AFTER_DECOY);
        let part = if needs_number { house_number(writer, entry).join(" ", part) } else { part };
        text.join(writer.separator(), part)
    })
}

/// Both streets are labelled, which is what lowers the confidence of such a text.
fn with_second_street(writer: &mut ExampleWriter, street: LabelledText, rank: WayRank) -> LabelledText {
    if rank == WayRank::Street && writer.invents(odds::TWO_STREETS) {
        let entry = random_entry(writer);
        if let (second, WayRank::Street) = street_line(writer, entry) {
            return writer.fill("two_streets", &[("first", &street), ("second", &second)]);
        }
    }
    street
}

/// Adds a hamlet or a second town, which only punctuation tells from the end of the street.
fn with_locality(
    writer: &mut ExampleWriter,
    street: LabelledText,
    rank: WayRank,
    town_parts: &TownParts,
) -> LabelledText {
    // With both its postcode and its name, the town cannot be confused with the locality.
    let has_town_line = town_parts.postcode && town_parts.town;
    let (list, chance, chance_before) = match rank {
        WayRank::Nothing if has_town_line => ("other_town", odds::OTHER_TOWN_WITHOUT_STREET, 0.0),
        WayRank::Area if has_town_line && writer.chance(odds::OTHER_TOWN_AFTER_AREA) => {
            ("other_town", odds::LOCALITY, 0.0)
        }
        WayRank::Area if has_town_line => ("locality", odds::LOCALITY, 1.0),
        WayRank::Road | WayRank::Street if has_town_line && street.opens_with(NUMERO) => {
            ("locality", odds::LOCALITY, odds::LOCALITY_BEFORE_NUMBER)
        }
        WayRank::Road | WayRank::Street if has_town_line => {
            ("locality", odds::LOCALITY, odds::LOCALITY_BEFORE_STREET)
        }
        WayRank::Street if town_parts.town => ("other_town", odds::OTHER_TOWN_WITHOUT_POSTCODE, 0.0),
        // Here one more bare name could be the street or the town.
        _ => return street,
    };
    let Some(locality) = clutter(writer, list, chance) else {
        return street;
    };
    if writer.chance(chance_before) {
        locality.join(writer.separator(), street)
    } else if writer.chance(odds::BRACKETS) {
        street.join(" ", locality.between("(", ")"))
    } else if writer.chance(odds::SET_LOCALITY_APART) {
        street.join(writer.punctuation(), locality)
    } else if writer.chance(odds::RUN_LOCALITY_ON) {
        street.join(" ", locality)
    } else {
        street.join(writer.separator(), locality)
    }
}

/// Runs a name on after the street, where it is hardest to keep out of the query.
fn with_recipient(
    writer: &mut ExampleWriter,
    street: LabelledText,
    rank: WayRank,
    has_postcode: bool,
) -> LabelledText {
    let chance = odds::RECIPIENT_AFTER_STREET * recipient_scale(has_postcode);
    if rank >= WayRank::Area && writer.chance(chance) {
        return street.join(" ", writer.spelled("recipient"));
    }
    street
}

fn recipient_scale(has_postcode: bool) -> f64 {
    if has_postcode { 1.0 } else { odds::RECIPIENT_WITHOUT_POSTCODE }
}

fn add_complements(writer: &mut ExampleWriter, parts: &mut Vec<LabelledText>, rank: WayRank) {
    let complements = [
        ("area_beside_street", odds::AREA_BESIDE_STREET, rank > WayRank::Area),
        ("road_beside_street", odds::ROAD_BESIDE_STREET, rank > WayRank::Road),
        ("building", odds::BUILDING, true),
        ("division", odds::DIVISION_BESIDE_STREET, true),
        ("directions", odds::DIRECTIONS, true),
    ];
    for (list, chance, allowed) in complements {
        if allowed && let Some(complement) = clutter(writer, list, chance) {
            if writer.chance(odds::COMPLEMENT_BEFORE_STREET) {
                parts.insert(0, complement);
            } else if writer.chance(odds::BRACKETS) {
                parts.push(complement.between("(", ")"));
            } else {
                parts.push(complement);
            }
        }
    }
}

fn add_town_and_box(
    writer: &mut ExampleWriter,
    parts: &mut Vec<LabelledText>,
    rank: WayRank,
    town_parts: &TownParts,
) {
    // After an addressee, the town would be part of its name.
    let ends_with_way = parts.last().is_some_and(|part| part.ends_with(NOM_VOIE));
    if ends_with_way && town_parts.postcode && town_parts.town && writer.chance(odds::REPEATED_TOWN) {
        parts.push(writer.spelled("repeated_town"));
    }
    let town_at = if writer.chance(odds::TOWN_FIRST) { 0 } else { parts.len() };
    parts.insert(town_at, town_line(writer, town_parts));
    let is_box_likely = rank == WayRank::Nothing && town_parts.postcode;
    if writer.chance(if is_box_likely { odds::BP_WITHOUT_STREET } else { writer.style.bp }) {
        let at = if writer.chance(odds::BP_FIRST) {
            writer.dice.random_range(0..town_at.max(1))
        } else if writer.chance(odds::BP_LAST) {
            parts.len()
        } else {
            town_at
        };
        parts.insert(at, LabelledText::labelled(BP, &writer.phrase("bp")));
    }
}

fn add_addressees(
    writer: &mut ExampleWriter,
    parts: &mut Vec<LabelledText>,
    rank: WayRank,
    has_postcode: bool,
) {
    let scale = recipient_scale(has_postcode);
    if writer.chance(odds::RECIPIENT_ANYWHERE * scale) {
        let at = writer.dice.random_range(1..=parts.len());
        parts.insert(at, writer.spelled("recipient"));
    }
    let addressees = [
        ("division", odds::DIVISION, true),
        ("bare_organisation", odds::BARE_ORGANISATION, rank > WayRank::BareName),
        ("organisation", odds::ORGANISATION, true),
        ("recipient", odds::RECIPIENT, true),
    ];
    for (list, chance, allowed) in addressees {
        if allowed && let Some(addressee) = clutter(writer, list, chance) {
            parts.insert(0, addressee);
        }
    }
    if rank == WayRank::Nothing {
        if writer.chance(odds::RECIPIENT_WITHOUT_STREET * scale) {
            parts.insert(0, writer.spelled("recipient"));
        } else if writer.chance(writer.style.venue_without_street) {
            parts.insert(0, writer.spelled("venue"));
        }
    }
}

fn add_ending(
    writer: &mut ExampleWriter,
    parts: &mut Vec<LabelledText>,
    rank: WayRank,
    town_parts: &TownParts,
) {
    if town_parts.postcode && writer.invents(odds::TWO_TOWN_LINES) {
        let other = &random_entry(writer).town;
        choose_town(writer, other, town_parts.cedex);
        parts.push(town_line(writer, town_parts));
    }
    if rank == WayRank::Nothing && writer.chance(odds::AFTER_TOWN_ALONE) {
        parts.push(writer.spelled("after_town"));
    } else if town_parts.postcode || town_parts.town {
        parts.extend(clutter(writer, "closing", odds::CLOSING));
    }
    if writer.chance(writer.style.country) {
        parts.push(writer.spelled("country"));
    }
}

/// Sometimes a phrase from `list`. A search query has fewer of them than an envelope.
fn clutter(writer: &mut ExampleWriter, list: &str, chance: f64) -> Option<LabelledText> {
    writer.chance(chance * writer.style.clutter).then(|| writer.spelled(list))
}

/// A run of text with no address in it, up to about the longest that is accepted.
fn chatter(writer: &mut ExampleWriter) -> LabelledText {
    let phrases = writer.dice.random_range(0.0..3.3_f64).exp() as usize - 1;
    (0..phrases)
        .fold(LabelledText::default(), |text, _| text.join(writer.separator(), writer.spelled("chatter")))
}
