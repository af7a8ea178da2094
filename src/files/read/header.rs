//! Finds a table's header, or that it has none.

use super::options::ReadOptions;
use crate::country::france::cells::{is_postcode, looks_like_address, starts_with_house_number};
use crate::files::columns::{
    ENOUGH, Heading, Role, bare_postcode, column_number, country_of, same_name, split_role,
};

/// Of two that read a header equally well, the later wins.
pub const SEPARATORS: [char; 4] = ['|', ',', '\t', ';'];
/// How far down a header is looked for.
pub const OPENING_ROWS: usize = 50;

/// The row at which a table starts, below any titles.
pub struct TableHeader {
    pub index: usize,
    /// That row is already data.
    pub is_missing: bool,
    pub merit: Merit,
}

/// To choose among separators and sheets. The earlier a field, the more it weighs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merit {
    pub surely_names_address: bool,
    pub may_name_address: bool,
    /// It has several cells, and as many as most rows have.
    is_regular: bool,
    filled: usize,
}

impl TableHeader {
    pub fn first_data_row(&self) -> usize {
        self.index + usize::from(!self.is_missing)
    }
}

/// Among a table's first filled `rows`, which may open with titles and notes: the first that surely names the
/// address, unless data comes before it, and else the first that is about as full as the rest.
pub fn find_header(rows: &[Vec<String>], options: &ReadOptions) -> Option<TableHeader> {
    let is_filled = |cell: &String| !cell.trim().is_empty();
    let filled: Vec<_> = rows.iter().map(|row| row.iter().filter(|cell| is_filled(cell)).count()).collect();
    let usual = median(filled.iter().copied().filter(|&count| count > 0))?;
    let is_title = |at: usize| usual > 1 && filled[at] == 1 && is_filled(&rows[at][0]);
    // One full row may be a note, unless it could be the header itself.
    let follows_data = |at: usize| {
        let mut full = (0..at).filter(|&above| filled[above] >= usual.max(2));
        full.next().is_some_and(|above| may_name_address(&rows[above])) || full.next().is_some()
    };
    let wanted: Vec<_> =
        options.columns.iter().filter(|wanted| column_number(split_role(wanted).1).is_none()).collect();
    let is_sure = |at: usize| match wanted[..] {
        [] => !follows_data(at) && surely_names_address(&rows[at]),
        _ => wanted.iter().all(|wanted| {
            rows[at].iter().any(|name| name == *wanted || same_name(split_role(wanted).1, name))
        }),
    };
    let mut candidates = (0..rows.len()).filter(|&at| filled[at] > 0 && !is_title(at));
    // What looks like a title is the header, if the user names it and no other row does.
    let named = || (0..rows.len()).find(|&at| !wanted.is_empty() && is_sure(at));
    let sure = candidates.clone().find(|&at| is_sure(at)).or_else(named).filter(|_| !options.no_header);
    let index = sure.or_else(|| candidates.find(|&at| 2 * filled[at] >= usual))?;
    let is_missing = options.no_header || (sure.is_none() && wanted.is_empty() && is_data(&rows[index]));
    let merit = Merit {
        surely_names_address: sure.is_some(),
        may_name_address: !is_missing && may_name_address(&rows[index]),
        is_regular: rows[index].len() > 1
            && median(rows[index..].iter().map(Vec::len)) == Some(rows[index].len()),
        filled: filled[index],
    };
    // With no header, nothing tells a title from a short row, so all are kept.
    Some(TableHeader { index: if is_missing { 0 } else { index }, is_missing, merit })
}

/// Whether the first line of a text is surely a header, and no address.
pub fn is_header_line(line: &str) -> bool {
    let cells: Vec<_> = line.split(SEPARATORS).take(1000).map(str::to_owned).collect();
    cells.len() > 1 && !line.contains(", ") && surely_names_address(&cells)
}

fn surely_names_address(row: &[String]) -> bool {
    let headings = row.iter().map(|cell| Heading::read(cell)).filter(|heading| heading.has_usual_owner);
    let roles: Vec<_> = headings.filter_map(|heading| sure_role(&heading)).collect();
    let has = |wanted: [Role; 2]| roles.iter().any(|role| wanted.contains(role));
    // `Rue` and `Ville` are also values.
    has([Role::Line, Role::FullAddress]) || (has([Role::Street, Role::Postcode]) && !has_address_values(row))
}

fn may_name_address(row: &[String]) -> bool {
    let cells = row.iter().filter(|cell| !looks_like_address(cell));
    cells.filter_map(|cell| sure_role(&Heading::read(cell))).any(|role| role.is_street() || role.is_place())
}

fn sure_role(heading: &Heading) -> Option<Role> {
    let (role, weight) = heading.weights.best();
    (weight > ENOUGH).then_some(role)
}

fn has_address_values(row: &[String]) -> bool {
    row.iter().any(|cell| is_postcode(cell.trim()) || starts_with_house_number(cell))
        || row.windows(2).any(|pair| country_of(&bare_postcode(pair[0].trim()), &pair[1]).is_some())
}

fn is_data(row: &[String]) -> bool {
    has_address_values(row) || (!may_name_address(row) && row.iter().any(|cell| looks_like_address(cell)))
}

fn median(counts: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    counts.get(counts.len() / 2).copied()
}
