//! A place of the index, with all that addok's interface says of one.

use std::fmt;
use std::ops::Deref;

use uuid::Uuid;

use super::error::IndexError;
use super::format::{BanIdRecord, Point, Section};
use super::keys::{ban_id_key, street_key};
use super::positions::degrees;
use super::projection::legal_coordinates;
use super::reader::{Directory, IndexFile, IndexedHouse, StreetPart, Streets};
use crate::country::france::official_names::department;
use crate::country::france::{Citycode, normalize};
use crate::country::label::NOM_VOIE;
use crate::geocode::location::Position;
use crate::geocode::official::{Kind, OfficialPlace, house_number};

/// An address, a street, a lieu-dit or a town. It has the fields of an [`OfficialPlace`] too.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Feature<'a> {
    official: OfficialPlace<'a>,
    /// From 0 to 1. It ranks the results of one look-up, and does not say that one is right.
    pub score: f64,
    /// In metres from the look-up's point, if it had one.
    pub distance: Option<f64>,
    file: &'a IndexFile,
    pub(super) town_number: u32,
    /// The part of a street that it is in, and that part's number in its town.
    part: Option<(usize, StreetPart<'a>)>,
    house: Option<IndexedHouse<'a>>,
}

impl<'a> Deref for Feature<'a> {
    type Target = OfficialPlace<'a>;

    fn deref(&self) -> &Self::Target {
        &self.official
    }
}

impl<'a> Feature<'a> {
    /// Its postcode is the most used of those that `is_wanted` takes.
    pub(super) fn of_town(directory: &Directory<'a>, number: u32, is_wanted: impl Fn(&str) -> bool) -> Self {
        let town = directory.town(number);
        let postcode = town.postcodes().find(|code| is_wanted(code)).or_else(|| town.postcodes().next());
        Self {
            official: OfficialPlace {
                postcode: postcode.unwrap_or_default(),
                ..OfficialPlace::of_town(&town)
            },
            score: 0.0,
            distance: None,
            file: directory.file,
            town_number: number,
            part: None,
            house: None,
        }
    }

    /// `house` if there is one, and else the street or the lieu-dit.
    pub(super) fn of_street(
        directory: &Directory<'a>,
        town: u32,
        (number, part): (usize, StreetPart<'a>),
        house: Option<IndexedHouse<'a>>,
    ) -> Self {
        let position = house.map_or(part.centre, |house| house.position);
        let kind = match house {
            Some(_) => Kind::HouseNumber,
            None if part.houses.is_empty() => Kind::Locality,
            None => Kind::Street,
        };
        let town = Self::of_town(directory, town, |_| true);
        let official = town.official.in_part(&part).at(kind, degrees(position));
        Self { official, part: Some((number, part)), house, ..town }
    }

    /// The one that has `position`'s id, at `position`'s coordinates and with its score.
    pub(super) fn at(directory: &Directory<'a>, position: &Position) -> Result<Option<Self>, IndexError> {
        let Some(town) = directory.with_citycode(&position.citycode) else { return Ok(None) };
        let feature = if position.kind == Kind::Municipality {
            Some(Self::of_town(directory, town, |postcode| postcode == position.postcode))
        } else {
            Self::in_streets(directory, town, &directory.streets(town)?, position)
        };
        Ok(feature.map(|feature| Self {
            score: position.score,
            official: feature.official.at(feature.kind, [position.lat, position.lon]),
            ..feature
        }))
    }

    fn in_streets(
        directory: &Directory<'a>,
        town: u32,
        streets: &Streets<'a>,
        position: &Position,
    ) -> Option<Self> {
        let with_id = |number: usize| {
            let part = streets.get(number);
            let house = if position.kind == Kind::HouseNumber {
                let mut houses = (0..part.houses.len()).filter(|&index| {
                    position.number.starts_with(itoa::Buffer::new().format(part.houses[index].number()))
                });
                Some(houses.find_map(|index| {
                    part.house(index).filter(|house| part.house_id(house) == position.id)
                })?)
            } else {
                None
            };
            let feature = Self::of_street(directory, town, (number, part), house);
            (feature.street == position.street && feature.id() == position.id).then_some(feature)
        };
        let parts = streets.with_key(street_key(&normalize(NOM_VOIE, &position.street))).filter_map(with_id);
        parts.min_by_key(|feature| feature.postcode != position.postcode)
    }

    pub(super) fn with_score(self, score: f64) -> Self {
        Self { score, ..self }
    }

    /// The street of an address, and any other place as it is.
    pub(super) fn without_house(self, directory: &Directory<'a>) -> Self {
        match self.part.filter(|_| self.house.is_some()) {
            Some(part) => Self::of_street(directory, self.town_number, part, None).with_score(self.score),
            None => self,
        }
    }

    pub(super) fn point(&self) -> Point {
        Point::from_degrees(self.lon, self.lat).unwrap_or_default()
    }

    /// Whether a person could not tell the two apart.
    pub(super) fn reads_the_same(&self, other: &Self) -> bool {
        let text = |it: &Self| {
            (it.street, it.postcode, it.former_town, it.house.map(|house| (house.number, house.suffix)))
        };
        self.town_number == other.town_number && text(self) == text(other)
    }

    /// The same as a [`Position`]'s.
    pub fn id(&self) -> String {
        match (self.part, self.house) {
            (Some((_, part)), Some(house)) => part.house_id(&house),
            (Some((_, part)), None) => part.fields.id.to_owned(),
            (None, _) => self.citycode.to_owned(),
        }
    }

    /// The house number with its suffix, as in `12bis`.
    pub fn number(&self) -> String {
        self.house.map(|house| house_number(house.number, house.suffix)).unwrap_or_default()
    }

    /// `12bis Rue Lecourbe`, `Rue Lecourbe` or `Paris 15e Arrondissement`.
    pub fn name(&self) -> String {
        self.name_with(self.number())
    }

    /// Its name, then its postcode and town unless it is a town.
    pub fn label(&self) -> String {
        self.label_with(self.number())
    }

    /// Its department's code and name, and its region: `95, Val-d'Oise, Île-de-France`.
    pub fn context(&self) -> String {
        let Some(citycode) = Citycode::new(self.citycode) else { return String::new() };
        let code = citycode.department();
        let names = department(code).into_iter().flat_map(|department| [department.name, department.region]);
        [code].into_iter().chain(names).filter(|name| !name.is_empty()).collect::<Vec<_>>().join(", ")
    }

    /// `x` and `y` in metres, in the legal projection of its territory: Lambert-93 in Europe, and UTM overseas.
    /// `None` in the Pacific and the southern lands.
    pub fn projected(&self) -> Option<(f64, f64)> {
        legal_coordinates(Citycode::new(self.citycode)?.department(), self.lon, self.lat)
    }

    /// The number of addresses in its commune or arrondissement. The base has no populations, and this is the nearest
    /// measure of a town's size that it has.
    pub fn town_addresses(&self) -> Result<u32, IndexError> {
        let directory = self.file.directory()?;
        Ok(Citycode::new(self.citycode).map_or(0, |code| directory.addresses(code)))
    }

    /// From 0 to 1: more in a large town, and for a street with many numbers.
    pub fn importance(&self) -> Result<f64, IndexError> {
        let directory = self.file.directory()?;
        let Some((number, _)) = self.part else { return Ok(importance(self.town_addresses()?, 0)) };
        let streets = directory.streets(self.town_number)?;
        let numbers = streets.whole(number).map(|part| streets.houses(part).len()).sum();
        Ok(importance(
            Citycode::new(self.citycode).map_or(0, |code| directory.addresses(code.city())),
            numbers,
        ))
    }

    /// The lasting id that the BAN calls `banId`, if the index was built from files that have them.
    pub fn ban_id(&self) -> Result<Option<String>, IndexError> {
        if !self.file.has_sections() {
            return Ok(None);
        }
        let records: &[BanIdRecord] = self.file.section(Section::BanIds)?;
        let found = records.binary_search_by_key(&ban_id_key(&self.id()), |record| record.key);
        Ok(found.ok().map(|index| Uuid::from_bytes(records[index].uuid).to_string()))
    }
}

/// addok's formula. It takes a third of the population, for which the town's addresses stand in.
pub fn importance(town_addresses: u32, street_numbers: usize) -> f64 {
    ((f64::from(town_addresses).ln_1p() + (street_numbers as f64).ln_1p()) / 20.0).min(1.0)
}

impl fmt::Debug for Feature<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Feature")
            .field("id", &self.id())
            .field("label", &self.label())
            .field("score", &self.score)
            .field("distance", &self.distance)
            .finish_non_exhaustive()
    }
}
