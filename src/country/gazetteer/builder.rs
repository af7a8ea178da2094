//! Writes a gazetteer's file from lists of places.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError};

use super::format::{BUCKET_BITS, NameEntry, NameHash, PostcodeLink, TENSORS, short_name};
use super::misspellings::misspellings;
use super::{Place, PlaceKind};
use crate::country::Country;
use crate::country::france::Citycode;
use crate::tagging::plain_words;

/// Postcodes have five digits at most.
const POSTCODE_NUMBERS: usize = 100_000;
// From these populations, a place is a town and a city.
const TOWN_POPULATION: u32 = 2000;
const CITY_POPULATION: u32 = 20_000;
/// One slip turns a shorter name into some other word too often.
const SHORTEST_MISSPELT_NAME: usize = 5;

#[derive(Default)]
pub struct GazetteerBuilder {
    /// By the key of their hash, which is the file's order.
    names: BTreeMap<(usize, u32), ListedName>,
}

#[derive(Default)]
struct ListedName {
    flags: u32,
    places: BTreeMap<(Country, Option<Citycode>), Listed>,
}

struct Listed {
    kind: PlaceKind,
    population: u32,
    postcodes: BTreeSet<(usize, PostcodeLink)>,
}

impl GazetteerBuilder {
    /// Says that `place` goes by `name`. `postcodes` gives each code that serves it, and whether that is a cedex code.
    pub fn add<'a>(
        &mut self,
        name: &str,
        place: Place,
        population: u32,
        postcodes: impl IntoIterator<Item = (&'a str, bool)>,
    ) {
        let plain = plain_words(name);
        let Some(listed) = self.add_name(&plain) else { return };
        let listed = listed.places.entry((place.country, place.citycode));
        let listed = listed.or_insert(Listed { kind: place.kind, population, postcodes: BTreeSet::new() });
        listed.kind = listed.kind.min(place.kind);
        listed.population = listed.population.max(population);
        let short = NameHash::of(short_name(&plain));
        listed.postcodes.extend(postcodes.into_iter().filter_map(|(code, is_cedex)| {
            let number = code.parse().ok().filter(|&number| number < POSTCODE_NUMBERS)?;
            Some((number, PostcodeLink::new(short, place.country, is_cedex)))
        }));
    }

    pub fn add_first_name(&mut self, name: &str) {
        self.name(NameHash::of(&plain_words(name))).flags |= NameEntry::FIRST_NAME;
    }

    /// If the French commune `name` is a city, adds its misspellings, but for those that are some other name, or
    /// whose slip gives a real word. Call it once the other names are added.
    pub fn add_misspellings(&mut self, name: &str, population: u32, is_word: impl Fn(&str) -> bool) {
        let plain = plain_words(name);
        if population < CITY_POPULATION || plain.len() < SHORTEST_MISSPELT_NAME {
            return;
        }
        for misspelt in misspellings(&plain) {
            let is_name = self.names.contains_key(&NameHash::of(&misspelt).key());
            let mut pairs = misspelt.split(' ').zip(plain.split(' '));
            let makes_a_word = pairs.any(|(typed, meant)| typed != meant && is_word(typed));
            if !is_name
                && !makes_a_word
                && let Some(listed) = self.add_name(&misspelt)
            {
                listed.flags |= NameEntry::MISSPELT_CITY;
            }
        }
    }

    /// `None` if it has no word.
    fn add_name(&mut self, plain_name: &str) -> Option<&mut ListedName> {
        let mut words = plain_name.split_ascii_whitespace();
        let mut hash = NameHash::EMPTY.then(words.next()?);
        for word in words {
            self.name(hash).flags |= NameEntry::CONTINUES;
            hash = hash.then(word);
        }
        Some(self.name(hash))
    }

    fn name(&mut self, hash: NameHash) -> &mut ListedName {
        self.names.entry(hash.key()).or_default()
    }

    /// The bytes of `gazetteer.safetensors`. The same lists give the same bytes.
    pub fn finish(self) -> Result<Vec<u8>, SafeTensorError> {
        let mut buckets = vec![Vec::new(); 1 << BUCKET_BITS];
        let mut postcodes = vec![Vec::new(); POSTCODE_NUMBERS];
        let mut entries = 0;
        for ((bucket, fingerprint), ListedName { mut flags, places }) in self.names {
            let mut places: Vec<_> = places.into_iter().collect();
            places.sort_by_key(|((country, _), listed)| {
                (*country != Country::FRANCE, listed.kind, Reverse(listed.population))
            });
            if places.is_empty() {
                buckets[bucket].push([fingerprint, flags]);
                entries += 1;
            }
            for ((country, citycode), Listed { kind, population, postcodes: links }) in places {
                let size =
                    [TOWN_POPULATION, CITY_POPULATION].iter().filter(|&&least| population >= least).count();
                let NameEntry(entry) = NameEntry::new(Place { country, citycode, kind }, size as u32);
                buckets[bucket].push([fingerprint, entry | std::mem::take(&mut flags)]);
                links
                    .into_iter()
                    .for_each(|(postcode, PostcodeLink(link))| postcodes[postcode].push([entries, link]));
                entries += 1;
            }
        }
        let tables = [flatten(&buckets), flatten(&postcodes)].concat();
        let tensors = tables.iter().map(|bytes| TensorView::new(Dtype::U32, vec![bytes.len() / 4], bytes));
        safetensors::serialize(TENSORS.into_iter().zip(tensors.collect::<Result<Vec<_>, _>>()?), None)
    }
}

/// Where each list starts and the last ends, then all the lists end to end.
fn flatten(lists: &[Vec<[u32; 2]>]) -> [Vec<u8>; 2] {
    let ends = lists.iter().scan(0, |end, list| {
        *end += list.len() as u32;
        Some(*end)
    });
    let bounds = [0].into_iter().chain(ends).flat_map(u32::to_le_bytes);
    [bounds.collect(), lists.iter().flatten().flatten().flat_map(|value| value.to_le_bytes()).collect()]
}
