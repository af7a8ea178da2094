//! Writes the number, its suffix and the street.

use rand::RngExt;

use super::draft::Draft;
use super::odds;
use super::sources::Entry;
use super::way::Way;
use super::writer::Writer;
use crate::country::label::{NOM_VOIE, NUMERO};

/// What is labelled `nom_voie`. When two kinds stand together, the higher one takes that label.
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
    if let Way::Street { name, .. } = &entry.way
        && writer.chance(odds::DROP_STREET_TYPE)
    {
        // Only its number tells `62 Jean Jaurès` from a person.
        let street = writer.name(NOM_VOIE, name);
        return (with_number(writer, entry, &street, "numbered_place"), Rank::BareName);
    }
    let (name, rank) = way(writer, entry);
    let mut street = writer.name(NOM_VOIE, &name);
    if rank == Rank::BareName && writer.chance(odds::QUOTED_PLACE) {
        street = street.between("\"", "\"");
    }
    let line = match rank {
        Rank::Street if writer.chance(writer.style.number) => {
            with_number(writer, entry, &street, "street_line")
        }
        Rank::Street => writer.fill("street_line_without_number", &[("street", &street)]),
        _ if writer.chance(odds::NUMBER_ELSEWHERE) => with_number(writer, entry, &street, "numbered_place"),
        Rank::Road => writer.fill("road_line", &[("street", &street)]),
        _ => street,
    };
    (line, rank)
}

fn with_number(writer: &mut Writer, entry: &Entry, street: &Draft, list: &str) -> Draft {
    let number = house_number(writer, entry);
    writer.fill(list, &[("street", street), ("number", &number)])
}

pub fn way(writer: &mut Writer, entry: &Entry) -> (String, Rank) {
    let inventions = [
        ("invented_street", odds::INVENTED_STREET, Rank::Street),
        ("road", odds::NUMBERED_ROAD, Rank::Road),
        ("area_alone", odds::AREA_ALONE, Rank::Area),
    ];
    for (list, chance, rank) in inventions {
        if writer.invents(chance) && writer.has_list(list) {
            return (writer.phrase(list), rank);
        }
    }
    match &entry.way {
        Way::Area(name) => (name.clone(), Rank::Area),
        // Other countries' files list no hamlets, but many streets whose type is their ending.
        Way::Name(name) => {
            (name.clone(), if writer.sources.is_france() { Rank::BareName } else { Rank::Street })
        }
        Way::Street { street_type, name } => {
            let swaps_type = writer.invents(odds::SWAP_STREET_TYPE);
            let street_type = if swaps_type { writer.phrase("street_type") } else { street_type.clone() };
            let drops_article = street_type.is_empty() || writer.chance(odds::DROP_ARTICLE);
            let name = if drops_article { without_article(writer, name) } else { name };
            // As when a form has a cell for the type, and the name's cell holds it again.
            let types = if writer.chance(odds::REPEAT_STREET_TYPE) { 2 } else { 1 };
            (format!("{street_type} ").repeat(types) + name, Rank::Street)
        }
    }
}

/// `de la Gare` becomes `Gare`.
fn without_article<'a>(writer: &Writer, name: &'a str) -> &'a str {
    let mut articles = writer.sources.phrases.written("leading_article");
    let rest = articles.find_map(|(_, article)| {
        let (start, rest) = name.split_at_checked(article.len())?;
        rest.strip_prefix([' ', '\'']).filter(|_| start.eq_ignore_ascii_case(article))
    });
    rest.unwrap_or(name)
}

pub fn house_number(writer: &mut Writer, entry: &Entry) -> Draft {
    let is_real = entry.has_real_number() && !writer.invents(odds::INVENT_NUMBER);
    let mut number = if is_real { entry.number.clone() } else { writer.phrase("house_number") };
    let mut suffix = if is_real { entry.suffix.clone() } else { String::new() };
    if let Ok(first) = number.parse::<u32>() {
        if writer.chance(odds::NUMBER_RANGE) {
            // Neighbours, on one side of the street.
            let last = first + 2 * writer.dice.random_range(0.0..1.4_f64).powi(3).exp() as u32;
            number = format!("{number}{}{last}", writer.phrase("range_link"));
        }
        if writer.invents(odds::INVENT_SUFFIX) {
            suffix = writer.phrase("suffix");
        }
    }
    let mut number = Draft::labelled(NUMERO, &number);
    if suffix.starts_with(char::is_alphabetic) {
        number = writer
            .fill("number_with_suffix", &[("number", &number), ("suffix", &Draft::unlabelled(&suffix))]);
    }
    writer.fill("signed_number", &[("number", &number)])
}
