//! Settles a table's columns, from its header and from what `--column` says.

use super::header::Header;
use super::{AddressColumns, OwnNames, Sample, are_neighbours, by_value, listed, same_name};
use crate::files::error::FileError;
use crate::files::layout::{Layout, nameless};
use crate::files::read::ReadOptions;

/// The layout of a CSV file or a sheet, and what the user should know of how it is read.
/// `opening` is its first rows, and `header_cells` the whole text of the one that `header` points to.
pub fn table_layout(
    opening: &[Vec<String>],
    header: &Header,
    header_cells: Vec<String>,
    options: &ReadOptions,
    own: OwnNames,
) -> Result<(Layout, Vec<String>), FileError> {
    let names =
        if header.is_missing { (0..header_cells.len()).map(nameless).collect() } else { header_cells };
    let sample = Sample { names: &names, rows: &opening[header.first_data_row()..] };
    let stale = own.stale_columns(&names);
    let address = match &options.columns[..] {
        [] if header.is_missing => by_value::detect(sample).map(AddressColumns::in_postal_order),
        [] => AddressColumns::detect(sample, &stale),
        wanted => find_columns(&names, wanted).map(|indexes| AddressColumns::chosen(sample, &indexes)),
    };
    let address = address.map_err(|problem| {
        FileError::Usage(match header.is_missing {
            true => format!("{problem}; it has no header, so number its columns from 1 to {}", names.len()),
            false => format!("{problem}; its columns are {}", listed(&names, 0..names.len())),
        })
    })?;

    let mut remarks = Vec::new();
    if header.index > 0 {
        remarks.push(format!("rows above the header, which are left out: {}", header.index));
    }
    let is_by_number = options.columns.iter().any(|wanted| column_number(wanted).is_some());
    if header.is_missing {
        remarks.push("it has no header, so its columns are numbered".into());
    } else if is_by_number && !header.merit.may_name_address {
        remarks.push("taking the first row for a header; if it is not one, pass --no-header".into());
    }
    if options.columns.is_empty() || is_by_number {
        remarks.push(address.remark(&names));
    }
    if !options.columns.is_empty() && !header.is_missing {
        remarks.extend(remark_on_left_out(sample, &address, &stale));
    }
    let layout = Layout::new(names, address, &stale, own);
    if let replaced @ 1.. = layout.names.len() - layout.kept.len() {
        remarks.push(format!("columns of an earlier run, which are replaced: {replaced}"));
    }
    Ok((layout, remarks))
}

/// `--column adresse` is often a habit, and the postcode and town then go unread.
fn remark_on_left_out(sample: Sample, chosen: &AddressColumns, stale: &[usize]) -> Option<String> {
    let detected = AddressColumns::detect(sample, stale).ok()?;
    let left_out: Vec<_> = detected.indexes().filter(|&index| !chosen.contains(index)).collect();
    (chosen.indexes().all(|index| detected.contains(index)) && !left_out.is_empty()).then(|| {
        format!("not reading {}; with no --column, the whole address is read", listed(sample.names, left_out))
    })
}

/// The columns that `--column` means. A name that neighbouring columns share means them all.
fn find_columns(names: &[String], wanted: &[String]) -> Result<Vec<usize>, String> {
    let mut indexes = Vec::new();
    for wanted in wanted {
        let found = match (columns_named(names, wanted), column_number(wanted)) {
            (found, _) if !found.is_empty() => found,
            (_, Some(number)) if number <= names.len() => vec![number - 1],
            _ => return Err(format!("it has no column {wanted:?}")),
        };
        if !are_neighbours(&found) {
            let numbers: Vec<_> = found.iter().map(|index| format!("--column {}", index + 1)).collect();
            return Err(format!("it has several columns {wanted:?}, so pass {}", numbers.join(" or ")));
        }
        for index in found {
            if !indexes.contains(&index) {
                indexes.push(index);
            }
        }
    }
    Ok(indexes)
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
