//! Chooses the parts of one example and puts them in order.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::draft::Draft;
use super::odds;
use super::sources::Entry;
use super::street_line::{Rank, house_number, street_line};
use super::town_line::{TownParts, town_line};
use super::writer::Writer;
use crate::country::label::{BP, NOM_VOIE, NUMERO};

pub fn example(writer: &mut Writer) -> Draft {
    if writer.chance(odds::NO_ADDRESS) {
        return writer.aside("no_address");
    }
    if writer.chance(odds::FOREIGN) {
        let lines = writer.phrase("foreign");
        return lines
            .split(';')
            .fold(Draft::default(), |text, line| text.join(writer.separator(), Draft::unlabelled(line)));
    }
    let entries = &writer.sources.entries;
    let entry = &entries[writer.dice.random_range(0..entries.len())];
    example_of(writer, entry)
}

pub fn example_of(writer: &mut Writer, entry: &Entry) -> Draft {
    let mut text = address(writer, entry).glue_numbers(|| writer.chance(odds::GLUED_NUMBER));
    if writer.chance(writer.style.opening) {
        text = writer.aside(writer.style.openings).join(" ", text);
    }
    if writer.chance(writer.style.continuation) {
        text = text.join(writer.pick(&[" ", " ", " ", ", ", ", ", ". ", ". "]), writer.aside("continuation"));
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

fn address(writer: &mut Writer, entry: &Entry) -> Draft {
    let (street, rank) = street_line(writer, entry);
    let postcode = writer.chance(writer.style.postcode);
    let town = writer.chance(writer.style.town)
        || (rank == Rank::Nothing && !postcode)
        || (rank == Rank::BareName && writer.chance(odds::TOWN_WITH_BARE_NAME));
    let town_line = town_line(writer, entry, &TownParts { postcode, town });

    // A bare name could be the street or the town, unless both are plainly written elsewhere.
    let bare_names_are_safe = rank > Rank::BareName;
    let street = with_locality(writer, street, rank, bare_names_are_safe && postcode && town);
    let mut parts = vec![street];
    let complements = [
        ("area_beside_street", odds::AREA_BESIDE_STREET, rank > Rank::Area),
        ("road", odds::ROAD_BESIDE_STREET, rank > Rank::Road),
        ("building", odds::BUILDING, true),
        ("division", odds::DIVISION_BESIDE_STREET, true),
        ("directions", odds::DIRECTIONS, true),
    ];
    for (list, chance, allowed) in complements {
        if allowed && let Some(complement) = clutter(writer, list, chance) {
            if writer.chance(odds::COMPLEMENT_BEFORE_STREET) {
                parts.insert(0, complement);
            } else {
                parts.push(if writer.chance(odds::BRACKETS) {
                    complement.between("(", ")")
                } else {
                    complement
                });
            }
        }
    }

    let town_at = if writer.chance(odds::TOWN_FIRST) { 0 } else { parts.len() };
    parts.insert(town_at, town_line);
    if writer.chance(if rank == Rank::Nothing && postcode {
        odds::BP_WITHOUT_STREET
    } else {
        writer.style.bp
    }) {
        let at = if writer.chance(odds::BP_FIRST) {
            writer.dice.random_range(0..town_at.max(1))
        } else if writer.chance(odds::BP_LAST) {
            parts.len()
        } else {
            town_at
        };
        parts.insert(at, Draft::labelled(BP, &writer.phrase("bp")));
    }

    let addressees = [
        ("division", odds::DIVISION, true),
        ("bare_organisation", odds::BARE_ORGANISATION, bare_names_are_safe),
        ("organisation", odds::ORGANISATION, true),
        ("recipient", odds::RECIPIENT, true),
    ];
    for (list, chance, allowed) in addressees {
        if allowed && let Some(addressee) = clutter(writer, list, chance) {
            parts.insert(0, addressee);
        }
    }
    if rank == Rank::Nothing && writer.chance(odds::VENUE_WITHOUT_STREET) {
        parts.insert(0, writer.aside("venue"));
    }
    if writer.chance(writer.style.shuffle) {
        parts.shuffle(writer.dice);
    }
    if rank == Rank::Nothing && writer.chance(odds::AFTER_TOWN_ALONE) {
        parts.push(writer.aside("after_town"));
    } else if postcode || town {
        parts.extend(clutter(writer, "closing", odds::CLOSING));
    }
    parts.into_iter().fold(Draft::default(), |text, part| {
        // The number just before a street is nearly always its own, and seldom a door's or a building's.
        let follows_decoy = text.ends_with_unlabelled_number() && part.opens_with(NOM_VOIE);
        let needs_number = follows_decoy && !part.holds(NUMERO) && writer.chance(odds::NUMBER_AFTER_DECOY);
        let part = if needs_number { house_number(writer, entry).join(" ", part) } else { part };
        text.join(writer.separator(), part)
    })
}

/// Adds a hamlet or a second town, which only punctuation tells from the end of the street.
fn with_locality(writer: &mut Writer, street: Draft, rank: Rank, allowed: bool) -> Draft {
    let Some(locality) = clutter(writer, "locality", odds::LOCALITY).filter(|_| allowed) else {
        return street;
    };
    if rank < Rank::Road || writer.chance(odds::LOCALITY_BEFORE_STREET) {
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

fn clutter(writer: &mut Writer, list: &str, chance: f64) -> Option<Draft> {
    writer.chance(chance * writer.style.clutter).then(|| writer.aside(list))
}

/// A run of text with no address in it, up to about the longest that is accepted.
fn chatter(writer: &mut Writer) -> Draft {
    let phrases = writer.dice.random_range(0.0..3.3_f64).exp() as usize - 1;
    (0..phrases).fold(Draft::default(), |text, _| text.join(writer.separator(), writer.aside("chatter")))
}
