//! Finds a table's header.

use super::columns::{is_address, is_plainly_address, same_name};

/// How far down a header is looked for.
pub const OPENING_ROWS: usize = 50;

/// A row that could be a table's header.
pub struct Header {
    pub index: usize,
    pub merit: Merit,
}

/// To choose among separators and sheets. The earlier a field, the more it weighs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merit {
    pub surely_names_address: bool,
    may_name_address: bool,
    /// It has several cells, and as many as most rows have.
    is_regular: bool,
    filled: usize,
}

/// Among a table's first `rows`, which may open with titles and notes: the first that surely names the address, unless
/// data comes before it, and else the first that is about as full as the rest.
pub fn find_header(rows: &[Vec<String>], wanted: &[String]) -> Option<Header> {
    let is_filled = |cell: &String| !cell.trim().is_empty();
    let filled: Vec<_> = rows.iter().map(|row| row.iter().filter(|cell| is_filled(cell)).count()).collect();
    let usual = median(filled.iter().copied().filter(|&count| count > 0))?;
    let is_title = |at: usize| usual > 1 && filled[at] == 1 && is_filled(&rows[at][0]);
    // One full row may be a note, unless it could be the header itself.
    let follows_data = |at: usize| {
        let mut full = (0..at).filter(|&above| filled[above] >= usual.max(2));
        full.next().is_some_and(|above| rows[above].iter().any(|name| is_address(name)))
            || full.next().is_some()
    };
    let is_sure = |at: usize| match wanted {
        [] => rows[at].iter().any(|name| is_plainly_address(name)) && !follows_data(at),
        _ => wanted.iter().all(|wanted| rows[at].iter().any(|name| same_name(wanted, name))),
    };
    let mut candidates = (0..rows.len()).filter(|&at| filled[at] > 0 && !is_title(at));
    // What looks like a title is the header, if the user names it and no other row does.
    let named = || (0..rows.len()).find(|&at| !wanted.is_empty() && is_sure(at));
    let sure = candidates.clone().find(|&at| is_sure(at)).or_else(named);
    let index = sure.or_else(|| candidates.find(|&at| 2 * filled[at] >= usual))?;
    let merit = Merit {
        surely_names_address: sure.is_some(),
        may_name_address: rows[index].iter().any(|name| is_address(name)),
        is_regular: rows[index].len() > 1
            && median(rows[index..].iter().map(Vec::len)) == Some(rows[index].len()),
        filled: filled[index],
    };
    Some(Header { index, merit })
}

fn median(counts: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    counts.get(counts.len() / 2).copied()
}
