//! Groups weighed columns into addresses, and takes the best one unless another comes close.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::address::{AddressColumn, AddressColumns};
use super::heading::Heading;
use super::neighbours::{ENOUGH, PLAIN_SUFFIX, Scored};
use super::role::Role;
use super::sample::{TableSample, filled};
use super::scores::score;
use crate::country::france::cells::{
    holds_postcode_and_town, is_street_type_alone, is_suffix, looks_like_address, starts_with_postcode,
};
use crate::tagging::plain_words;

/// With more columns that may be parts of an address, comparing them would be slow, and no help.
const MAX_CANDIDATES: usize = 200;
const MAX_CHOICES: usize = 10;
/// The score of a role that the user gave.
const GIVEN: i32 = 1000;
/// A second address counts if it is in more than this share of the rows.
const LEAST_SHARE: f64 = 0.1;

pub struct Detected {
    pub address: AddressColumns,
    /// Other addresses that the first rows hardly use, or that only repeat this one.
    pub unread: Vec<AddressColumns>,
}

pub enum Undecided {
    NoAddress,
    SeveralAddresses(Vec<AddressColumns>),
    /// A column, and the address with each of its two roles.
    PostcodeOrCitycode(usize, Vec<AddressColumns>),
}

/// `given` are the columns whose role the user has settled.
pub fn detect(sample: TableSample, given: &[(usize, Role)]) -> Result<Detected, Undecided> {
    let scored = score(sample);
    let candidate = |(index, column)| CandidateColumn::of(index, column, given);
    let candidates: Vec<_> = scored.iter().enumerate().filter_map(candidate).collect();
    if candidates.len() > MAX_CANDIDATES {
        return Err(Undecided::NoAddress);
    }
    let mut groups = grouped(sample, &candidates);
    let Some(mut best) = take_best(sample, &mut groups) else {
        let is_bare_list = matches!(&scored[..], [only] if only.heading.is_blank);
        let only = Detected { address: AddressColumns::only(0), unread: Vec::new() };
        return if is_bare_list { Ok(only) } else { Err(Undecided::NoAddress) };
    };
    best.settle(candidates.iter().copied().filter(CandidateColumn::is_given));

    let others = std::iter::from_fn(|| take_best(sample, &mut groups)).take(MAX_CHOICES);
    let (mut rivals, unread): (Vec<_>, Vec<_>) = others
        .filter(|other| other.is_another_address(sample, &best))
        .partition(|other| !best.is_chosen() && other.is_used(sample, &best));
    if !rivals.is_empty() {
        rivals.push(best);
        rivals.sort_by_key(|address| address.own.iter().map(|candidate| candidate.index).min());
        return Err(Undecided::SeveralAddresses(rivals.iter().map(PossibleAddress::columns).collect()));
    }
    if let Some(code) = best.all().find(CandidateColumn::is_postcode_or_citycode) {
        let with_role = |role| {
            let mut address = best.clone();
            address.settle([CandidateColumn { role, ..code }]);
            address.columns()
        };
        return Err(Undecided::PostcodeOrCitycode(
            code.index,
            [Role::Postcode, Role::Citycode].map(with_role).into(),
        ));
    }
    Ok(Detected { address: best.columns(), unread: unread.iter().map(PossibleAddress::columns).collect() })
}

/// A column in its best role.
#[derive(Clone, Copy)]
struct CandidateColumn<'a> {
    index: usize,
    role: Role,
    score: i32,
    column: &'a Scored<'a>,
}

impl<'a> CandidateColumn<'a> {
    fn of(index: usize, column: &'a Scored<'a>, given: &[(usize, Role)]) -> Option<Self> {
        let given = given.iter().find(|(own, _)| *own == index).map(|&(_, role)| (role, GIVEN));
        let (role, score) = given.unwrap_or_else(|| column.scores.best());
        (score >= ENOUGH).then_some(Self { index, role, score, column })
    }

    fn heading(&self) -> &'a Heading {
        &self.column.heading
    }

    fn is_given(&self) -> bool {
        self.score == GIVEN
    }

    /// Such as `Ville facturation`, and unlike `Ville` and `Ville du magasin`.
    fn has_usual_owner(&self) -> bool {
        self.heading().has_usual_owner && !self.heading().owner.is_empty()
    }

    /// Whether it holds a street with its postcode and town.
    fn is_whole_address(&self) -> bool {
        let is_whole = |value: &str| holds_postcode_and_town(value) && !starts_with_postcode(value);
        self.role.is_street() && self.column.values.mostly(is_whole)
    }

    /// The two look alike, and one taken for the other puts the row in another commune.
    fn is_postcode_or_citycode(&self) -> bool {
        let [postcode, citycode] = [Role::Postcode, Role::Citycode].map(|role| self.column.scores.of(role));
        !self.is_given() && postcode.max(citycode) == self.score && postcode == citycode
    }
}

/// The columns that have the same owner, such as those of the billing address.
type OwnerGroup<'a> = Vec<CandidateColumn<'a>>;

fn grouped<'a>(sample: TableSample, candidates: &[CandidateColumn<'a>]) -> Vec<OwnerGroup<'a>> {
    let first_number = |candidate: &CandidateColumn| candidate.heading().numbers.first().copied();
    let have_same_owner = |a: &CandidateColumn, b: &CandidateColumn| a.heading().owner == b.heading().owner;
    // The 2 of `Adresse 2` counts lines, unless there is also a `Ville 2` beside another `Ville`.
    let numbered_place = |candidate: &CandidateColumn| {
        let places =
            || candidates.iter().filter(|other| other.role.is_place() && have_same_owner(candidate, other));
        let has_twin = |place: &CandidateColumn| {
            places().any(|twin| twin.role == place.role && first_number(twin) != first_number(place))
        };
        first_number(candidate)
            .filter(|&number| places().any(|place| first_number(place) == Some(number) && has_twin(place)))
    };
    let mut groups = IndexMap::<_, OwnerGroup>::new();
    for candidate in candidates {
        let owner = (&candidate.heading().owner, numbered_place(candidate));
        let is_free = |repeat: &usize| {
            groups
                .get(&(owner, *repeat))
                .is_none_or(|group| !starts_another_address(sample, group, candidate))
        };
        let repeat = (0..).find(is_free).unwrap_or_default();
        groups.entry((owner, repeat)).or_default().push(*candidate);
    }
    groups.into_values().collect()
}

/// An address has one postcode and one whole line, and gives a heading twice only to lines that follow each other.
fn starts_another_address(sample: TableSample, group: &OwnerGroup, next: &CandidateColumn) -> bool {
    let mut same_role = group.iter().filter(|own| own.role == next.role);
    let namesake = same_role.clone().rfind(|own| sample.headings[own.index] == sample.headings[next.index]);
    namesake.is_some_and(|own| own.index + 1 != next.index)
        || same_role
            .any(|own| own.role == Role::Postcode || (own.is_whole_address() && next.is_whole_address()))
}

/// Completes each group that can lead an address, and removes the columns of the best from `groups`.
fn take_best<'a>(sample: TableSample, groups: &mut Vec<OwnerGroup<'a>>) -> Option<PossibleAddress<'a>> {
    let leads = |group: &&OwnerGroup| group.iter().any(|own| own.role.is_street() || own.role.is_place());
    let addresses = groups.iter().filter(leads).map(|group| PossibleAddress::completed(group, groups));
    // Of several that tie, the first.
    let best = addresses.rev().max_by_key(|address| address.merit(sample))?;
    for group in groups.iter_mut() {
        group.retain(|candidate| best.all().all(|taken| taken.index != candidate.index));
    }
    Some(best)
}

#[derive(Clone)]
struct PossibleAddress<'a> {
    own: OwnerGroup<'a>,
    /// From other owners, as the postcode and town are in `Adresse client;CP;Ville`.
    borrowed: OwnerGroup<'a>,
}

impl<'a> PossibleAddress<'a> {
    fn completed(own: &OwnerGroup<'a>, groups: &[OwnerGroup<'a>]) -> Self {
        let mut address = Self { own: own.clone(), borrowed: Vec::new() };
        let lenders = groups.iter().filter(|group| !group.iter().any(|other| other.role.is_street()));
        let mut offered: Vec<_> =
            lenders.flatten().filter(|other| own.iter().all(|own| own.index != other.index)).collect();
        let distance = |other: &CandidateColumn| own.iter().map(|own| own.index.abs_diff(other.index)).min();
        offered.sort_by_key(|other| (!other.heading().owner.is_empty(), distance(other)));
        for other in offered {
            if address.can_borrow(other) {
                address.borrowed.push(*other);
            }
        }
        address
    }

    fn can_borrow(&self, other: &CandidateColumn) -> bool {
        let owner = &other.heading().owner;
        let has_role = self.all().any(|own| own.role == other.role && own.heading().owner != *owner);
        // A billing street does not go with a delivery town.
        let is_at_odds = other.has_usual_owner() && self.own.iter().any(CandidateColumn::has_usual_owner);
        let is_repeat = self.own.iter().any(|own| own.heading().owner == *owner);
        if has_role || is_at_odds || is_repeat || other.heading().is_former() {
            return false;
        }
        let adjoins = |is_anchor: fn(Role) -> bool| {
            self.all().any(|own| is_anchor(own.role) && own.index.abs_diff(other.index) == 1)
        };
        match other.role {
            _ if owner.is_empty() => true,
            Role::Number | Role::Suffix | Role::StreetType => {
                adjoins(|role| (Role::Line..=Role::Street).contains(&role))
            }
            role if role.is_place() && !self.has_own_place() => !self.is_whole(),
            role => role >= Role::PostcodeAndTown && adjoins(Role::is_place),
        }
    }

    /// Adds columns in place of those that have their roles.
    fn settle(&mut self, columns: impl IntoIterator<Item = CandidateColumn<'a>> + Clone) {
        let stays = |own: &CandidateColumn| {
            columns.clone().into_iter().all(|settled| settled.index != own.index && settled.role != own.role)
        };
        let was_own = |settled: &CandidateColumn| self.own.iter().any(|own| own.index == settled.index);
        let (own, borrowed): (OwnerGroup, OwnerGroup) = columns.clone().into_iter().partition(was_own);
        self.own = self.own.iter().copied().filter(stays).chain(own).collect();
        self.borrowed = self.borrowed.iter().copied().filter(stays).chain(borrowed).collect();
    }

    fn all(&self) -> impl Iterator<Item = CandidateColumn<'a>> {
        self.own.iter().chain(&self.borrowed).copied()
    }

    fn streets(&self) -> impl Iterator<Item = CandidateColumn<'a>> {
        self.all().filter(|own| own.role.is_street())
    }

    fn has(&self, role: Role) -> bool {
        self.all().any(|own| own.role == role)
    }

    fn has_own_place(&self) -> bool {
        let unowned = self.borrowed.iter().filter(|other| other.heading().owner.is_empty());
        self.own.iter().chain(unowned).any(|own| own.role.is_place())
    }

    fn is_whole(&self) -> bool {
        self.all().any(|own| own.is_whole_address())
    }

    /// Whether the user has pointed to this address, and not only to a column that any would share.
    fn is_chosen(&self) -> bool {
        self.own.iter().any(|own| own.is_given() && (own.role.is_street() || own.role.is_place()))
    }

    /// `Voie d'accès` is no street, unless it holds addresses or has its own town.
    fn has_credible_street(&self, sample: TableSample) -> bool {
        let is_credible = |street: CandidateColumn| {
            street.heading().has_usual_owner
                || sample.rows.is_empty()
                || street.column.values.any(looks_like_address)
        };
        self.streets().any(|street| self.own.len() > 1 || is_credible(street))
    }

    /// The earlier a member, the more it weighs.
    fn merit(&self, sample: TableSample) -> (bool, bool, bool, i32) {
        let is_filled = |own: &CandidateColumn| sample.rows.is_empty() || !own.column.values.is_empty();
        let total = self.all().filter(is_filled).map(|own| own.score).sum();
        let has_street = self.streets().next().is_some();
        (self.is_chosen() && has_street, self.has_credible_street(sample), has_street, total)
    }

    /// Whether the columns that `best` has left make an address, and not a stray town such as a branch's.
    fn is_another_address(&self, sample: TableSample, best: &Self) -> bool {
        let has_same_owner =
            |own: &CandidateColumn| best.own.iter().any(|other| other.heading().owner == own.heading().owner);
        let has_second_postcode =
            self.own.iter().any(|own| own.role == Role::Postcode && has_same_owner(own));
        let could_be_its_place = self.all().any(|own| own.role.is_place() && !own.heading().is_former())
            && !best.has_own_place()
            && !best.is_whole();
        self.has_credible_street(sample)
            || (self.has(Role::Postcode) && self.has(Role::Town))
            || has_second_postcode
            || could_be_its_place
    }

    /// Whether enough rows have it, and otherwise than they have `best`.
    fn is_used(&self, sample: TableSample, best: &Self) -> bool {
        // Billing and delivery are often the same, and are still two addresses.
        let may_be_copy = !self.own.iter().any(CandidateColumn::has_usual_owner);
        let differs = |row: &&Vec<String>| {
            let [own, other] = [self, best].map(|address| address.words_in(row));
            let is_new = |word: &String| !other.contains(word) && !is_street_type_alone(word);
            if may_be_copy { own.iter().any(is_new) } else { !own.is_empty() }
        };
        let rows = sample.rows.iter().filter(differs).count();
        sample.rows.is_empty() || rows as f64 > LEAST_SHARE * sample.rows.len() as f64
    }

    fn words_in(&self, row: &[String]) -> Vec<String> {
        let cells: Vec<_> = self.all().filter_map(|own| filled(row, own.index)).collect();
        plain_words(&cells.join(" ")).split_whitespace().map(String::from).collect()
    }

    /// Whether the other columns leave nothing for this one to add.
    fn is_redundant(&self, column: &CandidateColumn) -> bool {
        let has_place = self.all().any(|own| own.role.is_place());
        match column.role {
            _ if column.is_given() => false,
            Role::FullAddress => {
                let has_street = self.has(Role::Line) || self.has(Role::Street);
                has_street && (has_place || !column.is_whole_address())
            }
            Role::Number | Role::StreetType => self.streets().next().is_none() || self.has_better(column),
            Role::Suffix => {
                let is_plain = column.heading().weights.of(Role::Suffix) >= PLAIN_SUFFIX
                    || column.column.values.any(|value| value.len() > 1 && is_suffix(value));
                let has_number = self.has(Role::Number) || (is_plain && self.streets().next().is_some());
                !has_number || self.has_better(column)
            }
            Role::PostcodeAndTown => self.has(Role::Postcode) && self.has(Role::Town),
            Role::Department => {
                let has_short_codes = |own: CandidateColumn| {
                    own.role == Role::Citycode && !own.column.values.any(|code| code.len() == 5)
                };
                let tells_namesakes_apart = self.has(Role::Town) && !self.has(Role::Postcode);
                !tells_namesakes_apart && !self.all().any(has_short_codes)
            }
            _ => false,
        }
    }

    /// Whether a redundant column can stand in for the others, in a row that leaves them empty.
    fn may_be_spare(&self, column: &CandidateColumn) -> bool {
        match column.role {
            Role::FullAddress | Role::PostcodeAndTown => true,
            Role::Department => self.has(Role::Town),
            _ => false,
        }
    }

    /// Of two that tie, the first is the better.
    fn has_better(&self, column: &CandidateColumn) -> bool {
        let rank = |own: &CandidateColumn| (own.score, Reverse(own.index));
        self.all().any(|own| own.role == column.role && rank(&own) > rank(column))
    }

    /// Lines go by their numbers. Of several towns or countries, the likeliest comes first.
    fn columns(&self) -> AddressColumns {
        let mut columns: Vec<_> =
            self.all().filter(|column| !self.is_redundant(column) || self.may_be_spare(column)).collect();
        columns.sort_by_key(|column| {
            let rank = if column.role >= Role::PostcodeAndTown { -column.score } else { 0 };
            (rank, column.heading().numbers.last(), column.index)
        });
        let column = |own: CandidateColumn| {
            let mut column = AddressColumn::new(own.index, own.role, own.heading());
            column.is_spare = self.is_redundant(&own);
            column
        };
        AddressColumns::in_postal_order(columns.into_iter().map(column).collect())
    }
}
