//! What a parsed text asks for: one or more `street` lines, and the place that they are in.

mod localities;
mod street;

pub use self::localities::{InText, Locality};
pub use self::street::StreetLine;
use crate::country::Country;
use crate::country::france::cells::{is_form_word, is_postcode};
use crate::country::france::departments::{department_named, department_of_citycode, department_of_postcode};
use crate::country::france::placeholders::says_unknown;
use crate::country::france::places::{ends_with_another_country, only_situate_a_town, without_france};
use crate::country::france::{Citycode, is_street_type, normalize};
use crate::country::gazetteer::{Gazetteer, Place, PlaceKind};
use crate::country::label::{ARRONDISSEMENT, BP, CEDEX, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO};
use crate::geocode::reason::Reason;
use crate::house::{House, first_with_a_house, is_corsica};
use crate::parser::{Parse, has_several_addresses};

/// Under it, a parse is more likely wrong than right.
const LEAST_CONFIDENCE: f32 = 0.5;
pub const MOST_WORDS_IN_A_TOWN: usize = 9;

/// The parts of an address that a geocoder looks for, in normal form.
pub struct Wanted<'a> {
    /// In the text's order. A corner has two.
    pub lines: Vec<StreetLine<'a>>,
    /// The other names that may say where the street is: a village, a hamlet or a former commune.
    pub localities: Vec<Locality<'a>>,
    pub postcode: Option<&'a str>,
    pub town: Option<&'a str>,
    /// An INSEE code that came in a column of its own.
    pub citycode: Option<Citycode>,
    pub arrondissement: Option<u32>,
    /// Whether the text has a cedex, or the postcode is a cedex code.
    pub is_cedex: bool,
    /// The postcode's, or else the one that follows the town, as in `Saint-Denis (93)`.
    pub department: Option<&'a str>,
    /// People type an INSEE code for the postcode.
    pub postcode_as_citycode: Option<Citycode>,
    pub parse: Parse<'a>,
    pub gazetteer: &'a Gazetteer,
}

impl<'a> Wanted<'a> {
    pub fn new(parse: Parse<'a>, gazetteer: &'a Gazetteer) -> Self {
        let mut wanted = Self {
            lines: street::lines(parse),
            localities: Vec::new(),
            postcode: None,
            town: None,
            citycode: parse.stated_citycode(),
            arrondissement: None,
            is_cedex: false,
            department: None,
            postcode_as_citycode: None,
            parse,
            gazetteer,
        };
        for field in parse.fields().filter(|field| !field.normalized.is_empty()) {
            let value = field.normalized;
            match field.label {
                CODE_POSTAL if value.len() == 5 => wanted.postcode = Some(value),
                NOM_COMMUNE => wanted.town = Some(value),
                ARRONDISSEMENT => wanted.arrondissement = value.parse().ok(),
                CEDEX => wanted.is_cedex = true,
                _ => {}
            }
        }
        wanted.localities = localities::in_text(parse, &wanted.lines);
        wanted.is_cedex = wanted.is_cedex || wanted.postcode.is_some_and(|code| gazetteer.is_cedex(code));
        wanted.postcode_as_citycode = wanted.read_postcode_as_citycode();
        wanted.department = match wanted.postcode {
            Some(postcode) => department_of_postcode(postcode),
            None => wanted.department_after_town(),
        };
        wanted
    }

    /// The first that has a house number, or else the first.
    pub fn main_line(&self) -> Option<(&StreetLine<'a>, Option<House<'a>>)> {
        first_with_a_house(self.parse, &self.lines, |line| line.bytes.clone())
    }

    /// Those that are not the end of a street line.
    pub fn separate_localities(&self) -> impl Iterator<Item = &Locality<'a>> + Clone {
        self.localities.iter().filter(|locality| matches!(locality.place, InText::At(_)))
    }

    /// Whether it says in any way where its street is.
    pub fn has_place(&self) -> bool {
        self.town.is_some() || self.postcode.is_some() || self.citycode.is_some()
    }

    /// Whether the parse is more likely wrong than right, or the text is only a word such as `Aucun`. A corner does
    /// not count, though it halves the parse's confidence.
    pub fn is_unsure(&self) -> bool {
        let is_form_word =
            self.lines.is_empty() && self.department.is_none() && self.town.is_some_and(is_form_word);
        is_form_word || (self.parse.confidence() < LEAST_CONFIDENCE && self.lines.len() < 2)
    }

    /// Whether it has one street, or two that may meet.
    pub fn may_be_one_address(&self) -> bool {
        match self.lines.len() {
            ..2 => true,
            2 => !has_several_addresses(self.parse.spans().map(|span| span.label)),
            _ => false,
        }
    }

    /// Whether the text has a second postcode, with its town or beside the first, and `citycode` is not there. An address line can
    /// disagree so with the postcode and town columns. A cedex code says only where the mail is sorted.
    pub fn also_names_a_place_outside(&self, citycode: Citycode) -> bool {
        let text = self.parse.text();
        let is_second_postcode =
            |code: &&str| is_postcode(code) && Some(*code) != self.postcode && !self.gazetteer.is_cedex(code);
        // Elsewhere, five digits with no town may be a box or a reference.
        let is_beside_the_first = |code: &str| {
            let words: Vec<_> =
                text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let is_in_box = self.parse.spans().any(|span| span.label == BP && span.text.contains(code));
            !is_in_box
                && words.windows(2).any(|pair| {
                    pair.contains(&code) && self.postcode.is_some_and(|first| pair.contains(&first))
                })
        };
        let is_there = |place: &Place| [citycode, citycode.city()].map(Some).contains(&place.citycode);
        text.split(|c: char| !c.is_ascii_digit()).filter(is_second_postcode).any(|code| {
            let after = normalize(NOM_COMMUNE, text.split_once(code).unwrap_or_default().1) + " ";
            let names = after.match_indices(' ').take(MOST_WORDS_IN_A_TOWN).map(|(end, _)| &after[..end]);
            let mut places: Vec<_> =
                names.flat_map(|name| self.gazetteer.named_in(name, Country::FRANCE, code)).collect();
            if places.is_empty() && is_beside_the_first(code) {
                places.extend(self.gazetteer.served_by(Country::FRANCE, code));
            }
            !places.is_empty() && !places.iter().any(is_there)
        })
    }

    /// Why it should not be looked up at all.
    pub fn refusal(&self) -> Option<Reason> {
        let is_surely_french = self.postcode.is_some() && self.parse.citycode().is_some();
        if self.parse.is_abroad() || (!is_surely_french && self.ends_with_another_country()) {
            return Some(Reason::Abroad);
        }
        // Anything less could be somebody's name.
        let is_a_place = self.parse.field(NUMERO).is_some()
            || self.postcode.is_some()
            || self.citycode.is_some()
            || self.has_street_type()
            || (self.places_named().next().is_some() && !self.is_town_in_a_link());
        (!is_a_place).then_some(Reason::NoQuery)
    }

    /// Whether some word shows that this is a place. A number does not: `Marie Dupont, 45 ans` has one.
    pub fn has_known_place_or_street_type(&self) -> bool {
        self.has_street_type() || self.places_served().chain(self.places_named()).next().is_some()
    }

    fn has_street_type(&self) -> bool {
        self.parse.field(NOM_VOIE).is_some_and(|street| street.normalized.split(' ').any(is_street_type))
    }

    /// The communes that the town and the postcode can stand for, according to the gazetteer.
    pub fn communes(&self) -> Vec<Citycode> {
        if let Some(stated) = self.citycode {
            return vec![stated.city()];
        }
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
        let named = served.chain(self.citycode).chain(self.postcode_as_citycode);
        let mut codes: Vec<_> = named.filter(|&code| code != city && code.city() == city).collect();
        codes.extend(self.arrondissement.and_then(|number| city.arrondissement(number)));
        codes.sort_unstable();
        codes.dedup();
        codes
    }

    /// Reads the postcode as an INSEE code, if it is the town's code and not its postcode: `29019 Brest`.
    /// `75106` is both the 6th arrondissement's code and a cedex code of the 14th. It is the latter only with `cedex`.
    fn read_postcode_as_citycode(&self) -> Option<Citycode> {
        let code = Citycode::new(self.postcode?)?;
        let is_of_its_city = |place: Place| code != code.city() && place.city() == Some(code.city());
        if self.is_cedex && self.parse.field(CEDEX).is_none() && self.places_served().any(is_of_its_city) {
            return Some(code);
        }
        if self.parse.citycode().is_some() {
            return None;
        }
        let is_served = |place: Place| self.places_served().any(|served| served.city() == place.city());
        let is_a_postcode = match self.town {
            Some(_) => {
                self.places_named().any(is_served)
                    || self.places_named().all(|place| place.city() != Some(code.city()))
            }
            None => self.places_served().next().is_some(),
        };
        (!is_a_postcode).then_some(code)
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
    pub fn cedex_number(&self) -> Option<u32> {
        self.parse.field(CEDEX)?.normalized.rsplit(' ').next()?.parse().ok()
    }

    /// Whether the text holds nothing but a town, with its postcode, arrondissement, department, region or country.
    pub fn is_only_a_town(&self, citycode: &str) -> bool {
        let lacks_a_part = self.parse.text().split([' ', ',', '\n']).any(says_unknown);
        if !self.lines.is_empty() || self.parse.field(NUMERO).is_some() || lacks_a_part {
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
    fn words_outside(&self, labels: &[&str]) -> String {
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
        // A table can have it twice: in the town's cell, and in its own.
        let mut lines = after.lines().map(|line| normalize(NOM_COMMUNE, line));
        let after = lines.find(|line| !line.is_empty())?;
        let is_labelled =
            self.parse.spans().any(|span| span.byte_start >= town.byte_end && span.label == NUMERO);
        department_named(without_france(&after)).filter(|_| !is_labelled || is_corsica(&after))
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
