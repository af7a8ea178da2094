//! The columns that make an address.

use super::heading::Heading;
use super::names::listed;
use super::neighbours::ENOUGH;
use super::role::Role;

/// In the order in which they are joined. Where a role takes one value, such as the town, the first filled counts.
#[derive(Debug, Clone, Default)]
pub struct AddressColumns(pub(super) Vec<AddressColumn>);

#[derive(Debug, Clone, Copy)]
pub struct AddressColumn {
    pub index: usize,
    pub role: Role,
    /// What a bare value needs before it.
    pub keyword: Option<&'static str>,
    /// Other columns say the same, so it is read only in a row that leaves them empty.
    pub is_spare: bool,
    /// How much its heading speaks for suffixes.
    suffix_weight: i32,
}

impl AddressColumn {
    pub fn new(index: usize, role: Role, heading: &Heading) -> Self {
        let takes_keyword = matches!(role, Role::Complement | Role::PostBox | Role::Cedex);
        let keyword = heading.keyword.filter(|_| takes_keyword);
        Self { index, role, keyword, is_spare: false, suffix_weight: heading.weights.of(Role::Suffix) }
    }

    pub fn with_no_heading(index: usize, role: Role) -> Self {
        Self { index, role, keyword: None, is_spare: false, suffix_weight: 0 }
    }
}

impl AddressColumns {
    /// One column for each of `roles`, from the first on.
    pub fn of_roles(roles: &[Role]) -> Self {
        Self(
            roles
                .iter()
                .enumerate()
                .map(|(index, &role)| AddressColumn::with_no_heading(index, role))
                .collect(),
        )
    }

    pub fn only(index: usize) -> Self {
        Self(vec![AddressColumn::with_no_heading(index, Role::Line)])
    }

    /// Columns of the same role keep their order.
    pub(super) fn in_postal_order(mut columns: Vec<AddressColumn>) -> Self {
        let has = |role| columns.iter().any(|column| column.role == role);
        // In `N°;Adresse`, the line is the rest of the street.
        if (has(Role::Number) || has(Role::StreetType))
            && !has(Role::Street)
            && let Some(line) = columns.iter_mut().find(|column| column.role == Role::Line)
        {
            line.role = Role::Street;
        }
        columns.sort_by_key(|column| column.role);
        Self(columns)
    }

    /// The complements that may also hold suffixes: `Complément de numéro`, or `Complément` right after the number.
    pub(super) fn number_complements(&self) -> impl Iterator<Item = usize> {
        let follows_number =
            |index: usize| self.0.iter().any(|other| other.role == Role::Number && other.index + 1 == index);
        let may_hold_suffixes = move |column: &&AddressColumn| {
            column.role == Role::Complement
                && (column.suffix_weight >= ENOUGH
                    || (column.suffix_weight > 0 && follows_number(column.index)))
        };
        self.0.iter().filter(may_hold_suffixes).map(|column| column.index)
    }

    /// Those that are read in every row.
    pub(super) fn main_columns(&self) -> impl Iterator<Item = &AddressColumn> {
        self.0.iter().filter(|column| !column.is_spare)
    }

    /// Of the main columns.
    pub fn indexes(&self) -> impl Iterator<Item = usize> {
        self.main_columns().map(|column| column.index)
    }

    /// Whether any row may need that column, even a spare one.
    pub fn may_read(&self, index: usize) -> bool {
        self.0.iter().any(|column| column.index == index)
    }

    pub fn contains(&self, index: usize) -> bool {
        self.indexes().any(|own| own == index)
    }

    pub fn has_street(&self) -> bool {
        self.0.iter().any(|column| column.role.is_street())
    }

    pub fn is_only(&self, index: usize) -> bool {
        self.indexes().eq([index])
    }

    pub fn remark(&self, names: &[String]) -> String {
        format!("reading the address from {}", listed(names, self.indexes()))
    }

    /// The values of `--column` that choose these columns. A name that would not do gives way to its number.
    pub fn arguments(&self, names: &[String]) -> Vec<String> {
        let argument = |AddressColumn { index, role, .. }: &AddressColumn| {
            let name = &names[*index];
            let is_unique = names.iter().filter(|other| *other == name).count() == 1;
            if is_unique && (1..=100).contains(&name.len()) && !name.contains(char::is_control) {
                format!("{}={name}", role.name())
            } else {
                format!("{}={}", role.name(), index + 1)
            }
        };
        self.main_columns().map(argument).collect()
    }
}
