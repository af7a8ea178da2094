//! What suggestions and reverse look-ups share: filters, the bound on their work, and their result.

use super::feature::Feature;
use super::keys::TownKey;
use super::reader::Directory;
use crate::country::france::{Citycode, normalize};
use crate::country::label::NOM_COMMUNE;
use crate::geocode::official::Kind;

/// The most results that one look-up gives.
pub const MAX_LIMIT: usize = 100;
/// The work that one look-up may do, unless its options say otherwise. A step takes about 5 ns.
pub const DEFAULT_MAX_STEPS: usize = 400_000;

/// Which places a look-up may give. A place must match one value of each list that is not empty.
#[derive(Debug, Clone, Default)]
pub struct Filters {
    pub kinds: Vec<Kind>,
    pub postcodes: Vec<String>,
    /// INSEE codes. That of Paris, Lyon or Marseille takes in its arrondissements.
    pub citycodes: Vec<String>,
    /// Such as `29`, `2A` or `974`.
    pub departments: Vec<String>,
    /// Communes' names, present or former, in any case and with or without accents.
    pub towns: Vec<String>,
}

/// The result of a look-up.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found<'a> {
    /// Best first.
    pub features: Vec<Feature<'a>>,
    /// The work that it took. It is never over the options' `max_steps`.
    pub steps: usize,
    /// False if `max_steps` kept it from looking at every place that could match.
    pub is_complete: bool,
}

/// The steps that a look-up has left.
pub struct StepBudget {
    max_steps: usize,
    pub left: usize,
    pub is_complete: bool,
}

impl StepBudget {
    /// For reading a street or a town, which is seldom in the processor's cache.
    pub const READ_STEPS: usize = 50;

    pub fn new(max_steps: usize) -> Self {
        Self { max_steps, left: max_steps, is_complete: true }
    }

    /// Whether work of so many steps may be done. If so, they are counted.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> bool {
        let can_afford = steps <= self.left;
        if can_afford {
            self.left -= steps;
        } else {
            self.is_complete = false;
        }
        can_afford
    }

    pub fn found(self, features: Vec<Feature>) -> Found {
        Found { features, steps: self.max_steps - self.left, is_complete: self.is_complete }
    }
}

/// The numbers of the towns that filters allow, in order. `None` allows all.
pub struct AllowedTowns(pub Option<Vec<u32>>);

impl AllowedTowns {
    pub fn contains(&self, town: u32) -> bool {
        self.0.as_ref().is_none_or(|towns| towns.binary_search(&town).is_ok())
    }
}

impl Filters {
    pub(super) fn allows_kind(&self, kind: Kind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    pub(super) fn allows_postcode(&self, postcode: &str) -> bool {
        self.postcodes.is_empty() || self.postcodes.iter().any(|allowed| allowed == postcode)
    }

    /// For reading a street and comparing its postcode.
    pub(super) fn street_steps(&self) -> usize {
        StepBudget::READ_STEPS + self.postcodes.len()
    }

    pub(super) fn allowed_towns(&self, directory: &Directory, budget: &mut StepBudget) -> AllowedTowns {
        type TownsOf = fn(&Directory, &str) -> Vec<u32>;
        let filters: [(&[String], TownsOf); 4] = [
            (&self.postcodes, |directory, code| directory.filed_under(&TownKey::Postcode.of(code)).to_vec()),
            (&self.citycodes, with_citycode),
            (&self.departments, in_department),
            (&self.towns, |directory, name| {
                directory.filed_under(&TownKey::Name.of(&normalize(NOM_COMMUNE, name))).to_vec()
            }),
        ];
        let mut allowed = AllowedTowns(None);
        for (values, towns_of) in filters.into_iter().filter(|(values, _)| !values.is_empty()) {
            let mut towns = Vec::new();
            for value in values {
                if !budget.spend(StepBudget::READ_STEPS + value.len()) {
                    break;
                }
                let more = towns_of(directory, value);
                if !budget.spend(2 * more.len()) {
                    break;
                }
                towns.extend(more.into_iter().filter(|&town| allowed.contains(town)));
            }
            towns.sort_unstable();
            towns.dedup();
            allowed = AllowedTowns(Some(towns));
        }
        allowed
    }
}

fn with_citycode(directory: &Directory, code: &str) -> Vec<u32> {
    let Some(code) = Citycode::new(&code.to_ascii_uppercase()) else { return Vec::new() };
    directory.with_arrondissements(code).collect()
}

fn in_department(directory: &Directory, department: &str) -> Vec<u32> {
    let department = department.to_ascii_uppercase();
    let first = directory.towns.partition_point(|town| town.citycode() < department.as_str()) as u32;
    let is_in_it = |&town: &u32| {
        Citycode::new(directory.citycode(town)).is_some_and(|code| code.department() == department)
    };
    (first..).take_while(is_in_it).collect()
}
