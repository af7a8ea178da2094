//! Writes the number, its suffix and the street.

use rand::RngExt;

use super::draft::Draft;
use super::sources::Entry;
use super::way::Way;
use super::writer::Writer;
use super::{odds, spelling};
use crate::country::label::{NOM_VOIE, NUMERO, REP};

/// What is labelled `nom_voie`. Each kind makes those below it unlabelled when they stand together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Rank {
    Nothing,
    /// A name with no word to say what it names.
    BareName,
    Area,
    Road,
    Street,
}

pub fn street_line(writer: &mut Writer, entry: &Entry) -> (Draft, Rank) {
    if !writer.chance(writer.style.way) {
        return (Draft::default(), Rank::Nothing);
    }
    let (name, rank) = way(writer, entry);
    let mut way = writer.name(NOM_VOIE, &name);
    if name.starts_with("Autoroute") && writer.chance(odds::REST_AREA_ON_MOTORWAY) {
        way = way.join(writer.separator(), writer.aside("rest_area"));
    }
    if rank == Rank::BareName && writer.chance(odds::QUOTED_PLACE) {
        way = way.between("\"", "\"");
    }
    if !writer.chance(if rank == Rank::Street { odds::NUMBER_ON_STREET } else { odds::NUMBER_ELSEWHERE }) {
        if rank == Rank::Street && writer.chance(odds::LEAD_IN_TO_STREET) {
            way = writer.aside("lead_in_to_street").join(" ", way);
        }
        return (way, rank);
    }
    let number = house_number(writer, entry);
    let comma = writer.chance(odds::COMMA_AFTER_NUMBER);
    let separator = if comma { writer.pick(&[", ", ", ", ", ", ", ", ", ", ",", " , ", " - "]) } else { " " };
    if rank == Rank::Street && writer.chance(odds::NUMBER_LAST) {
        (way.join(separator, number), rank)
    } else {
        (number.join(separator, way), rank)
    }
}

fn way(writer: &mut Writer, entry: &Entry) -> (String, Rank) {
    if writer.invents(odds::INVENTED_STREET) {
        return (writer.phrase("invented_street"), Rank::Street);
    }
    if writer.invents(odds::NUMBERED_ROAD) {
        return (writer.phrase("road"), Rank::Road);
    }
    if writer.invents(odds::AREA_ALONE) {
        return (writer.phrase("area_alone"), Rank::Area);
    }
    match &entry.way {
        Way::Area(name) => (name.clone(), Rank::Area),
        Way::Hamlet(name) => (name.clone(), Rank::BareName),
        Way::Street { name, .. } if writer.chance(odds::DROP_STREET_TYPE) => (name.clone(), Rank::BareName),
        Way::Street { street_type, name } => {
            let street_type = if writer.invents(odds::SWAP_STREET_TYPE) {
                writer.phrase("street_type")
            } else {
                street_type.clone()
            };
            let name = if writer.chance(odds::DROP_ARTICLE) { spelling::drop_article(name) } else { name };
            (format!("{street_type} {name}"), Rank::Street)
        }
    }
}

pub fn house_number(writer: &mut Writer, entry: &Entry) -> Draft {
    let (mut number, mut suffix) = if entry.has_real_number() && !writer.invents(odds::INVENT_NUMBER) {
        (entry.number.clone(), entry.suffix.clone())
    } else {
        (writer.phrase("house_number"), String::new())
    };
    if let Ok(first) = number.parse::<u32>()
        && writer.chance(odds::NUMBER_RANGE)
    {
        // Neighbours, on one side of the street.
        let last = first + 2 * writer.dice.random_range(0.0..1.4_f64).powi(3).exp() as u32;
        number = format!("{number}{}{last}", writer.phrase("range_link"));
    }
    if writer.invents(odds::INVENT_SUFFIX) {
        suffix = writer.phrase("suffix");
    }
    let mut draft = Draft::labelled(NUMERO, &number);
    if suffix.starts_with(char::is_alphabetic) {
        let separator = if writer.chance(odds::DASH_BEFORE_SUFFIX) { "-" } else { writer.pick(&["", " "]) };
        draft = draft.join(separator, Draft::labelled(REP, &suffix));
    }
    if writer.chance(odds::NUMBER_SIGN) {
        draft = draft.between(&writer.phrase("number_sign"), "");
    }
    draft
}
