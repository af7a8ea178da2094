//! What is kept of a row, so that later rows can be compared with it.

use super::hash::hash;
use crate::country::Country;
use crate::country::france::Citycode;
use crate::country::france::cells::is_form_word;
use crate::country::france::placeholders::is_placeholder_street;
use crate::country::france::places::suffix_parts;
use crate::country::gazetteer::PlaceKind;
use crate::country::label::{BP, CODE_POSTAL, LIEU_DIT};
use crate::geocode::candidate::Candidate;
use crate::geocode::location::Location;
use crate::geocode::official::{Kind, OfficialPlace, house_number};
use crate::geocode::reason::Reason;
use crate::geocode::wanted::Wanted;

/// No postcode serves more.
const MAX_COMMUNES: usize = 48;

/// Texts are in normal form. What the row lacks is empty.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ListedAddress {
    pub number: Option<u32>,
    /// `b` for `bis`.
    pub suffix: Box<str>,
    pub street: Box<str>,
    /// The other street of a corner, or else a lieu-dit.
    pub locality: Box<str>,
    pub post_box: Box<str>,
    pub postcode: Box<str>,
    pub town: Box<str>,
    pub former_town: Box<str>,
    /// Those that it may be in. None if it is abroad, or if its town and its postcode disagree.
    pub communes: Box<[Citycode]>,
    pub arrondissement: Option<Citycode>,
    /// Whether its postcode is one that its commune gives to streets: no cedex code, slip or made-up `13000`.
    pub has_street_postcode: bool,
    pub is_cedex: bool,
    pub cedex_number: Option<u32>,
    /// Whether the gazetteer lacks its town, so that `communes` are only those of its postcode.
    pub has_unknown_town: bool,
    pub is_abroad: bool,
    /// Only abroad.
    pub country: Option<Country>,
    pub in_base: Option<InBase>,
}

/// Where a geocoder put a row that it trusts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct InBase {
    /// With the row's own number, since the numbers that the base lacks all have their street's id.
    pub place: u64,
    pub confidence_in_thousandths: u16,
}

impl ListedAddress {
    pub fn new(wanted: &Wanted, location: Option<&Location>) -> Option<Self> {
        let parse = wanted.parse;
        let field = |label| parse.field(label).map_or("", |field| field.normalized);
        let is_abroad = wanted.refusal() == Some(Reason::Abroad);
        let (line, house) = wanted.main_line().map_or((None, None), |(line, house)| (Some(line), house));
        let has_place = wanted.has_place() || !field(CODE_POSTAL).is_empty();
        let names_a_street = |name: &str| !is_form_word(name) && !is_placeholder_street(name);
        let is_an_address = match line {
            // Anything less could be somebody's name, or a remark.
            Some(line) if house.is_none() => has_place && names_a_street(&line.normal_form),
            Some(line) => names_a_street(&line.normal_form),
            None => has_place && !field(BP).is_empty(),
        };
        if !is_an_address {
            return None;
        }

        let street = line.map_or("", |line| &line.normal_form);
        let other_streets = wanted.lines.iter().map(|line| &*line.normal_form);
        let locality = other_streets.chain([field(LIEU_DIT)]).find(|&name| name != street);
        let number = house.as_ref().map(|house| house.number);
        let suffix = suffix_parts(house.map_or("", |house| house.suffix)).collect::<String>().to_lowercase();
        let has_unknown_town = wanted.town.is_some() && wanted.places_named().next().is_none();
        let communes = if is_abroad { Vec::new() } else { communes(wanted, has_unknown_town) };
        let arrondissement = match communes[..] {
            [city] if !wanted.is_cedex && city.arrondissement(1).is_some() => {
                wanted.arrondissements(city).first().copied()
            }
            _ => None,
        };
        let position =
            location.filter(|location| location.is_trusted()).and_then(|found| found.position.as_ref());
        let in_base =
            position.filter(|position| position.kind != Kind::Municipality).map(|position| InBase {
                place: hash((&position.id, number, &suffix)),
                confidence_in_thousandths: (position.confidence * 1000.0) as u16,
            });
        Some(Self {
            number,
            suffix: suffix.into(),
            street: street.into(),
            locality: locality.unwrap_or_default().into(),
            post_box: field(BP).into(),
            postcode: field(CODE_POSTAL).into(),
            town: wanted.town.unwrap_or_default().into(),
            former_town: former_town(wanted, &communes).unwrap_or_default().into(),
            has_street_postcode: !wanted.is_cedex
                && wanted
                    .places_served()
                    .any(|place| place.city().is_some_and(|city| communes.contains(&city))),
            communes: communes.into(),
            arrondissement,
            is_cedex: wanted.is_cedex,
            cedex_number: wanted.cedex_number(),
            has_unknown_town,
            is_abroad,
            country: parse.country().filter(|_| is_abroad),
            in_base,
        })
    }

    /// As a base would have it, were it in `commune`.
    pub fn candidate<'a>(&'a self, commune: Option<&'a Citycode>) -> Candidate<'a> {
        // A hamlet or a typo does not say which of its postcode's communes it is in.
        let commune = commune.filter(|_| !self.has_unknown_town || self.communes.len() == 1);
        let official = OfficialPlace {
            kind: if self.number.is_some() { Kind::HouseNumber } else { Kind::Street },
            street: &self.street,
            postcode: if self.is_cedex { "" } else { &self.postcode },
            town: &self.town,
            citycode: self.arrondissement.as_ref().or(commune).map_or("", Citycode::as_str),
            former_town: &self.former_town,
            ..OfficialPlace::default()
        };
        Candidate {
            official,
            number: self.number,
            suffix: &self.suffix,
            street_normal_form: &self.street,
            hamlet: &self.locality,
            ..Candidate::default()
        }
    }

    pub fn has_place(&self) -> bool {
        !(self.communes.is_empty() && self.town.is_empty() && self.postcode.is_empty())
    }

    /// As in `12b`.
    pub fn house(&self) -> String {
        self.number.map(|number| house_number(number, &self.suffix)).unwrap_or_default()
    }

    pub fn label(&self) -> String {
        words([&self.house(), &self.street, &self.post_box, &self.postcode, &self.town])
    }
}

/// Those that are not empty, with spaces between them.
pub fn words<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn communes(wanted: &Wanted, has_unknown_town: bool) -> Vec<Citycode> {
    let mut communes = wanted.communes();
    if communes.is_empty() && (has_unknown_town || wanted.is_cedex) {
        communes.extend(wanted.places_served().filter_map(|place| place.city()));
        communes.sort_unstable();
        communes.dedup();
    }
    communes.truncate(MAX_COMMUNES);
    communes
}

/// Merged communes often keep two streets of one name.
fn former_town<'a>(wanted: &'a Wanted, communes: &[Citycode]) -> Option<&'a str> {
    let localities = wanted.separate_localities();
    localities.map(|locality| &*locality.name).chain(wanted.town).find(|name| {
        let places = wanted.gazetteer.named_plainly(name);
        let own = places.filter(|place| place.city().is_some_and(|city| communes.contains(&city)));
        own.map(|place| place.kind).min() == Some(PlaceKind::Former)
    })
}
