//! Walks down the R-tree, nearest box first, and skips the boxes that cannot beat the places found so far.

use geo_index::rtree::{Node, RTreeIndex, RTreeRef};

use super::runs::{HouseRun, bounds_of, is_sound_tree};
use crate::geocode::index::error::IndexError;
use crate::geocode::index::feature::Feature;
use crate::geocode::index::format::{Bounds, Point, Section};
use crate::geocode::index::geometry::{Coordinates, DistanceOrigin, MAX_RADIUS};
use crate::geocode::index::lookup::{AllowedTowns, DEFAULT_MAX_STEPS, Filters, Found, MAX_LIMIT, StepBudget};
use crate::geocode::index::reader::Directory;
use crate::geocode::official::Kind;

/// For measuring the boxes under a node.
const NODE_STEPS: usize = 20;
/// For measuring a house exactly, and ranking it.
const HOUSE_STEPS: usize = 6;

/// How [`Geocoder::reverse`](crate::geocode::Geocoder::reverse) searches.
#[derive(Debug, Clone)]
pub struct ReverseOptions {
    /// 1 by default, and [`MAX_LIMIT`] at most.
    pub limit: usize,
    /// How far to look, in metres. [`MAX_RADIUS`] by default, and at most.
    pub radius: f64,
    /// With no `kinds`, only addresses are found. A street or a town is as near as its nearest address. Of several
    /// kinds that apply to a point, the most precise is given.
    pub filters: Filters,
    pub max_steps: usize,
}

impl Default for ReverseOptions {
    fn default() -> Self {
        Self { limit: 1, radius: MAX_RADIUS, filters: Filters::default(), max_steps: DEFAULT_MAX_STEPS }
    }
}

/// A town, one of its streets, or one of that street's houses, by their numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PlaceNumbers {
    town: u32,
    street: Option<usize>,
    house: Option<usize>,
}

#[derive(Clone, Copy)]
struct NearPlace {
    distance: f64,
    target: PlaceNumbers,
    /// The part of the street that the nearest point is in.
    part: usize,
}

struct Walk<'w, 'a> {
    directory: &'w Directory<'a>,
    runs: &'a [HouseRun],
    origin: DistanceOrigin,
    filters: &'w Filters,
    towns: AllowedTowns,
    /// The box that holds those towns, if the filters name any.
    area: Option<Bounds>,
    limit: usize,
    /// Nearest first.
    neighbours: Vec<NearPlace>,
    /// A place that is farther cannot be among the results.
    reach: f64,
    budget: StepBudget,
}

pub fn nearest<'a>(
    directory: &Directory<'a>,
    point: Coordinates,
    options: &ReverseOptions,
) -> Result<Found<'a>, IndexError> {
    let file = directory.file;
    let tree_bytes: &[u8] = file.section(Section::Tree)?;
    let runs = file.section::<HouseRun>(Section::Runs)?;
    if runs.is_empty() {
        return Ok(StepBudget::new(0).found(Vec::new()));
    }
    if !file.has_sound_tree.get_or_init(|| is_sound_tree(tree_bytes, runs.len())) {
        return Err(file.damaged());
    }
    let tree = RTreeRef::<i32>::try_new(&tree_bytes).map_err(|_| file.damaged())?;
    let mut budget = StepBudget::new(options.max_steps);
    let limit = options.limit.min(MAX_LIMIT);
    let towns = options.filters.allowed_towns(directory, &mut budget);
    let town_bounds: &[Bounds] = file.section(Section::TownBounds)?;
    let area = towns
        .0
        .iter()
        .flatten()
        .filter_map(|&town| town_bounds.get(town as usize).copied())
        .reduce(Bounds::union);
    let has_no_town = towns.0.is_some() && area.is_none();
    if limit == 0 || has_no_town || !budget.spend(limit * StepBudget::READ_STEPS) {
        return Ok(budget.found(Vec::new()));
    }
    let mut walk = Walk {
        directory,
        runs,
        origin: DistanceOrigin::new(point),
        filters: &options.filters,
        towns,
        area,
        limit,
        neighbours: Vec::with_capacity(limit + 1),
        reach: options.radius.min(MAX_RADIUS),
        budget,
    };
    walk.visit(&tree.root())?;
    let features =
        walk.neighbours.iter().map(|neighbour| walk.feature(neighbour)).collect::<Result<_, _>>()?;
    Ok(walk.budget.found(features))
}

impl<'a> Walk<'_, 'a> {
    fn visit(&mut self, node: &Node<i32, RTreeRef<i32>>) -> Result<(), IndexError> {
        let Some(children) = node.children() else {
            let run = self.runs.get(node.insertion_index_unchecked() as usize);
            return self.scan(*run.ok_or_else(|| self.directory.file.damaged())?);
        };
        if !self.budget.spend(NODE_STEPS) {
            return Ok(());
        }
        let mut near = Vec::with_capacity(children.size_hint().0);
        for child in children {
            let bounds = bounds_of(&child);
            let square = self.origin.least_square(bounds);
            if self.is_in_reach(square) && self.area.is_none_or(|area| area.meets(bounds)) {
                near.push((square, child));
            }
        }
        // Only the first few are visited, so picking each beats sorting them all.
        while let Some(next) = (0..near.len()).min_by(|&a, &b| near[a].0.total_cmp(&near[b].0)) {
            let (_, child) = near.swap_remove(next);
            self.visit(&child)?;
            near.retain(|&(square, _)| self.is_in_reach(square));
        }
        Ok(())
    }

    #[inline]
    fn is_in_reach(&self, square: f64) -> bool {
        square <= self.reach * self.reach
    }

    /// What a run's points count as, if the filters want them.
    fn kind_of(&self, run: HouseRun) -> Option<Kind> {
        let wanted =
            if self.filters.kinds.is_empty() { &[Kind::HouseNumber] } else { &self.filters.kinds[..] };
        let kinds: &[Kind] = match run.first_house {
            HouseRun::LOCALITY => &[Kind::Locality, Kind::Municipality],
            _ => &[Kind::HouseNumber, Kind::Street, Kind::Municipality],
        };
        kinds.iter().copied().find(|kind| wanted.contains(kind))
    }

    fn scan(&mut self, run: HouseRun) -> Result<(), IndexError> {
        if !self.budget.spend(2 + self.filters.kinds.len()) || !self.towns.contains(run.town) {
            return Ok(());
        }
        let Some(kind) = self.kind_of(run) else { return Ok(()) };
        if !self.budget.spend(self.filters.street_steps()) {
            return Ok(());
        }
        let streets = self.directory.streets(run.town)?;
        let part = run.street as usize;
        if part >= streets.count() {
            return Err(self.directory.file.damaged());
        }
        if !self.filters.postcodes.is_empty()
            && !self.filters.allows_postcode(streets.get(part).fields.postcode)
        {
            return Ok(());
        }
        let street = match kind {
            Kind::Municipality | Kind::Point => None,
            Kind::Street => Some(streets.whole(part).start),
            Kind::HouseNumber | Kind::Locality => Some(part),
        };
        let target = PlaceNumbers { town: run.town, street, house: None };
        if run.first_house == HouseRun::LOCALITY {
            self.consider(streets.get(part).centre, target, part);
        }
        let first = run.first_house as usize;
        let houses =
            streets.houses(part).get(first..).unwrap_or_default().iter().take(HouseRun::HOUSES).zip(first..);
        // Starting with the nearest spares most of the others an exact measure.
        let nearest =
            houses.clone().min_by_key(|(house, _)| self.origin.least_square(house.position.into()).to_bits());
        let others = houses.filter(|&(_, index)| nearest.is_some_and(|(_, nearest)| nearest != index));
        for (house, index) in nearest.into_iter().chain(others) {
            let target = PlaceNumbers { house: (kind == Kind::HouseNumber).then_some(index), ..target };
            self.consider(house.position, target, part);
        }
        Ok(())
    }

    #[inline]
    fn consider(&mut self, point: Point, target: PlaceNumbers, part: usize) {
        let is_near = self.is_in_reach(self.origin.least_square(point.into()));
        if is_near && self.budget.spend(HOUSE_STEPS + self.neighbours.len() / 8) {
            self.rank(NearPlace { distance: self.origin.distance(point), target, part });
        }
    }

    fn rank(&mut self, new: NearPlace) {
        if new.distance > self.reach {
            return;
        }
        if let Some(index) = self.neighbours.iter().position(|old| old.target == new.target) {
            if self.neighbours[index].distance <= new.distance {
                return;
            }
            self.neighbours.remove(index);
        }
        let index =
            self.neighbours.partition_point(|old| (old.distance, old.target) < (new.distance, new.target));
        self.neighbours.insert(index, new);
        self.neighbours.truncate(self.limit);
        if let Some(last) = self.neighbours.get(self.limit - 1) {
            self.reach = last.distance;
        }
    }

    fn feature(&self, &NearPlace { distance, target, part }: &NearPlace) -> Result<Feature<'a>, IndexError> {
        let street = self.directory.streets(target.town)?.get(part);
        let mut feature = if target.street.is_some() {
            let house = target.house.and_then(|index| street.house(index));
            Feature::of_street(self.directory, target.town, (part, street), house)
        } else {
            Feature::of_town(self.directory, target.town, |postcode| postcode == street.fields.postcode)
        };
        feature.distance = Some(distance);
        feature.score = 1.0 - distance / MAX_RADIUS;
        Ok(feature)
    }
}
