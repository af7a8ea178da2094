//! Lays out one town's streets and houses as a block of the file.

use std::collections::HashSet;
use std::io;

use indexmap::{IndexMap, IndexSet};

use super::format::{HouseRecord, Point, SEPARATOR, StreetFields, StreetRecord, to_u32};
use super::keys::{street_key, street_signature};
use super::rows::{HouseRow, TownRows, Variants};
use super::storage::AlignedBytes;
use crate::country::france::normalize;
use crate::country::label::NOM_VOIE;

#[derive(Default)]
pub struct TownBlock {
    signatures: Vec<u64>,
    keys: Vec<u32>,
    pub streets: Vec<StreetRecord>,
    pub houses: Vec<HouseRecord>,
    text: String,
    pub centre: Point,
    /// Rows left out because their street already had that number and suffix.
    pub repeats: u64,
}

struct PendingStreet<'a> {
    fields: StreetFields<'a>,
    normal_form: String,
    key: u32,
    centre: Point,
    houses: &'a [HouseRow],
}

impl TownBlock {
    pub fn new(town: &mut TownRows, variants: &Variants) -> io::Result<Self> {
        town.adopt_strays();
        let repeats = town.streets.values_mut().map(|rows| rows.sort() as u64).sum();
        let centre = centre(town.streets.values().flat_map(|rows| &rows.houses).map(|row| row.position));
        let mut block = Self { repeats, centre, ..Self::default() };
        let mut streets: Vec<_> =
            town.streets.iter().map(|(text, rows)| PendingStreet::from_rows(text, &rows.houses)).collect();
        streets.extend(hamlets(&streets));
        // The parts of one street end up side by side, the largest first.
        streets.sort_by_key(|street| {
            (street.key, street.fields.id, street.fields.name, std::cmp::Reverse(street.houses.len()))
        });
        for street in &streets {
            block.push(street, variants)?;
        }
        Ok(block)
    }

    pub fn bytes(&self) -> AlignedBytes {
        AlignedBytes::concatenated(&[
            bytemuck::cast_slice(&self.signatures),
            bytemuck::cast_slice(&self.keys),
            bytemuck::cast_slice(&self.streets),
            bytemuck::cast_slice(&self.houses),
            self.text.as_bytes(),
        ])
    }

    fn push(&mut self, street: &PendingStreet, variants: &Variants) -> io::Result<()> {
        self.signatures.push(street_signature(&street.normal_form));
        self.keys.push(street.key);
        self.streets.push(StreetRecord {
            text_start: to_u32(self.text.len())?,
            first_house: to_u32(self.houses.len())?,
            centre: street.centre,
        });
        self.text.push_str(&street.normal_form);
        self.text.push(SEPARATOR);
        street.fields.write(&mut self.text);
        let mut used = IndexSet::new();
        for house in street.houses {
            let variant = if house.variant == 0 { 0 } else { used.insert_full(house.variant).0 + 1 };
            if variant > HouseRecord::MAX_VARIANT {
                let limit = HouseRecord::MAX_VARIANT;
                let message =
                    format!("street {} has over {limit} suffixes or irregular ids", street.fields.id);
                return Err(io::Error::other(message));
            }
            self.houses.push(HouseRecord::new(house.number, variant, house.position));
        }
        for variant in used {
            self.text.push(SEPARATOR);
            self.text.push_str(&variants.0[variant as usize]);
        }
        Ok(())
    }
}

impl<'a> PendingStreet<'a> {
    fn new(fields: StreetFields<'a>, centre: Point, houses: &'a [HouseRow]) -> Self {
        let normal_form = normalize(NOM_VOIE, fields.name);
        Self { fields, key: street_key(&normal_form), normal_form, centre, houses }
    }

    /// `rows` are sorted by number.
    fn from_rows(text: &'a str, rows: &'a [HouseRow]) -> Self {
        let (fields, _) = StreetFields::read(text);
        match rows.split_last() {
            Some((last, houses)) if last.number == HouseRow::WHOLE_STREET => {
                Self::new(fields, last.position, houses)
            }
            _ => Self::new(fields, centre(rows.iter().map(|row| row.position)), rows),
        }
    }
}

/// A place for each lieu-dit that houses are said to be in, and that is not a street of its own. The BAN gives it no
/// id, so it takes that of its largest street.
fn hamlets<'a>(streets: &[PendingStreet<'a>]) -> Vec<PendingStreet<'a>> {
    let mut by_hamlet = IndexMap::<_, Vec<&PendingStreet>>::new();
    for street in streets.iter().filter(|street| !street.fields.hamlet.is_empty()) {
        let hamlet = (normalize(NOM_VOIE, street.fields.hamlet), street.fields.former_citycode);
        by_hamlet.entry(hamlet).or_default().push(street);
    }
    if by_hamlet.is_empty() {
        return Vec::new();
    }
    let taken: HashSet<_> =
        streets.iter().map(|street| (street.normal_form.as_str(), street.fields.former_citycode)).collect();
    by_hamlet
        .iter()
        .filter(|((name, former_citycode), _)| !name.is_empty() && !taken.contains(&(name, former_citycode)))
        .filter_map(|(_, streets)| {
            let largest = streets.iter().max_by_key(|street| street.houses.len())?.fields;
            let fields = StreetFields { name: largest.hamlet, hamlet: "", ..largest };
            Some(PendingStreet::new(fields, centre(streets.iter().map(|street| street.centre)), &[]))
        })
        .collect()
}

/// The point nearest to the median of them all. Unlike their mean, it is on the street, and no stray point moves it.
pub fn centre(points: impl Iterator<Item = Point> + Clone) -> Point {
    let median = |coordinate: fn(Point) -> i32| {
        let mut values: Vec<_> = points.clone().map(coordinate).collect();
        let middle = values.len() / 2;
        if values.is_empty() { 0 } else { *values.select_nth_unstable(middle).1 }
    };
    let lon = median(|point| point.lon);
    let lat = median(|point| point.lat);
    let distance = |point: &Point| u64::from(point.lon.abs_diff(lon)) + u64::from(point.lat.abs_diff(lat));
    points.min_by_key(distance).unwrap_or_default()
}
