//! Finds the candidates for an address: the town, then the street among that town's own, then the number.

use std::cell::OnceCell;

use super::candidates;
use super::error::IndexError;
use super::keys::street_key;
use super::positions;
use super::reader::{Directory, IndexedHouse, StreetPart};
use super::similar::similar_streets;
use super::towns::{likely_towns, other_towns};
use crate::country::france::Citycode;
use crate::country::france::places::same_suffix;
use crate::geocode::candidate::Candidate;
use crate::geocode::compare::{Comparison, NumberLevel, PlaceAgreement};
use crate::geocode::judge::Ranking;
use crate::geocode::wanted::{StreetLine, Wanted};
use crate::house::House;

pub struct IndexSearch<'a> {
    directory: &'a Directory<'a>,
    wanted: &'a Wanted<'a>,
    likely_towns: Vec<u32>,
    /// Most addresses never need them.
    other_towns: OnceCell<Vec<u32>>,
}

impl<'a> IndexSearch<'a> {
    pub fn new(directory: &'a Directory<'a>, wanted: &'a Wanted<'a>) -> Self {
        Self {
            directory,
            wanted,
            likely_towns: likely_towns(directory, wanted),
            other_towns: OnceCell::new(),
        }
    }

    fn other_towns(&self) -> &[u32] {
        self.other_towns.get_or_init(|| other_towns(self.directory, self.wanted, &self.likely_towns))
    }

    /// One for each of the text's street lines.
    pub fn rankings(&self) -> Result<Vec<Ranking<'a>>, IndexError> {
        self.wanted.lines.iter().map(|line| Ok(Ranking::new(self.streets(line)?))).collect()
    }

    /// Looks further only for as long as something better could turn up.
    fn streets(&self, line: &'a StreetLine<'a>) -> Result<Vec<Comparison<'a>>, IndexError> {
        let mut keys = vec![street_key(&line.normal_form)];
        keys.extend(line.longer_forms().iter().chain(&line.earlier_form()).map(|form| street_key(form)));
        keys.dedup();
        let mut found = Vec::new();
        self.add_streets(line, &keys, &self.likely_towns, &mut found)?;
        let is_exact = |found: &Comparison| {
            found.has_exact_street() && found.veto().is_none() && !found.place.is_elsewhere()
        };
        if found.iter().any(|found| is_exact(found) && !found.number.is_missing()) {
            return Ok(found);
        }
        self.add_streets(line, &keys, self.other_towns(), &mut found)?;
        if !found.iter().any(|found| is_exact(found) && found.number != NumberLevel::Beyond) {
            let mut similar = similar_streets(self.directory, line, &self.likely_towns, self.other_towns())?;
            similar.extend(line.shorter_forms().map(street_key));
            similar.sort_unstable();
            similar.dedup();
            similar.retain(|key| !keys.contains(key));
            self.add_streets(line, &similar, &self.likely_towns, &mut found)?;
            self.add_streets(line, &similar, self.other_towns(), &mut found)?;
        }
        Ok(found)
    }

    fn add_streets(
        &self,
        line: &'a StreetLine<'a>,
        keys: &[u32],
        towns: &[u32],
        found: &mut Vec<Comparison<'a>>,
    ) -> Result<(), IndexError> {
        for &town in towns {
            let streets = self.directory.streets(town)?;
            for &key in keys {
                let parts: Vec<_> = streets.with_key(key).map(|number| streets.get(number)).collect();
                for parts in
                    parts.chunk_by(|a, b| (a.fields.id, a.fields.name) == (b.fields.id, b.fields.name))
                {
                    let street = candidates::street(&self.directory.town(town), parts);
                    let at_house = |street, house: Option<&House>| self.in_street(street, parts, house);
                    found.push(Comparison::of_street(self.wanted, line, street, at_house));
                }
            }
        }
        Ok(())
    }

    /// The house if the street has it, and else the street, as near as can be to where the house would be.
    fn in_street(
        &self,
        street: Candidate<'a>,
        parts: &[StreetPart<'a>],
        asked: Option<&House>,
    ) -> Candidate<'a> {
        if let Some((part, house)) = asked.and_then(|asked| find_house(parts, asked)) {
            return candidates::at_house(street, part, &house);
        }
        let estimate = asked
            .and_then(|asked| positions::interpolate(parts, asked.number))
            .unwrap_or_else(|| positions::middle_of(parts, self.likeliest_part(&street, parts)));
        candidates::at_estimate(street, parts, estimate)
    }

    /// The one in the hamlet or with the postcode that the text names, or else the largest.
    fn likeliest_part(&self, street: &Candidate<'a>, parts: &[StreetPart<'a>]) -> usize {
        let rank = |&part: &usize| {
            let place = PlaceAgreement::new(
                self.wanted,
                &candidates::in_part(street.clone(), &parts[part]),
                self.wanted.separate_localities(),
            );
            (!place.is_possible(), place.rank())
        };
        if parts.len() == 1 { 0 } else { (0..parts.len()).min_by_key(rank).unwrap_or_default() }
    }

    /// Those of each commune, and of the arrondissements that the text points to.
    pub fn centres(&self) -> Result<Vec<Comparison<'a>>, IndexError> {
        let mut centres = Vec::new();
        for &number in self.likely_towns.iter().chain(self.other_towns()) {
            let Some(code) = Citycode::new(self.directory.citycode(number)) else { continue };
            if code == code.city() || self.wanted.arrondissements(code.city()).contains(&code) {
                let centre = candidates::centre(self.directory, number, self.wanted.postcode)?;
                centres.push(Comparison::of_centre(self.wanted, centre));
            }
        }
        centres.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
        Ok(centres)
    }
}

/// The house with that very suffix, or else with its short or long form, its first word, or none.
fn find_house<'p, 'a>(
    parts: &'p [StreetPart<'a>],
    asked: &House,
) -> Option<(&'p StreetPart<'a>, IndexedHouse<'a>)> {
    let houses =
        parts.iter().flat_map(|part| part.houses_numbered(asked.number).map(move |house| (part, house)));
    let rank = |house: &IndexedHouse| {
        let matches = [
            house.suffix.eq_ignore_ascii_case(asked.suffix),
            same_suffix(house.suffix, asked.suffix),
            asked.is_door_of(house.suffix),
            house.suffix.is_empty(),
        ];
        matches.iter().position(|&is_match| is_match)
    };
    houses
        .filter_map(|(part, house)| Some((rank(&house)?, part, house)))
        .min_by_key(|&(rank, ..)| rank)
        .map(|(_, part, house)| (part, house))
}
