//! The columns that the user asks for, as `NAME`, `NUMBER` or `ROLE=NAME`.

use super::address::{AddressColumn, AddressColumns};
use super::detect::{Undecided, detect};
use super::heading::Heading;
use super::names::{listed, same_name};
use super::neighbours::ENOUGH;
use super::role::Role;
use super::sample::TableSample;
use super::scores::score;
use crate::files::error::FileError;

/// A column's index, and its role if the user gave one.
pub type Chosen = (usize, Option<Role>);

/// `postcode=CP` is a role and a name. A role may also go by a usual heading, such as `code_postal`.
pub fn split_role(argument: &str) -> (Option<Role>, &str) {
    let Some((role, name)) = argument.split_once('=') else { return (None, argument) };
    let heading = Heading::read(role);
    match Role::from_name(role).or(heading.role().filter(|_| heading.owner.is_empty())) {
        Some(role) => (Some(role), name),
        None => (None, argument),
    }
}

/// A name that neighbouring columns share means them all.
pub fn find_chosen(names: &[String], arguments: &[String]) -> Result<Vec<Chosen>, FileError> {
    let mut chosen: Vec<Chosen> = Vec::new();
    for argument in arguments {
        let (role, name) =
            if names.contains(argument) { (None, argument.as_str()) } else { split_role(argument) };
        let found = match (columns_named(names, name), column_number(name)) {
            (found, _) if !found.is_empty() => found,
            (_, Some(number)) if number <= names.len() => vec![number - 1],
            _ => return Err(no_such_column(names, name)),
        };
        if !found.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
            let numbers: Vec<_> = found.iter().map(|index| format!("--column {}", index + 1)).collect();
            return Err(FileError::Usage(format!(
                "it has several columns {name:?}, so pass {}",
                numbers.join(" or ")
            )));
        }
        for index in found {
            if chosen.iter().all(|&(own, _)| own != index) {
                chosen.push((index, role));
            }
        }
    }
    Ok(chosen)
}

fn no_such_column(names: &[String], name: &str) -> FileError {
    FileError::Usage(match name.split_once('=') {
        Some((role, _)) => {
            format!("{role:?} is no role; the roles are {}", Role::NAMED.map(|(_, name)| name).join(", "))
        }
        None => format!("it has no column {name:?}; its columns are {}", listed(names, 0..names.len())),
    })
}

/// Roles that leave out the street or the commune only settle doubts, and the rest is detected. Otherwise the address
/// is exactly these columns. Their order is kept, unless each one's role is known from the user or from its heading.
pub fn choose(sample: TableSample, chosen: &[Chosen]) -> Result<AddressColumns, Undecided> {
    let given: Vec<_> = chosen.iter().filter_map(|&(index, role)| Some((index, role?))).collect();
    let has = |test: fn(Role) -> bool| given.iter().any(|&(_, role)| test(role));
    if given.len() == chosen.len() && !(has(Role::is_street) && has(Role::is_place)) {
        return detect(sample, &given).map(|detected| detected.address);
    }
    let scored = score(TableSample { excluded: &[], ..sample });
    let column = |&(index, role): &Chosen| {
        let heading = &scored[index].heading;
        let (best, score) = scored[index].scores.best();
        let role = role.or((score >= ENOUGH).then_some(best)).or(heading.role());
        AddressColumn::new(index, role.unwrap_or(Role::Line), heading)
    };
    let columns = chosen.iter().map(column).collect();
    let has_known_roles = chosen.iter().all(|&(index, role)| role.or(scored[index].heading.role()).is_some());
    Ok(if has_known_roles { AddressColumns::in_postal_order(columns) } else { AddressColumns(columns) })
}

/// Those with exactly this name, or else those with a name like it.
pub fn columns_named(names: &[String], wanted: &str) -> Vec<usize> {
    let exact: Vec<_> = (0..names.len()).filter(|&index| names[index] == wanted).collect();
    if exact.is_empty() {
        (0..names.len()).filter(|&index| same_name(&names[index], wanted)).collect()
    } else {
        exact
    }
}

pub fn column_number(wanted: &str) -> Option<usize> {
    wanted.parse().ok().filter(|&number| number > 0)
}
