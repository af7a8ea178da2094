//! Writes the number, its suffix and the street.

use rand::RngExt;

use super::odds;
use super::sources::StreetEntry;
use super::text::LabelledText;
use super::way::Way;
use super::writer::ExampleWriter;
use crate::country::label::{NOM_VOIE, NUMERO};

/// What is labelled `nom_voie`. When two kinds stand together, the higher one takes that label.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum WayRank {
    Nothing,
    /// A name with no word to say what it names.
    BareName,
    Area,
    Road,
    Street,
}

pub fn street_line(writer: &mut ExampleWriter, entry: &StreetEntry) -> (LabelledText, WayRank) {
    if !writer.chance(writer.style.way) {
        return (LabelledText::default(), WayRank::Nothing);
    }
    if let Way::Street { name, .. } = &entry.way
        && writer.chance(odds::DROP_STREET_TYPE)
    {
        // Only its number tells `62 Jean Jaurès` from a person.
        let street = writer.name(NOM_VOIE, name);
        return (with_number(writer, entry, &street, "numbered_place"), WayRank::BareName);
    }
    let (name, rank) = way(writer, entry);
    let mut street = writer.name(NOM_VOIE, &name);
    if rank == WayRank::BareName && writer.chance(odds::QUOTED_PLACE) {
        street = street.between("\"", "\"");
    }
    let line = match rank {
        WayRank::Street
            if writer.invents(odds::SUFFIX_AFTER_STREET) && writer.has_list("suffix_after_street") =>
        {
            writer.fill("suffix_after_street", &[("street", &street)])
        }
        WayRank::Street if writer.chance(writer.style.number) => {
            with_number(writer, entry, &street, "street_line")
        }
        WayRank::Street => writer.fill("street_line_without_number", &[("street", &street)]),
        _ if writer.chance(odds::NUMBER_ELSEWHERE) => with_number(writer, entry, &street, "numbered_place"),
        WayRank::Road => writer.fill("road_line", &[("street", &street)]),
        _ => street,
    };
    (line, rank)
}

fn with_number(
    writer: &mut ExampleWriter,
    entry: &StreetEntry,
    street: &LabelledText,
    list: &str,
) -> LabelledText {
    let number = house_number(writer, entry);
    writer.fill(list, &[("street", street), ("number", &number)])
}

/// The entry's street, often with another type, or an invented way in its place.
pub fn way(writer: &mut ExampleWriter, entry: &StreetEntry) -> (String, WayRank) {
    let inventions = [
        ("invented_street", odds::INVENTED_STREET, WayRank::Street),
        ("road", odds::NUMBERED_ROAD, WayRank::Road),
        ("area_alone", odds::AREA_ALONE, WayRank::Area),
        ("invented_hamlet", odds::INVENTED_HAMLET, WayRank::BareName),
    ];
    for (list, chance, rank) in inventions {
        if writer.invents(chance) && writer.has_list(list) {
            return (writer.phrase(list), rank);
        }
    }
    match &entry.way {
        Way::Area(name) => (name.clone(), WayRank::Area),
        // Other countries' files list no hamlets, but many streets whose type is their ending.
        Way::Name(name) => {
            (name.clone(), if writer.sources.is_france() { WayRank::BareName } else { WayRank::Street })
        }
        Way::Street { street_type, name } => {
            let swaps_type = writer.invents(odds::SWAP_STREET_TYPE);
            let street_type = if swaps_type { writer.phrase("street_type") } else { street_type.clone() };
            let drops_article = street_type.is_empty() || writer.chance(odds::DROP_ARTICLE);
            let name = if drops_article { without_article(writer, name) } else { name };
            // As when a form has a cell for the type, and the name's cell holds it again.
            let types = if writer.chance(odds::REPEAT_STREET_TYPE) { 2 } else { 1 };
            (format!("{street_type} ").repeat(types) + name, WayRank::Street)
        }
    }
}

/// `de la Gare` becomes `Gare`.
fn without_article<'a>(writer: &ExampleWriter, name: &'a str) -> &'a str {
    let mut articles = writer.sources.phrases.written("leading_article");
    let rest = articles.find_map(|(_, article)| {
        let (start, rest) = name.split_at_checked(article.len())?;
        rest.strip_prefix([' ', '\'']).filter(|_| start.eq_ignore_ascii_case(article))
    });
    rest.unwrap_or(name)
}

pub fn house_number(writer: &mut ExampleWriter, entry: &StreetEntry) -> LabelledText {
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
    let mut number = LabelledText::labelled(NUMERO, &number);
    if suffix.starts_with(char::is_alphabetic) {
        number = writer.fill(
            "number_with_suffix",
            &[("number", &number), ("suffix", &LabelledText::unlabelled(&suffix))],
        );
    }
    writer.fill("signed_number", &[("number", &number)])
}
