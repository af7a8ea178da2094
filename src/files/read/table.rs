//! Settles a table's layout, from its header, its first rows and what `--column` says.

use super::header::TableHeader;
use super::options::ReadOptions;
use crate::files::columns::{
    AddressColumns, TableSample, Undecided, choose, column_number, detect, find_chosen, listed,
    point_columns, split_role,
};
use crate::files::error::{CloseCall, FileError};
use crate::files::layout::{Layout, nameless};
use crate::files::own_names::{OwnNames, earlier_results, may_be_left_over};

/// How much of a cell is looked at to find the header and the address.
pub const SAMPLED_CHARACTERS: usize = 200;

const ADVICE: &str = "say which columns hold the address, with --column NAME or --column ROLE=NAME for each";

/// The layout of a CSV file or a sheet, and what the user should know of how it is read.
/// `opening` is its first rows, and `header_cells` the whole text of the one that `header` points to.
pub fn table_layout(
    opening: &[Vec<String>],
    header: &TableHeader,
    header_cells: Vec<String>,
    options: &ReadOptions,
    own: &OwnNames,
) -> Result<(Layout, Vec<String>), FileError> {
    let mut rows = opening[header.first_data_row()..].to_vec();
    rows.iter_mut().for_each(|row| row.resize(header_cells.len(), String::new()));
    let (layout, layout_remarks) =
        layout_under((!header.is_missing).then_some(header_cells), &rows, options, own)?;
    let mut remarks = Vec::new();
    if header.index > 0 {
        remarks.push(format!("rows above the header, which are left out: {}", header.index));
    }
    if header.is_missing {
        remarks.push("it has no header, so its columns are numbered".into());
    } else if is_by_number(options) && !header.merit.may_name_address {
        remarks.push("taking the first row for a header; if it is not one, pass --no-header".into());
    }
    remarks.extend(layout_remarks);
    Ok((layout, remarks))
}

/// The same, once the header and the first `rows` of data are told apart.
pub fn layout_under(
    header: Option<Vec<String>>,
    rows: &[Vec<String>],
    options: &ReadOptions,
    own: &OwnNames,
) -> Result<(Layout, Vec<String>), FileError> {
    let width = header.as_ref().or(rows.first()).map_or(0, Vec::len);
    let names = header.clone().unwrap_or_else(|| (0..width).map(nameless).collect());
    let headings = header.unwrap_or_else(|| vec![String::new(); width]);
    let sample = TableSample { headings: &headings, rows, excluded: &earlier_results(&names) };
    let (address, mut remarks) = match &options.columns[..] {
        arguments if options.has_points => {
            (point_columns(&names, arguments, &own.stale_columns(&names))?, Vec::new())
        }
        [] => detected_address(sample, &names)?,
        arguments => chosen_address(sample, &names, arguments)?,
    };
    if options.columns.len() != address.indexes().count() || is_by_number(options) {
        remarks.insert(0, address.remark(&names));
    }
    let stale = own.stale_columns(&names);
    let layout = Layout::new(names, address, &stale, own);
    if let replaced @ 1.. = layout.names.len() - layout.kept.len() {
        remarks
            .push(format!("columns of an earlier run, which are replaced: {replaced}; --prefix keeps them"));
    }
    Ok((layout, remarks))
}

/// Whether a sheet's first rows show addresses, or have the columns that the user names.
pub fn has_addresses(opening: &[Vec<String>], header: &TableHeader, options: &ReadOptions) -> bool {
    let rows = &opening[header.first_data_row()..];
    let mut headings = if header.is_missing { Vec::new() } else { opening[header.index].clone() };
    headings.resize(opening.iter().map(Vec::len).max().unwrap_or(0), String::new());
    let is_found = if options.has_points {
        point_columns(&headings, &options.columns, &[]).is_ok()
    } else if options.columns.is_empty() || is_by_number(options) {
        !matches!(
            detect(TableSample { headings: &headings, rows, excluded: &[] }, &[]),
            Err(Undecided::NoAddress)
        )
    } else {
        find_chosen(&headings, &options.columns).is_ok()
    };
    is_found && !rows.is_empty()
}

fn is_by_number(options: &ReadOptions) -> bool {
    options.columns.iter().any(|argument| column_number(split_role(argument).1).is_some())
}

fn detected_address(
    sample: TableSample,
    names: &[String],
) -> Result<(AddressColumns, Vec<String>), FileError> {
    let detected = detect(sample, &[]).map_err(|undecided| refusal(undecided, names))?;
    if let Some(index) = detected.address.indexes().find(|&index| may_be_left_over(names, index)) {
        return Err(FileError::Usage(format!(
            "{:?} may be the result of an earlier run, so {ADVICE}",
            names[index]
        )));
    }
    let remark = |other: &AddressColumns| {
        format!(
            "not reading {}, which the first rows leave empty or only repeat",
            listed(names, other.indexes())
        )
    };
    Ok((detected.address, detected.unread.iter().map(remark).collect()))
}

fn chosen_address(
    sample: TableSample,
    names: &[String],
    arguments: &[String],
) -> Result<(AddressColumns, Vec<String>), FileError> {
    let address =
        choose(sample, &find_chosen(names, arguments)?).map_err(|undecided| refusal(undecided, names))?;
    // `--column adresse` is often a habit, and the postcode and town then go unread.
    let whole = detect(sample, &[]).map(|detected| detected.address).unwrap_or_default();
    let left_out: Vec<_> = whole.indexes().filter(|&index| !address.contains(index)).collect();
    let is_part_of_whole = address.indexes().all(|index| whole.contains(index)) && !left_out.is_empty();
    let remark = is_part_of_whole.then(|| {
        format!("not reading {}; with no --column, the whole address is read", listed(names, left_out))
    });
    Ok((address, remark.into_iter().collect()))
}

pub fn refusal(undecided: Undecided, names: &[String]) -> FileError {
    let (problem, addresses) = match undecided {
        Undecided::NoAddress => {
            return FileError::Usage(format!("{ADVICE}; its columns are {}", listed(names, 0..names.len())));
        }
        Undecided::SeveralAddresses(addresses) => {
            let problem = "it has several addresses. A run does one; a second run on its output, with --prefix, adds another";
            (problem.to_owned(), addresses)
        }
        Undecided::PostcodeOrCitycode(index, addresses) => {
            (format!("{} may hold postcodes or INSEE codes", listed(names, [index])), addresses)
        }
    };
    let choices = addresses.iter().map(|address| address.arguments(names)).collect();
    FileError::CloseCall(CloseCall { problem, flag: "--column", choices })
}
