//! Finds an address's columns from their names. The first rows' values settle what the names leave open.

use indexmap::IndexMap;

use super::by_value::is_line;
use super::doubts::{Named, drop_vague_names};
use super::sample::{PostcodeAndTown, Sample, is_town};
use super::{ADVICE, AddressColumn, are_neighbours, listed};
use crate::country::france::cells::{holds_postcode_and_town, looks_like_address};
use crate::country::france::columns::{Part, is_unrelated, names_department};

/// With more columns named like parts of an address, there are several addresses.
const MAX_CANDIDATES: usize = 100;
const STREET: &[Part] = &[Part::Line, Part::Street];
const PLACE: &[Part] = &[Part::PostcodeAndTown, Part::Postcode, Part::Town];

/// Columns whose names have the same owner, such as those of the billing address.
type Group = Vec<Named>;

pub fn detect(sample: Sample, stale: &[usize]) -> Result<Vec<AddressColumn>, String> {
    let mut groups = IndexMap::<String, Group>::new();
    let mut unnamed = Vec::new();
    for index in (0..sample.names.len()).filter(|index| !stale.contains(index)) {
        match Named::read(sample, index).filter(|column| column.fits(sample)) {
            Some(column) => groups.entry(column.name.owner.clone()).or_default().push(column),
            None if is_unrelated(&sample.names[index]) => {}
            None => unnamed.push(index),
        }
    }
    if groups.values().map(Vec::len).sum::<usize>() > MAX_CANDIDATES {
        return Err(ADVICE.into());
    }
    let (mut streets, others): (Vec<_>, Vec<_>) = groups.into_values().partition(|group| has(group, STREET));
    if streets.iter().any(|group| is_credible(sample, group)) {
        streets.retain(|group| is_credible(sample, group));
    }
    if streets.len() > 1 {
        return Err(several_addresses(sample, &streets));
    }
    let mut group = streets.pop().unwrap_or_default();
    add_other_owners(sample, &mut group, others)?;
    if !group.is_empty() && !has_whole_address(sample, &group) {
        add_unnamed_place(sample, &mut group, &unnamed);
    }
    if !has(&group, STREET) {
        add_unnamed_street(sample, &mut group, &unnamed)?;
    }
    drop_fallbacks(sample, &mut group);
    drop_vague_names(sample, &mut group);
    add_department(sample, &mut group);
    if has_repeats(sample, &group) {
        return Err(several_addresses(sample, &[group]));
    }
    Ok(ranked(sample, group))
}

fn has(group: &Group, parts: &[Part]) -> bool {
    group.iter().any(|column| column.is(parts))
}

fn is_whole_address(sample: Sample, column: &Named) -> bool {
    column.is(STREET) && sample.values(column.index).mostly(holds_postcode_and_town)
}

fn has_whole_address(sample: Sample, group: &Group) -> bool {
    group.iter().any(|column| is_whole_address(sample, column))
}

/// `Voie d'accès` is no rival to `Adresse`, unless it holds addresses too.
fn is_credible(sample: Sample, group: &Group) -> bool {
    let [column] = &group[..] else { return true };
    column.name.has_usual_owner
        || sample.rows.is_empty()
        || sample.values(column.index).share(looks_like_address) > 0.0
}

fn several_addresses(sample: Sample, groups: &[Group]) -> String {
    let list = |group: &Group| listed(sample.names, group.iter().map(|column| column.index));
    let lists: Vec<_> = groups.iter().filter(|group| !group.is_empty()).take(10).map(list).collect();
    format!("it has several addresses ({}), so {ADVICE}", lists.join(" and "))
}

/// Completes the street's columns with those that have another owner, as in `Adresse client;CP;Ville`.
fn add_other_owners(sample: Sample, group: &mut Group, others: Vec<Group>) -> Result<(), String> {
    let is_usual = |group: &Group| {
        group.first().is_some_and(|Named { name, .. }| name.has_usual_owner && !name.owner.is_empty())
    };
    let has_usual_owner = is_usual(group);
    let (unowned, mut owned): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|other| other[0].name.owner.is_empty());
    for other in unowned {
        add_missing(group, other);
    }
    owned.retain(|other| !other[0].name.is_former());

    if has(group, PLACE) {
        // `CP livraison;Ville livraison` is a second address, whatever its street's column is called.
        let is_rival =
            |other: &&Group| is_usual(other) && has(other, &[Part::Postcode]) && has(other, &[Part::Town]);
        if let Some(rival) = owned.iter().find(is_rival) {
            return Err(several_addresses(sample, &[group.clone(), rival.clone()]));
        }
    } else if !has_whole_address(sample, group) {
        let mut places: Vec<_> = owned.extract_if(.., |other| has(other, PLACE)).collect();
        let count = |part| places.iter().filter(|other| has(other, &[part])).count();
        // A billing street does not go with a delivery town.
        if PLACE.iter().any(|&part| count(part) > 1) || (has_usual_owner && places.iter().any(is_usual)) {
            places.insert(0, group.clone());
            return Err(several_addresses(sample, &places));
        }
        places.into_iter().for_each(|other| add_missing(group, other));
    }
    // `Pays du client` completes the postcode or town next to it.
    for other in owned.into_iter().filter(|other| !(has_usual_owner && is_usual(other))) {
        let adjoins_place = group.iter().any(|own| own.is(PLACE) && own.index.abs_diff(other[0].index) == 1);
        if adjoins_place && other.iter().all(|column| column.is(PLACE) || column.is(&[Part::Country])) {
            add_missing(group, other);
        }
    }
    Ok(())
}

fn add_missing(group: &mut Group, mut other: Group) {
    other.retain(|column| !has(group, &[column.name.part]));
    group.append(&mut other);
}

/// In `Adresse;Code;Agglo`, only the values show the postcode and the town.
fn add_unnamed_place(sample: Sample, group: &mut Group, unnamed: &[usize]) {
    let is_usable = |index: usize, part: Part| match group.iter().find(|column| column.is(&[part])) {
        Some(own) => own.index == index,
        None => unnamed.contains(&index) && !has(group, &[Part::PostcodeAndTown]),
    };
    let is_own =
        |pair: &PostcodeAndTown| is_usable(pair.postcode, Part::Postcode) && is_usable(pair.town, Part::Town);
    if !(has(group, &[Part::Postcode]) && has(group, &[Part::Town]))
        && let Some(PostcodeAndTown { postcode, town }) = sample.postcodes_with_towns().find(is_own)
    {
        add_missing(group, vec![Named::of(postcode, Part::Postcode), Named::of(town, Part::Town)]);
    }
}

/// It may be under `text`, as in our own output. In `Localisation;CP;Ville`, only the values tell where it is.
fn add_unnamed_street(sample: Sample, group: &mut Group, unnamed: &[usize]) -> Result<(), String> {
    if let Some(index) = sample.names.iter().position(|name| name == "text") {
        group.push(Named::of(index, Part::Line));
        return Ok(());
    }
    let streets: Vec<_> =
        unnamed.iter().copied().filter(|&index| sample.values(index).often(is_line)).collect();
    if !has(group, PLACE) || streets.len() > 1 {
        return Err(ADVICE.into());
    }
    group.extend(streets.into_iter().map(|index| Named::of(index, Part::Line)));
    Ok(())
}

/// With a town and no postcode, only the department says which `Saint-Denis` is meant.
fn add_department(sample: Sample, group: &mut Group) {
    if !has(group, &[Part::Town]) || has(group, &[Part::Postcode, Part::PostcodeAndTown]) {
        return;
    }
    let column = sample.names.iter().position(|name| names_department(name));
    group.extend(column.map(|index| Named::of(index, Part::Department)));
}

fn drop_fallbacks(sample: Sample, group: &mut Group) {
    let preferred: Group = group.iter().filter(|column| !column.name.is_fallback).cloned().collect();
    let is_whole =
        (has(&preferred, PLACE) && has(&preferred, STREET)) || has_whole_address(sample, &preferred);
    let has_town = has(&preferred, &[Part::Town]);
    group.retain(|Named { name, .. }| match name.part {
        Part::Line if name.is_fallback => !is_whole,
        Part::Town if name.is_fallback => !has_town,
        Part::PostcodeAndTown => !(has_town && has(&preferred, &[Part::Postcode])),
        _ => true,
    });
}

/// Two numbers or two postcodes make two addresses. So do `Ville 1` and `Ville 2`, two columns of one name that are
/// apart, and two lines that each hold a street with its town.
fn has_repeats(sample: Sample, group: &Group) -> bool {
    let with = |part| group.iter().filter(move |column| column.is(&[part]));
    let mut by_name = IndexMap::<&str, Vec<usize>>::new();
    for column in group {
        by_name.entry(&sample.names[column.index]).or_default().push(column.index);
    }
    with(Part::Number).count() > 1
        || with(Part::Postcode).count() > 1
        || (with(Part::Town).count() > 1 && with(Part::Town).any(|town| town.name.number > 0))
        || !by_name.values().all(|same| are_neighbours(same))
        || (!has(group, PLACE) && group.iter().filter(|column| is_whole_address(sample, column)).count() > 1)
}

/// Lines go by their numbers. Of several towns or countries the likeliest is read, and the others where it is empty.
fn ranked(sample: Sample, mut group: Group) -> Vec<AddressColumn> {
    let has_sure_town = group.iter().any(|column| column.is(&[Part::Town]) && !column.name.may_be_hamlet);
    for Named { name, .. } in &mut group {
        if has_sure_town && name.part == Part::Town && name.may_be_hamlet {
            name.part = Part::Locality;
        }
    }
    group.sort_by_cached_key(|column| {
        let is_doubtful = column.is(&[Part::Town]) && !sample.values(column.index).mostly(is_town);
        (is_doubtful, column.name.number)
    });
    let is_spare = |at: usize| {
        group[at].is(&[Part::Town, Part::Country])
            && group[..at].iter().any(|other| other.is(&[group[at].name.part]))
    };
    (0..group.len())
        .map(|at| AddressColumn { is_spare: is_spare(at), ..AddressColumn::from(&group[at]) })
        .collect()
}
