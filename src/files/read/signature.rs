//! The kinds of file that their first bytes give away, whatever their name.

#[derive(Clone, Copy, PartialEq)]
pub enum Signature {
    Gzip,
    /// The container of xlsx and ods.
    Zip,
    /// The container of an xls workbook, and of any that has a password.
    CompoundFile,
    Parquet,
}

impl Signature {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'P', b'K', 3, 4, ..] => Some(Self::Zip),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Self::CompoundFile),
            // The fifth byte tells it from a table whose first heading is `PAR1`.
            [b'P', b'A', b'R', b'1', next @ 0..b' ', ..] if !next.is_ascii_whitespace() => {
                Some(Self::Parquet)
            }
            _ => None,
        }
    }
}
