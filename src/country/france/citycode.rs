//! The INSEE codes of communes.

use std::fmt;

/// The cities whose arrondissements have codes of their own: the city's, its first arrondissement's, and their number.
const DIVIDED_CITIES: [(u32, u32, u32); 3] = [(75056, 75101, 20), (69123, 69381, 9), (13055, 13201, 16)];
/// Corsica's `2A` and `2B` are stored as these departments, so that every code is a number.
const CORSICA: [(&str, u32); 2] = [("2A", 100), ("2B", 101)];

/// The INSEE code of a commune or an arrondissement, such as `29019` or `2A004`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Citycode([u8; 5]);

impl Citycode {
    /// `None` unless `code` has the form of one. It may still be no commune's.
    pub fn new(code: &str) -> Option<Self> {
        let bytes: [u8; 5] = code.as_bytes().try_into().ok()?;
        let has_department = matches!(bytes, [b'0'..=b'9', b'0'..=b'9', ..] | [b'2', b'A' | b'B', ..]);
        (has_department && bytes[2..].iter().all(u8::is_ascii_digit)).then_some(Self(bytes))
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Such as `29`, `2A` or `974`.
    pub fn department(&self) -> &str {
        &self.as_str()[..self.department_length()]
    }

    #[inline]
    pub(crate) fn is_in_department(self, department: &str) -> bool {
        self.0[..self.department_length()].iter().eq(department.as_bytes())
    }

    #[inline]
    fn department_length(self) -> usize {
        if matches!(self.0, [b'9', b'7' | b'8', ..]) { 3 } else { 2 }
    }

    /// The city's code for an arrondissement, and itself for any other.
    pub(crate) fn city(self) -> Self {
        let number = self.to_number();
        let city = DIVIDED_CITIES.iter().find(|(_, first, count)| (*first..first + count).contains(&number));
        city.map_or(self, |&(city, ..)| Self::from_number(city))
    }

    /// The code of this city's arrondissement, if it has one with that number.
    pub(crate) fn arrondissement(self, number: u32) -> Option<Self> {
        let &(_, first, count) = DIVIDED_CITIES.iter().find(|(city, ..)| *city == self.to_number())?;
        (1..=count).contains(&number).then(|| Self::from_number(first + number - 1))
    }

    /// Under 2¹⁷.
    pub(crate) fn to_number(self) -> u32 {
        let value =
            |digits: &[u8]| digits.iter().fold(0, |value, digit| 10 * value + u32::from(digit - b'0'));
        let corsica = CORSICA.iter().find(|(letters, _)| self.0.starts_with(letters.as_bytes()));
        1000 * corsica.map_or_else(|| value(&self.0[..2]), |&(_, number)| number) + value(&self.0[2..])
    }

    #[inline]
    pub(crate) fn from_number(number: u32) -> Self {
        let digit = |place: u32| b'0' + (number / place % 10) as u8;
        let mut code = [digit(10_000), digit(1000), digit(100), digit(10), digit(1)];
        if let Some((letters, _)) = CORSICA.iter().find(|&&(_, department)| department == number / 1000) {
            code[..2].copy_from_slice(letters.as_bytes());
        }
        Self(code)
    }
}

impl fmt::Display for Citycode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl fmt::Debug for Citycode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_keep_their_letters_and_know_their_department() {
        for (text, department) in
            [("01001", "01"), ("2A004", "2A"), ("2B033", "2B"), ("97701", "977"), ("97801", "978")]
        {
            let code = Citycode::from_number(Citycode::new(text).unwrap().to_number());
            assert_eq!([code.as_str(), code.department()], [text, department]);
        }
        assert_eq!(["2C004", "1234", "7510é"].map(Citycode::new), [None; 3]);
    }
}
