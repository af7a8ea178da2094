//! Writes the postcode, the town, its arrondissement and the cedex.

use rand::RngExt;

use super::draft::Draft;
use super::sources::{Entry, Town};
use super::writer::Writer;
use super::{odds, spelling};
use crate::country::france::ROMAN_NUMERALS;
use crate::country::label::{ARRONDISSEMENT, CEDEX, CODE_POSTAL, NOM_COMMUNE};

/// Which parts of the town line are written.
pub struct TownParts {
    pub postcode: bool,
    pub town: bool,
}

pub fn town_line(writer: &mut Writer, entry: &Entry, parts: &TownParts) -> Draft {
    let has_cedex = writer.chance(if parts.town { writer.style.cedex } else { odds::CEDEX_WITHOUT_TOWN });
    let town = choose_town(writer, entry, has_cedex);
    let cedex = if has_cedex { Draft::labelled(CEDEX, &writer.phrase("cedex")) } else { Draft::default() };
    if !parts.town {
        return if parts.postcode { postcode(writer, &town).join(" ", cedex) } else { Draft::default() };
    }

    let name = town_name(writer, &town, has_cedex).join(gap(writer), cedex);
    if parts.postcode {
        let postcode = postcode(writer, &town);
        let separator = gap(writer);
        if writer.chance(odds::REPEATED_TOWN) {
            // As when a cell that already ends with the town is joined to the postcode and town cells.
            Draft::unlabelled(town.name).join(writer.separator(), postcode).join(separator, name)
        } else if !writer.chance(odds::TOWN_BEFORE_POSTCODE) {
            postcode.join(separator, name)
        } else if writer.chance(odds::BRACKETS) {
            name.join(" ", postcode.between("(", ")"))
        } else {
            name.join(separator, postcode)
        }
    } else if writer.chance(odds::DEPARTMENT_FOR_POSTCODE) {
        Draft::unlabelled(format!("{:02}", writer.dice.random_range(1..=95))).join(" ", name)
    } else if writer.chance(writer.style.preposition_before_town) {
        Draft::unlabelled(writer.phrase("before_town")).join(" ", name)
    } else {
        name
    }
}

fn gap(writer: &mut Writer) -> &'static str {
    if writer.chance(odds::SEPARATOR_IN_TOWN_LINE) { writer.separator() } else { " " }
}

/// Mostly another town than the street's own, so that neither is learnt from the other.
fn choose_town(writer: &mut Writer, entry: &Entry, has_cedex: bool) -> Town {
    let listed = if has_cedex && writer.invents(odds::CEDEX_TOWN) {
        writer.sources.cedex_towns.draw(writer.dice)
    } else if writer.invents(odds::LISTED_TOWN) {
        writer.sources.listed_towns.draw(writer.dice)
    } else {
        None
    };
    listed.unwrap_or(&entry.town).clone()
}

fn town_name(writer: &mut Writer, town: &Town, has_cedex: bool) -> Draft {
    if let Some(number) = town.arrondissement
        && writer.chance(if has_cedex { odds::ARRONDISSEMENT_WITH_CEDEX } else { odds::ARRONDISSEMENT })
    {
        let (name, arrondissement) = (writer.name(NOM_COMMUNE, &town.name), arrondissement(writer, number));
        return if writer.chance(odds::ARRONDISSEMENT_FIRST) {
            arrondissement.join(writer.separator(), name)
        } else if writer.chance(odds::BRACKETS) {
            name.join(" ", arrondissement.between("(", ")"))
        } else {
            name.join(writer.pick(&[" ", " ", " ", " ", " ", " ", " ", "-", "-", ", "]), arrondissement)
        };
    }
    if writer.chance(odds::ROUTING_NAME) {
        let name = format!("{} {}", town.name, writer.phrase("routing_suffix"));
        return writer.name(NOM_COMMUNE, &name);
    }
    let is_shortened = writer.chance(odds::SHORTENED_TOWN);
    writer.name(NOM_COMMUNE, if is_shortened { spelling::shorten_town(&town.name) } else { &town.name })
}

fn arrondissement(writer: &mut Writer, number: u8) -> Draft {
    let mut spelling = writer.phrase("arrondissement");
    if number == 1 {
        spelling = spelling.replace("#ème", "#er").replace("#e ", "#er ");
    }
    let roman = ROMAN_NUMERALS
        .get(usize::from(number).wrapping_sub(1))
        .map_or(number.to_string(), |roman| roman.to_uppercase());
    let text =
        spelling.replace('#', &number.to_string()).replace('%', &format!("{number:02}")).replace('@', &roman);
    Draft::labelled(ARRONDISSEMENT, &text)
}

fn postcode(writer: &mut Writer, town: &Town) -> Draft {
    let mut code = town.postcode.clone();
    if code.len() != 5 || !code.is_ascii() {
        code = format!("{:05}", writer.dice.random_range(100..9600) * 10);
    }
    if writer.chance(odds::SPACED_POSTCODE) {
        code.insert(2, ' ');
    } else if code.starts_with('0') && writer.chance(odds::LOST_LEADING_ZERO) {
        // As a spreadsheet leaves it, having taken it for a number.
        code.remove(0);
    } else if writer.chance(odds::MISTYPED_POSTCODE) {
        code.push('0');
    }
    let draft = Draft::labelled(CODE_POSTAL, &code);
    if writer.chance(odds::COUNTRY_PREFIX) {
        draft.between(writer.pick(&["F-", "F-", "FR-", "F ", "CP "]), "")
    } else {
        draft
    }
}
