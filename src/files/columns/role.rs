//! What a column can hold of an address, and how much speaks for each role.

/// What a column holds of an address, in postal order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A flat, a floor, a building or any other complement.
    Complement,
    /// Any line of the address, or all of it.
    Line,
    /// All of it, which other columns may also give in parts.
    FullAddress,
    Number,
    Suffix,
    StreetType,
    Street,
    Locality,
    /// A commune that is now part of the town.
    FormerTown,
    PostBox,
    PostcodeAndTown,
    Postcode,
    Town,
    Cedex,
    Department,
    Country,
    /// Of Paris, Lyon or Marseille.
    Arrondissement,
    FormerCitycode,
    /// An INSEE code, or its last three digits.
    Citycode,
}

impl Role {
    /// In the order of the variants, each with its name in `headings.txt` and for `--column`.
    pub const NAMED: [(Self, &str); 19] = [
        (Self::Complement, "complement"),
        (Self::Line, "line"),
        (Self::FullAddress, "full_address"),
        (Self::Number, "number"),
        (Self::Suffix, "suffix"),
        (Self::StreetType, "street_type"),
        (Self::Street, "street"),
        (Self::Locality, "locality"),
        (Self::FormerTown, "former_town"),
        (Self::PostBox, "box"),
        (Self::PostcodeAndTown, "postcode_and_town"),
        (Self::Postcode, "postcode"),
        (Self::Town, "town"),
        (Self::Cedex, "cedex"),
        (Self::Department, "department"),
        (Self::Country, "country"),
        (Self::Arrondissement, "arrondissement"),
        (Self::FormerCitycode, "former_citycode"),
        (Self::Citycode, "citycode"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(_, own)| *own == name).map(|&(role, _)| role)
    }

    /// Whether it can hold a street's name.
    pub fn is_street(self) -> bool {
        matches!(self, Self::Line | Self::FullAddress | Self::Street)
    }

    /// Whether it can tell the commune.
    pub fn is_place(self) -> bool {
        matches!(self, Self::PostcodeAndTown | Self::Postcode | Self::Town | Self::Citycode)
    }
}

/// A number for each role.
#[derive(Debug, Clone, Copy)]
pub struct RoleWeights(pub(super) [i32; Role::NAMED.len()]);

impl RoleWeights {
    pub const RULED_OUT: Self = Self::all(-100);

    pub(super) const fn all(weight: i32) -> Self {
        Self([weight; _])
    }

    pub fn of(&self, role: Role) -> i32 {
        self.0[role as usize]
    }

    pub fn add(&mut self, role: Role, weight: i32) {
        self.0[role as usize] += weight;
    }

    /// Of several that tie, the first in postal order.
    pub fn best(&self) -> (Role, i32) {
        let weighed = Role::NAMED.map(|(role, _)| (role, self.of(role)));
        weighed.into_iter().fold(weighed[0], |best, next| if next.1 > best.1 { next } else { best })
    }
}
