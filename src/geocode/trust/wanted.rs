//! What a parsed text asks for.

use crate::country::france::cells::{is_form_word, says_unknown};
use crate::country::france::departments::{department_named, department_of_citycode, department_of_postcode};
use crate::country::france::places::{
    ends_with_another_country, full_suffix, only_situate_a_town, suffix_within_range, without_france,
};
use crate::country::france::{Citycode, is_street_type, normalize};
use crate::country::gazetteer::{Gazetteer, Place, PlaceKind};
use crate::country::label::{
    ARRONDISSEMENT, CEDEX, CODE_POSTAL, LIEU_DIT, NOM_COMMUNE, NOM_VOIE, NUMERO, REP,
};
use crate::country::{Country, is_range};
use crate::geocode::Reason;
use crate::parser::Parse;

/// Under it, a parse is more likely wrong than right.
const LEAST_CONFIDENCE: f32 = 0.5;

/// The parts of an address that a geocoder looks for, in normal form.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub number: Option<u32>,
    pub suffix: Option<&'a str>,
    /// Or the lieu-dit, if the text has no street.
    pub street: Option<&'a str>,
    pub lieu_dit: Option<&'a str>,
    pub postcode: Option<&'a str>,
    pub town: Option<&'a str>,
    pub arrondissement: Option<u32>,
    /// Whether the text has a cedex, or the postcode is a cedex code.
    pub is_cedex: bool,
    /// Whether the parse is more likely wrong than right, or the text holds several addresses, or only a word such as
    /// `Aucun`.
    pub is_unsure: bool,
    /// The postcode's, or else the one that follows the town, as in `Saint-Denis (93)`.
    pub department: Option<&'a str>,
    pub parse: Parse<'a>,
    pub gazetteer: &'a Gazetteer,
}

impl<'a> Wanted<'a> {
    pub fn new(parse: Parse<'a>, gazetteer: &'a Gazetteer) -> Self {
        let mut wanted = Self {
            number: None,
            suffix: None,
            street: None,
            lieu_dit: None,
            postcode: None,
            town: None,
            arrondissement: None,
            is_cedex: false,
            is_unsure: parse.confidence() < LEAST_CONFIDENCE || has_two_streets(parse),
            department: None,
            parse,
            gazetteer,
        };
        for field in parse.fields().filter(|field| !field.normalized.is_empty()) {
            let value = field.normalized;
            match field.label {
                NUMERO => {
                    wanted.number = value.parse().ok();
                    wanted.suffix = wanted.suffix.or(suffix_within_range(field.text));
                }
                REP if !suffix_ends_a_range(parse) => wanted.suffix = Some(value),
                NOM_VOIE => wanted.street = Some(value),
                LIEU_DIT => wanted.lieu_dit = Some(value),
                CODE_POSTAL if value.len() == 5 => wanted.postcode = Some(value),
                NOM_COMMUNE => wanted.town = Some(value),
                ARRONDISSEMENT => wanted.arrondissement = value.parse().ok(),
                CEDEX => wanted.is_cedex = true,
                _ => {}
            }
        }
        if wanted.number.is_some() && wanted.suffix.is_none() {
            wanted.suffix = suffix_after_street(parse);
        }
        wanted.street = wanted.street.or(wanted.lieu_dit);
        wanted.is_cedex = wanted.is_cedex || wanted.postcode.is_some_and(|code| gazetteer.is_cedex(code));
        wanted.department = match wanted.postcode {
            Some(postcode) => department_of_postcode(postcode),
            None => wanted.department_after_town(),
        };
        wanted.is_unsure |=
            wanted.street.is_none() && wanted.department.is_none() && wanted.town.is_some_and(is_form_word);
        wanted
    }

    /// Why it should not be looked up at all.
    pub fn refusal(&self) -> Option<Reason> {
        let is_surely_french = self.postcode.is_some() && !self.parse.citycode().is_empty();
        if self.parse.is_abroad() || (!is_surely_french && self.ends_with_another_country()) {
            return Some(Reason::Abroad);
        }
        // Anything less could be somebody's name.
        let is_a_place = self.number.is_some()
            || self.postcode.is_some()
            || self.has_street_type()
            || (self.places_named().next().is_some() && !self.is_town_in_a_link());
        (!is_a_place).then_some(Reason::NoQuery)
    }

    /// Whether some word shows that this is a place. A number does not: `Marie Dupont, 45 ans` has one.
    pub fn has_known_place_or_street_type(&self) -> bool {
        self.has_street_type() || self.places_served().chain(self.places_named()).next().is_some()
    }

    fn has_street_type(&self) -> bool {
        self.street.is_some_and(|street| street.split(' ').any(is_street_type))
    }

    /// The communes that the town and the postcode can stand for, according to the gazetteer.
    pub fn communes(&self) -> Vec<Citycode> {
        let is_in_department = |place: &Place| {
            let department = place.citycode.as_ref().and_then(|code| department_of_citycode(code.as_str()));
            self.department.is_none_or(|wanted| Some(wanted) == department)
        };
        let mut places: Vec<_> = match (self.town, self.postcode) {
            (Some(town), Some(postcode)) => {
                self.gazetteer.named_in(town, Country::FRANCE, postcode).collect()
            }
            (None, Some(_)) => self.places_served().collect(),
            (_, None) => Vec::new(),
        };
        if places.is_empty() {
            places.extend(self.places_named().filter(is_in_department));
        }
        if self.town.is_some() && places.iter().any(|place| place.kind == PlaceKind::Current) {
            places.retain(|place| place.kind == PlaceKind::Current);
        }
        let mut communes: Vec<_> = places.iter().filter_map(|place| Some(place.citycode?.city())).collect();
        communes.sort_unstable();
        communes.dedup();
        communes
    }

    /// The arrondissements of `city` that the text points to. Several mean that it contradicts itself.
    pub fn arrondissements(&self, city: Citycode) -> Vec<Citycode> {
        let served = self.places_served().filter_map(|place| place.citycode);
        let mut codes: Vec<_> = served.filter(|&code| code != city && code.city() == city).collect();
        codes.extend(self.arrondissement.and_then(|number| city.arrondissement(number)));
        codes.sort_unstable();
        codes.dedup();
        codes
    }

    /// The French places with the town's name.
    pub fn places_named(&self) -> impl Iterator<Item = Place> + Clone + use<'a> {
        let gazetteer = self.gazetteer;
        let places = self.town.into_iter().flat_map(|town| gazetteer.named_plainly(town));
        places.filter(|place| place.country == Country::FRANCE)
    }

    /// The places that the postcode or cedex code serves.
    pub fn places_served(&self) -> impl Iterator<Item = Place> + Clone + use<'a> {
        let gazetteer = self.gazetteer;
        self.postcode.into_iter().flat_map(|postcode| gazetteer.served_by(Country::FRANCE, postcode))
    }

    /// The number after `cedex`, which in Paris, Lyon and Marseille is that of the sorting office's arrondissement.
    pub(super) fn cedex_number(&self) -> Option<u32> {
        self.parse.field(CEDEX)?.normalized.rsplit(' ').next()?.parse().ok()
    }

    /// Whether a postcode was written that is too short or too long to be one, and is not the start of `official`.
    pub(super) fn has_other_malformed_postcode(&self, official: &str) -> bool {
        let written = self.parse.field(CODE_POSTAL).filter(|_| self.postcode.is_none());
        written.is_some_and(|code| !official.starts_with(code.normalized))
    }

    /// Whether the text holds nothing but a town, with its postcode, arrondissement, department, region or country.
    pub(super) fn is_only_a_town(&self, citycode: &str) -> bool {
        let lacks_a_part = self.parse.text().split([' ', ',', '\n']).any(says_unknown);
        if self.street.is_some() || self.parse.field(NUMERO).is_some() || lacks_a_part {
            return false;
        }
        // The parser can take any number after a town for an arrondissement, as in `Paris 2024`.
        let city = Citycode::new(citycode).map(Citycode::city);
        let rest = match self.arrondissement.and_then(|number| city?.arrondissement(number)) {
            Some(_) => self.words_outside(&[CODE_POSTAL, NOM_COMMUNE, CEDEX, ARRONDISSEMENT]),
            None => self.words_outside(&[CODE_POSTAL, NOM_COMMUNE, CEDEX]),
        };
        // In `Nancy F.` the letter is an initial, and in `F-54000 Nancy` it is the country.
        if rest.len() == 1 && self.postcode.is_none() {
            return false;
        }
        let repeats_the_town = self.town == Some(&rest);
        repeats_the_town || only_situate_a_town(&rest, department_of_citycode(citycode).unwrap_or_default())
    }

    /// The text without the spans that have these labels, in the normal form of a town's name.
    pub(super) fn words_outside(&self, labels: &[&str]) -> String {
        let text = self.parse.text();
        let mut outside = String::new();
        let mut start = 0;
        for span in self.parse.spans().filter(|span| labels.contains(&span.label)) {
            outside.extend([text.get(start..span.byte_start).unwrap_or_default(), " "]);
            start = span.byte_end;
        }
        outside.push_str(&text[start..]);
        normalize(NOM_COMMUNE, &outside)
    }

    fn department_after_town(&self) -> Option<&'static str> {
        let town = self.parse.spans().filter(|span| span.label == NOM_COMMUNE).last()?;
        let after = &self.parse.text()[town.byte_end..];
        if after.is_empty() || self.arrondissement.is_some() || self.is_cedex {
            return None;
        }
        // In `Paris, 12` the number may be the house's.
        let is_labelled =
            self.parse.spans().any(|span| span.byte_start >= town.byte_end && span.label == NUMERO);
        department_named(without_france(&normalize(NOM_COMMUNE, after))).filter(|_| !is_labelled)
    }

    /// The parser can miss a country, or take it for a town: there is a commune named Suisse.
    fn ends_with_another_country(&self) -> bool {
        let text = self.parse.text().trim_end_matches(|c: char| !c.is_alphanumeric());
        let ends_a_name = |label| self.parse.field(label).is_some_and(|field| text.ends_with(field.text));
        let is_in_a_name = (ends_a_name(NOM_VOIE) && self.has_street_type())
            || (ends_a_name(NOM_COMMUNE)
                && self.town.is_some_and(|name| name.contains(' '))
                && self.places_named().next().is_some());
        !is_in_a_name && ends_with_another_country(&normalize(NOM_COMMUNE, text))
    }

    /// As `lyon` is in `sophie.lyon@example.org` and in `lyon.example`.
    fn is_town_in_a_link(&self) -> bool {
        let Some(town) = self.parse.field(NOM_COMMUNE) else { return false };
        let has_domain = |word: &str| {
            let after_town = word.split_once(town.text).and_then(|(_, after)| after.strip_prefix('.'));
            after_town.is_some_and(|domain| domain.starts_with(char::is_lowercase))
        };
        let is_link = |word: &str| word.contains('@') || word.contains("://") || has_domain(word);
        let mut mentions =
            self.parse.text().split_whitespace().filter(|word| word.contains(town.text)).peekable();
        mentions.peek().is_some() && mentions.all(is_link)
    }
}

/// The fields then mix the two addresses: one's number can come with the other's street.
fn has_two_streets(parse: Parse) -> bool {
    let mut streets = parse.spans().filter(|span| span.label == NOM_VOIE).map(|span| span.text);
    let Some(first) = streets.next() else { return false };
    streets.any(|other| normalize(NOM_VOIE, other) != normalize(NOM_VOIE, first))
}

/// A suffix that stands alone after the street, and that the parser left with no label.
fn suffix_after_street(parse: Parse) -> Option<&'static str> {
    let mut spans = parse.spans().skip_while(|span| span.label != NOM_VOIE);
    let start = spans.next()?.byte_end;
    let end = spans.next().map_or(parse.text().len(), |next| next.byte_start);
    full_suffix(parse.text().get(start..end)?.trim_matches(|c: char| !c.is_alphanumeric()))
}

/// In `63-65ter` the suffix is that of 65, and the address is looked up at 63.
fn suffix_ends_a_range(parse: Parse) -> bool {
    parse.field(NUMERO).is_some_and(|number| is_range(number.text))
}
