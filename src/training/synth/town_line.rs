//! Chooses the town, and writes it with its postcode, arrondissement and cedex.

use super::odds;
use super::sources::SourceTown;
use super::text::LabelledText;
use super::writer::ExampleWriter;
use crate::country::france::synth as france;
use crate::country::label::{ARRONDISSEMENT, CEDEX, CODE_POSTAL, NOM_COMMUNE};

/// Which parts of the town line are written.
pub struct TownParts {
    pub postcode: bool,
    pub town: bool,
    pub cedex: bool,
}

/// Usually picks another town than the street's `own`, so that the model cannot guess one from the other.
pub fn choose_town<'a>(writer: &mut ExampleWriter<'a>, own: &'a SourceTown, has_cedex: bool) {
    let sources = writer.sources;
    let lists = [
        (&sources.cedex_towns, if has_cedex { odds::CEDEX_TOWN } else { odds::CEDEX_CODE_WITHOUT_CEDEX }),
        (&sources.corsican_towns, odds::CORSICAN_TOWN),
        (&sources.cities, odds::MAIN_CITY),
        (
            &sources.listed_towns,
            if sources.is_france() { odds::LISTED_TOWN } else { odds::LISTED_TOWN_ABROAD },
        ),
    ];
    let listed = lists
        .into_iter()
        .find_map(|(towns, chance)| writer.invents(chance).then(|| towns.draw(writer.dice))?);
    writer.town = listed.unwrap_or(own);
}

pub fn town_line(writer: &mut ExampleWriter, parts: &TownParts) -> LabelledText {
    let cedex = if parts.cedex {
        LabelledText::labelled(CEDEX, &writer.phrase("cedex"))
    } else {
        LabelledText::default()
    };
    if !parts.town {
        return if parts.postcode { postcode(writer).join(" ", cedex) } else { LabelledText::default() };
    }
    let mut name = town_name(writer, parts.cedex);
    if parts.cedex {
        name = writer.fill("town_with_cedex", &[("name", &name), ("cedex", &cedex)]);
    } else if writer.sources.is_france()
        && let Some(code) = france::corsican_department(&writer.town.postcode)
        && writer.chance(odds::CORSICAN_DEPARTMENT)
    {
        name = writer.fill("town_in_corsica", &[("name", &name), ("code", &LabelledText::unlabelled(code))]);
    }
    if parts.postcode {
        let postcode = postcode(writer);
        writer.fill("town_line", &[("name", &name), ("postcode", &postcode)])
    } else if writer.chance(writer.style.preposition_before_town) {
        writer.fill("before_town", &[]).join(" ", name)
    } else {
        writer.fill("town_line_without_postcode", &[("name", &name)])
    }
}

fn town_name(writer: &mut ExampleWriter, has_cedex: bool) -> LabelledText {
    let town = writer.town;
    if let Some(number) = town.arrondissement
        && writer.chance(if has_cedex { odds::ARRONDISSEMENT_WITH_CEDEX } else { odds::ARRONDISSEMENT })
    {
        let name = writer.name(NOM_COMMUNE, &town.name);
        let spelling = france::spell_arrondissement(&writer.phrase("arrondissement"), number);
        let arrondissement = LabelledText::labelled(ARRONDISSEMENT, &spelling);
        return writer
            .fill("town_with_arrondissement", &[("name", &name), ("arrondissement", &arrondissement)]);
    }
    let is_shortened = writer.chance(odds::SHORTENED_TOWN);
    let name =
        if is_shortened { france::shorten_town(&town.name).to_owned() } else { writer.phrase("town_name") };
    writer.name(NOM_COMMUNE, &name)
}

/// The town's own, unless it is unknown or the writer is wrong.
pub fn postcode_digits(writer: &mut ExampleWriter) -> String {
    let own = writer.town.postcode.split(' ').next().unwrap_or_default();
    let is_known = !own.is_empty() && own.bytes().all(|byte| byte.is_ascii_digit());
    if is_known && !writer.invents(odds::WRONG_POSTCODE) {
        own.to_owned()
    } else {
        writer.phrase("any_postcode")
    }
}

fn postcode(writer: &mut ExampleWriter) -> LabelledText {
    let mut code = postcode_digits(writer);
    if writer.sources.is_france() && code.len() > 2 && writer.chance(odds::SPACED_POSTCODE) {
        code.insert(2, ' ');
    } else if code.starts_with('0') && writer.chance(odds::LOST_LEADING_ZERO) {
        // As a spreadsheet leaves it, having taken it for a number.
        code = code.trim_start_matches('0').to_owned();
    } else if writer.chance(odds::MISTYPED_POSTCODE) {
        code.push('0');
    }
    writer.fill("postcode", &[("postcode", &LabelledText::labelled(CODE_POSTAL, &code))])
}
