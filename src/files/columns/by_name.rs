//! Finds an address's columns from their names. The first rows' values settle what the names leave open.

use indexmap::IndexMap;

use super::by_value::{self, Values};
use super::{ADVICE, AddressColumn, Sample, are_neighbours, listed};
use crate::country::france::columns::{
    ColumnName, Part, is_house_number, is_local_area, is_yes_or_no, looks_like_address,
};
use crate::files::value::digits_of;

/// With more columns named like parts of an address, there are several addresses.
const MAX_CANDIDATES: usize = 100;

/// Columns whose names have the same owner, such as those of the billing address.
type Group = Vec<(usize, ColumnName)>;

pub fn detect(sample: Sample, stale: &[usize]) -> Result<Vec<AddressColumn>, String> {
    let mut groups = IndexMap::<String, Group>::new();
    for index in (0..sample.names.len()).filter(|index| !stale.contains(index)) {
        if let Some(name) = read(sample, index).filter(|name| fits(name, &Values::of(sample, index))) {
            groups.entry(name.owner.clone()).or_default().push((index, name));
        }
    }
    if groups.values().map(Vec::len).sum::<usize>() > MAX_CANDIDATES {
        return Err(ADVICE.into());
    }
    let (mut streets, others): (Vec<_>, Vec<_>) =
        groups.into_values().partition(|group| has(group, &[Part::Line, Part::Street]));
    if streets.len() > 1 && streets.iter().any(|group| is_credible(sample, group)) {
        streets.retain(|group| is_credible(sample, group));
    }
    if streets.len() > 1 {
        return Err(several_addresses(sample, &streets));
    }
    let mut group = streets.pop().unwrap_or_default();
    add_places(sample, &mut group, others)?;
    if !has(&group, &[Part::Line, Part::Street]) {
        add_unnamed_street(sample, &mut group, stale)?;
    }
    drop_fallbacks(&mut group);
    drop_vague_names(sample, &mut group);
    if has_repeats(sample, &group) {
        return Err(several_addresses(sample, &[group]));
    }
    group.sort_by_key(|(_, name)| name.number);
    Ok(group
        .into_iter()
        .map(|(index, name)| AddressColumn { index, part: name.part, keyword: name.keyword })
        .collect())
}

/// A column's name, corrected by its values where it has two meanings.
pub fn read(sample: Sample, index: usize) -> Option<ColumnName> {
    let mut name = ColumnName::read(&sample.names[index])?;
    let values = Values::of(sample, index);
    name.part = match name.part {
        // `N°, rue`, unlike `N° rue`.
        Part::Number if !name.is_vague && values.mostly(looks_like_address) => Part::Street,
        // `Code postal de la commune`.
        Part::PostcodeAndTown if values.mostly(|value| digits_of(value).is_some()) => Part::Postcode,
        part => part,
    };
    Some(name)
}

/// Whether the values can be what the name says.
fn fits(name: &ColumnName, values: &Values) -> bool {
    let is_number = |value: &str| digits_of(value).is_some();
    let misfit = match name.part {
        // INSEE codes, or a count of roads.
        Part::Town | Part::Street => values.mostly(is_number),
        Part::Country => values.mostly(is_number) || values.mostly(is_local_area),
        Part::Postcode => values.mostly(|value| value.len() < 4),
        _ => false,
    };
    !misfit && !values.mostly(by_value::is_online_address) && !values.mostly(is_yes_or_no)
}

fn has(group: &Group, parts: &[Part]) -> bool {
    group.iter().any(|(_, name)| parts.contains(&name.part))
}

/// `Voie d'accès` is no rival to `Adresse`, unless it holds addresses too.
fn is_credible(sample: Sample, group: &Group) -> bool {
    group.len() > 1
        || group.iter().any(|(index, name)| {
            let values = Values::of(sample, *index);
            name.has_usual_owner || values.is_empty() || values.share(looks_like_address) > 0.0
        })
}

fn several_addresses(sample: Sample, groups: &[Group]) -> String {
    let list = |group: &Group| listed(sample.names, group.iter().map(|(index, _)| *index));
    let lists: Vec<_> = groups.iter().take(10).map(list).collect();
    format!("it has several addresses ({}), so {ADVICE}", lists.join(" and "))
}

/// Completes the street's columns with those that have another owner, as in `Adresse client;CP;Ville`.
fn add_places(sample: Sample, group: &mut Group, others: Vec<Group>) -> Result<(), String> {
    const PLACES: [Part; 3] = [Part::PostcodeAndTown, Part::Postcode, Part::Town];
    let (unowned, mut owned): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|other| other[0].1.owner.is_empty());
    let is_usual =
        |group: &Group| group.first().is_some_and(|(_, name)| name.has_usual_owner && !name.owner.is_empty());
    let has_usual_owner = is_usual(group);
    let missing = |other: Group, group: &Group| -> Group {
        other.into_iter().filter(|(_, name)| !has(group, &[name.part])).collect()
    };
    for other in unowned {
        group.extend(missing(other, group));
    }
    if has(group, &PLACES) {
        return Ok(());
    }
    owned.retain(|other| has(other, &PLACES));
    // A billing street does not go with a delivery town.
    if owned.len() > 1 || (has_usual_owner && owned.iter().any(is_usual)) {
        owned.splice(..0, Some(group.clone()).filter(|group| !group.is_empty()));
        return Err(several_addresses(sample, &owned));
    }
    for other in owned {
        group.extend(missing(other, group));
    }
    Ok(())
}

/// It may be under `text`, as in our own output. In `Localisation;CP;Ville`, only the values tell where it is.
fn add_unnamed_street(sample: Sample, group: &mut Group, stale: &[usize]) -> Result<(), String> {
    let line = |index| ColumnName::read("address").map(|name| (index, name));
    if let Some(index) = sample.names.iter().position(|name| name == "text") {
        group.extend(line(index));
        return Ok(());
    }
    if !has(group, &[Part::PostcodeAndTown, Part::Postcode, Part::Town]) {
        return Err(ADVICE.into());
    }
    let is_free = |index: &usize| !stale.contains(index) && group.iter().all(|(own, _)| own != index);
    let is_street = |index: &usize| Values::of(sample, *index).mostly(looks_like_address);
    match (0..sample.names.len()).filter(is_free).filter(is_street).collect::<Vec<_>>()[..] {
        [] => {}
        [index] => group.extend(line(index)),
        _ => return Err(ADVICE.into()),
    }
    Ok(())
}

fn drop_fallbacks(group: &mut Group) {
    let preferred: Group = group.iter().filter(|(_, name)| !name.is_fallback).cloned().collect();
    let has_place = has(&preferred, &[Part::PostcodeAndTown, Part::Postcode, Part::Town]);
    let has_town = has(&preferred, &[Part::Town]);
    group.retain(|(_, name)| match name.part {
        Part::Line if name.is_fallback => !(has_place && has(&preferred, &[Part::Line, Part::Street])),
        Part::Town if name.is_fallback => !has_town,
        Part::PostcodeAndTown => !(has_town && has(&preferred, &[Part::Postcode])),
        _ => true,
    });
}

/// Keeps a name such as `N°` only among the columns that adjoin the street's.
fn drop_vague_names(sample: Sample, group: &mut Group) {
    let street = group.iter().find(|(_, name)| name.part == Part::Street);
    let street = street.or_else(|| group.iter().find(|(_, name)| name.part == Part::Line)).cloned();
    let Some((street, street_name)) = street else {
        return group.retain(|(_, name)| !name.is_vague);
    };
    let indexes: Vec<_> = group.iter().map(|(index, _)| *index).collect();
    let adjoins =
        |index: usize| (index.min(street)..index.max(street)).all(|between| indexes.contains(&between));
    let streets = Values::of(sample, street);
    group.retain(|(index, name)| {
        let values = Values::of(sample, *index);
        let is_credible = match name.part {
            Part::Number if values.is_empty() => street_name.part == Part::Street,
            // The same name serves for a row's or a customer's number.
            Part::Number => {
                values.mostly(|value| is_house_number(by_value::without_zero_decimals(value)))
                    && !values.are_consecutive()
                    && !streets.mostly(|value| value.starts_with(|c: char| c.is_ascii_digit()))
            }
            Part::StreetType => *index + 1 == street && values.mostly(by_value::is_street_type_alone),
            Part::Suffix => !values.mostly(|value| value.len() > "quater".len()),
            _ => true,
        };
        !name.is_vague || (adjoins(*index) && is_credible)
    });
    if !has(group, &[Part::Number]) {
        group.retain(|(_, name)| name.part != Part::Suffix);
    }
}

/// Two numbers or two postcodes make two addresses. So do two columns of one name that are apart.
fn has_repeats(sample: Sample, group: &Group) -> bool {
    let count = |part| group.iter().filter(|(_, name)| name.part == part).count();
    let mut by_name = IndexMap::<&str, Vec<usize>>::new();
    for (index, _) in group {
        by_name.entry(&sample.names[*index]).or_default().push(*index);
    }
    count(Part::Number) > 1 || count(Part::Postcode) > 1 || !by_name.values().all(|same| are_neighbours(same))
}
