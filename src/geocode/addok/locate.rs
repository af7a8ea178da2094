//! Which queries an address needs, and what their hits come to.
//!
//! Most addresses need only their own query. The others need follow-up queries, which depend on the first hits. So a
//! caller runs `locate` on every row, sends what was found missing, and repeats until nothing is.

use std::convert::Infallible;

use super::answers::{AddokAnswers, NoHits};
use super::hit::Hit;
use super::query::AddokQuery;
use crate::country::france::places::{arrondissement_name, has_unique_street_names};
use crate::country::france::{Citycode, normalize};
use crate::country::gazetteer::PlaceKind;
use crate::country::label::{NOM_COMMUNE, NOM_VOIE};
use crate::geocode::compare::Comparison;
use crate::geocode::judge::{Ranking, judge};
use crate::geocode::location::{Location, Position};
use crate::geocode::official::Kind;
use crate::geocode::reason::Reason;
use crate::geocode::wanted::{StreetLine, Wanted};
use crate::house::House;

/// A street is looked for in each commune of a name such as La Défense, if there are no more than these.
const MOST_COMMUNES: usize = 8;

pub fn locate(wanted: &Wanted, answers: &AddokAnswers, cutoff: f64) -> Result<Location, NoHits> {
    if let Some(reason) = wanted.refusal() {
        return Ok(Location::nowhere(reason));
    }
    // What could be somebody's name must not leave the machine.
    let query = AddokQuery::new(wanted.parse.query()).filter(|_| wanted.has_known_place_or_street_type());
    let Some(query) = query else { return Ok(Location::nowhere(Reason::NoQuery)) };
    let mut search = AddokSearch { wanted, answers, cutoff, hits: Vec::new() };
    let mut location = search.add_hits_of(&[query])?;

    let follow_ups = [
        AddokSearch::of_each_line,
        AddokSearch::in_each_commune,
        AddokSearch::in_the_whole_commune,
        AddokSearch::in_each_locality,
        AddokSearch::of_the_house,
    ];
    for follow_up in follow_ups {
        let queries = follow_up(&search, &location);
        if !queries.is_empty() {
            location = search.add_hits_of(&queries)?;
        }
    }
    match search.of_the_town(&location) {
        Some(query) => search.add_hits_of(&[query]),
        None => Ok(location),
    }
}

/// The score of the first hit for a text that was not parsed.
pub fn raw_score(text: &str, answers: &AddokAnswers) -> Result<Option<f64>, NoHits> {
    match answers.hits(AddokQuery::raw(text).as_slice()) {
        Ok(hits) => Ok(hits.first().map(|hit| hit.score)),
        Err(NoHits::Failed(_)) => Ok(None),
        Err(other) => Err(other),
    }
}

struct AddokSearch<'a> {
    wanted: &'a Wanted<'a>,
    answers: &'a AddokAnswers,
    cutoff: f64,
    /// Those of the address's own query come first.
    hits: Vec<Hit>,
}

impl AddokSearch<'_> {
    /// Judges all the hits so far.
    fn add_hits_of(&mut self, queries: &[AddokQuery]) -> Result<Location, NoHits> {
        for hit in self.answers.hits(queries)? {
            if self.hits.iter().all(|known| known.id != hit.id) {
                self.hits.push(hit);
            }
        }
        let wanted = self.wanted;
        let (towns, streets): (Vec<_>, Vec<_>) =
            self.hits.iter().map(Hit::candidate).partition(|candidate| candidate.kind == Kind::Municipality);
        let rank = |line| {
            let comparisons =
                streets.iter().map(|hit| Comparison::of_street(wanted, line, hit.clone(), |hit, _| hit));
            Ranking::new(comparisons.collect())
        };
        let rankings: Vec<_> = wanted.lines.iter().map(rank).collect();
        let centres = || {
            Ok::<_, Infallible>(towns.into_iter().map(|town| Comparison::of_centre(wanted, town)).collect())
        };
        let Ok(location) = judge(wanted, &rankings, self.cutoff, centres);
        Ok(location)
    }

    /// Those that the parser took for streets. A lieu-dit or a venue may hold somebody's name, and is never sent.
    fn street_lines(&self) -> impl Iterator<Item = &StreetLine<'_>> {
        self.wanted.lines.iter().filter(|line| line.is_street())
    }

    /// The number and the street, as a query has them.
    fn address(&self, line: &StreetLine) -> String {
        house_number(House::of(self.wanted.parse, &line.bytes).as_ref()) + &line.normal_form
    }

    /// The parse's query has one street of a corner, and no town if that came as an INSEE code.
    fn of_each_line(&self, _: &Location) -> Vec<AddokQuery> {
        let wanted = self.wanted;
        if let Some(code) = wanted.citycode.or(wanted.postcode_as_citycode) {
            return self
                .street_lines()
                .filter_map(|line| in_commune(&self.address(line), code.as_str()))
                .collect();
        }
        let place = [wanted.postcode.filter(|_| !wanted.is_cedex), wanted.town].into_iter().flatten();
        let query =
            |line| AddokQuery::new(&place.clone().fold(self.address(line), |text, part| text + " " + part));
        self.street_lines().filter(|_| wanted.lines.len() > 1).filter_map(query).collect()
    }

    /// addok knows neither cedex codes nor names such as La Défense. The gazetteer has their communes.
    fn in_each_commune(&self, location: &Location) -> Vec<AddokQuery> {
        use Reason::{NotFound, OtherDepartment, OtherStreet, OtherTown, TownOnly};
        if !matches!(location.reason, Some(NotFound | OtherDepartment | OtherTown | OtherStreet | TownOnly)) {
            return Vec::new();
        }
        let wanted = self.wanted;
        let communes = wanted.communes();
        let is_named_so = |commune: &Citycode| {
            wanted
                .places_named()
                .any(|place| place.kind == PlaceKind::Current && place.citycode == Some(*commune))
        };
        let sends_cedex_code =
            wanted.is_cedex && wanted.postcode.is_some_and(|code| wanted.parse.query().contains(code));
        let is_known_to_addok = match wanted.town {
            Some(_) => communes.iter().all(is_named_so) && !sends_cedex_code,
            None => !wanted.is_cedex,
        };
        match self.street_lines().next() {
            Some(line) if !is_known_to_addok && communes.len() <= MOST_COMMUNES => {
                communes.iter().filter_map(|code| in_commune(&self.address(line), code.as_str())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Given a postcode, addok may leave out the street's twins that have another, and the rest of a street that runs
    /// through several arrondissements.
    fn in_the_whole_commune(&self, location: &Location) -> Vec<AddokQuery> {
        let Some(best) = best_fit(location) else { return Vec::new() };
        let Some(city) = Citycode::new(&best.citycode).map(Citycode::city) else { return Vec::new() };
        let house = self.house(location);
        let may_have_house_elsewhere =
            house.is_some() && best.number.is_empty() && has_unique_street_names(city);
        if !(has_twins(best) || may_have_house_elsewhere || self.wanted.arrondissements(city).len() > 1) {
            return Vec::new();
        }
        let address = house_number(house.as_ref()) + &normalize(NOM_VOIE, &best.street);
        Vec::from_iter(in_commune(&address, city.as_str()))
    }

    /// The street in the village or former commune that the text names can be missing too: it is in another commune,
    /// or has another postcode, or has more twins than addok gives hits. Only a name in the gazetteer is sent.
    fn in_each_locality(&self, location: &Location) -> Vec<AddokQuery> {
        let wanted = self.wanted;
        let Some(line) = self.street_lines().next().filter(|_| !location.is_trusted()) else {
            return Vec::new();
        };
        let communes = wanted.communes();
        let mut queries = Vec::new();
        for name in wanted.localities.iter().map(|locality| &*locality.name) {
            let address = self.address(line);
            let address = address.strip_suffix(name).unwrap_or(&address).trim_end();
            for place in wanted.gazetteer.named_plainly(name) {
                let Some(city) = place.city() else { continue };
                let is_served = wanted.places_served().any(|served| served.city() == Some(city));
                queries.extend(match place.kind {
                    PlaceKind::Former if communes.contains(&city) => {
                        in_commune(&format!("{address} {name}"), city.as_str())
                    }
                    PlaceKind::Current if is_served => in_commune(address, city.as_str()),
                    _ => None,
                });
            }
        }
        queries
    }

    /// addok gives the street alone for a suffix that it lacks, and for a number that the parse's query did not have.
    fn of_the_house(&self, location: &Location) -> Vec<AddokQuery> {
        let (Some(best), Some(house)) = (best_fit(location), self.house(location)) else { return Vec::new() };
        let hit_has_suffix = best.number.len() > house.number.to_string().len();
        let has_it = hit_has_suffix || (house.suffix.is_empty() && !best.number.is_empty());
        let numbers = [house_number(Some(&house)), format!("{} ", house.number)];
        let unsent =
            numbers.iter().filter(|number| !has_it && !self.wanted.parse.query().starts_with(*number));
        unsent
            .filter_map(|number| {
                in_commune(&(number.clone() + &normalize(NOM_VOIE, &best.street)), &best.citycode)
            })
            .collect()
    }

    /// That of the street which was found.
    fn house<'l>(&'l self, location: &'l Location) -> Option<House<'l>> {
        let parse = location.parse(self.wanted.parse);
        let street = parse.field(NOM_VOIE)?;
        let span = parse.spans().find(|span| span.label == NOM_VOIE && span.text == street.text)?;
        House::of(parse, &(span.byte_start..span.byte_end))
    }

    /// For a row that is not trusted, and lacks the centre of its town or arrondissement.
    fn of_the_town(&self, location: &Location) -> Option<AddokQuery> {
        if location.is_trusted() || self.hits.is_empty() {
            return None;
        }
        let [city] = self.wanted.communes()[..] else { return None };
        let code = if let [only] = self.wanted.arrondissements(city)[..] { only } else { city };
        let has_centre = location.position.as_ref().is_some_and(|centre| centre.citycode == code.as_str());
        if has_centre {
            return None;
        }
        let in_town = self.hits.iter().map(Hit::candidate).find(|candidate| candidate.city() == Some(city));
        let name = in_town
            .map(|found| normalize(NOM_COMMUNE, found.town))
            .or(self.wanted.town.map(str::to_owned))?;
        let query = AddokQuery::new(&arrondissement_name(&name, code).unwrap_or(name))?;
        Some(query.with_filter("type", Kind::Municipality.name()).with_filter("citycode", code.as_str()))
    }
}

/// With a space after it, or nothing.
fn house_number(house: Option<&House>) -> String {
    let written = |house: &House| crate::geocode::official::house_number(house.number, house.suffix);
    house.map(|house| written(house).to_lowercase() + " ").unwrap_or_default()
}

/// The street or house that fits best, whether or not it is trusted.
fn best_fit(location: &Location) -> Option<&Position> {
    let best = match location.reason {
        None => location.position.as_ref(),
        Some(Reason::LowScore | Reason::Tie) => location.candidates.first(),
        Some(_) => None,
    };
    best.filter(|best| best.kind != Kind::Municipality)
}

/// In a merged commune, streets with the same name have their former commune in brackets.
fn has_twins(street: &Position) -> bool {
    street.label.contains('(')
}

fn in_commune(text: &str, citycode: &str) -> Option<AddokQuery> {
    let citycode = Citycode::new(citycode)?;
    Some(AddokQuery::new(text)?.with_filter("citycode", citycode.as_str()))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::geocode::addok::{AddokClient, Journal, RetryPolicy};
    use crate::{Model, Parser, Parses};

    /// Version 0.1.0 wrote it, asking this URL for the texts below. Its call for the last one failed.
    const OLD_JOURNAL: &str = include_str!("../../../tests/fixtures/format-1.journal");
    const OLD_URL: &str = "http://127.0.0.1:7912/search";

    #[test]
    fn a_journal_of_format_1_opens_whole_and_only_what_it_lacks_is_asked() {
        let cases = [
            ("12 rue Lecourbe 75015 Paris", "75115_0144_00012"),
            ("10 boulevard des Pins Marseille 8e", "13208_0001_00010"),
            ("24100 Bergerac", "24037"),
            ("4 rue de la Gare Saint-Denis", "tie"),
            // Their hits show that the streets have twins, so there is now a follow-up query.
            ("3 rue de l'Eglise 49500 Aviré", "send 3 rue de l eglise"),
            ("3 avenue de la République 74960 Annecy", "send 3 avenue de la republique"),
            ("2 rue du Moulin 29190 Pleyben", "send 2 rue du moulin 29190 pleyben"),
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, OLD_JOURNAL).unwrap();
        let client = AddokClient::new(
            OLD_URL.parse().unwrap(),
            None,
            RetryPolicy { timeout: Duration::ZERO, retries: 0 },
        );
        let answers = AddokAnswers::new(client, Journal::open(file.path()).unwrap());
        assert_eq!(answers.count(), cases.len() - 1);

        let parser = Parser::new(&Model::small().unwrap()).unwrap();
        let mut parses = Parses::default();
        parser.parse_into(cases.map(|(text, _)| text), &mut parses).unwrap();
        for (parse, (text, expected)) in parses.iter().zip(cases) {
            let outcome = match locate(&Wanted::new(parse.unwrap(), parser.gazetteer()), &answers, 0.7) {
                Ok(Location { reason: Some(reason), .. }) => reason.name().to_owned(),
                Ok(trusted) => trusted.position.unwrap().id,
                Err(NoHits::NotSent(queries)) => format!("send {}", queries[0].text),
                Err(_) => panic!("{text}"),
            };
            assert_eq!(outcome, expected, "{text}");
        }
        assert_eq!(std::fs::read_to_string(&file).unwrap(), OLD_JOURNAL);
    }
}
