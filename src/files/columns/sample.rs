//! A table's first rows, which tell what its columns hold.

use super::postcode::{bare_postcode, country_of};
use crate::country::france::cells::is_placeholder;
use crate::country::gazetteer::Gazetteer;
use crate::files::value::is_digits;

/// A table's names and its first rows of data, which may be none.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub names: &'a [String],
    pub rows: &'a [Vec<String>],
}

/// The filled values of one column in a sample.
pub struct Values<'a>(pub Vec<&'a str>);

/// Two columns, by index.
#[derive(Clone, Copy)]
pub struct PostcodeAndTown {
    pub postcode: usize,
    pub town: usize,
}

impl<'a> Sample<'a> {
    pub fn values(self, column: usize) -> Values<'a> {
        Values(self.rows.iter().filter_map(|row| filled(row, column)).collect())
    }

    /// The columns of postcodes that serve the towns in a column close by. Neither says much alone, since
    /// many numbers have five digits and many surnames are towns.
    pub fn postcodes_with_towns(self) -> impl Iterator<Item = PostcodeAndTown> {
        let postcodes = (0..self.names.len()).filter(move |&at| self.values(at).mostly(may_be_postcode));
        postcodes.flat_map(move |postcode| {
            let towns = [1, -1, 2, -2].into_iter().filter_map(move |step| postcode.checked_add_signed(step));
            towns.map(move |town| PostcodeAndTown { postcode, town }).filter(move |&pair| self.agree(pair))
        })
    }

    fn agree(self, PostcodeAndTown { postcode, town }: PostcodeAndTown) -> bool {
        let pairs = self.rows.iter().filter_map(|row| filled(row, postcode).zip(filled(row, town)));
        let is_known =
            |&(postcode, town): &(&str, &str)| country_of(&bare_postcode(postcode), town).is_some();
        2 * pairs.clone().filter(is_known).count() >= pairs.count().max(1)
    }
}

fn filled(row: &[String], column: usize) -> Option<&str> {
    Some(row.get(column)?.trim()).filter(|value| !is_placeholder(value))
}

impl Values<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The share that passes `test`, or 0 if there are none.
    pub fn share(&self, test: impl Fn(&str) -> bool) -> f64 {
        self.0.iter().filter(|value| test(value)).count() as f64 / self.0.len().max(1) as f64
    }

    pub fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        self.share(test) > 0.5
    }

    /// For what real columns show in only some of their rows, such as a street's type.
    pub fn often(&self, test: impl Fn(&str) -> bool) -> bool {
        self.share(test) > 0.3
    }
}

pub fn may_be_postcode(value: &str) -> bool {
    let digits = bare_postcode(value);
    matches!(digits.len(), 4 | 5) && is_digits(&digits)
}

pub fn is_town(value: &str) -> bool {
    Gazetteer::built_in().named(value).next().is_some()
}

/// An e-mail address, a web page or a site's name.
pub fn is_online_address(value: &str) -> bool {
    let is_domain = |(_, ending): (&str, &str)| {
        (2..=3).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    !value.contains(' ')
        && (value.contains('@')
            || value.contains("://")
            || value.starts_with("www.")
            || value.rsplit_once('.').is_some_and(is_domain))
}
