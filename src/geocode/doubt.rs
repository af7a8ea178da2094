//! Picks an address's hit, and says whether it is the address that was asked for.

use serde::Serialize;

use super::hit::Hit;
use super::likeness::{is_mistyped_town, one_town_begins_the_other, same_street, same_town};
use super::query::is_commune;
use crate::country::france::normalize;
use crate::country::label::{ARRONDISSEMENT, CEDEX, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO, REP};
use crate::parser::Address;

/// Scores closer than this owe their order to the places' sizes, and not to the text.
const SAME_SCORE: f64 = 0.03;
/// Under it, a parse is more likely wrong than right.
const LEAST_CONFIDENCE: f32 = 0.5;

/// Why a row is not trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Tie,
    OtherDepartment,
    OtherTown,
    OtherStreet,
    OtherNumber,
    TownOnly,
    NoTown,
    UnsureParse,
    LowScore,
    NotFound,
    NoQuery,
    Error,
}

impl Doubt {
    /// Its name in the output, and what it means.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Tie => ("tie", "Several towns or streets fit the text equally well"),
            Self::OtherDepartment => ("other_department", "The hit is outside the postcode's department"),
            Self::OtherTown => ("other_town", "The hit is in another town"),
            Self::OtherStreet => ("other_street", "The hit is another street"),
            Self::OtherNumber => ("other_number", "The hit has another house number"),
            Self::TownOnly => {
                ("town_only", "The text has a street or a number, and only the town's centre was found")
            }
            Self::NoTown => ("no_town", "The text has neither a town nor a postcode"),
            Self::UnsureParse => {
                ("unsure_parse", "The text can be read in several ways, or holds several addresses")
            }
            Self::LowScore => ("low_score", "The score is under the cutoff"),
            Self::NotFound => ("not_found", "The geocoder found nothing"),
            Self::NoQuery => ("no_query", "The text holds no address that can be looked up"),
            Self::Error => ("error", "The row could not be read, or the geocoder failed on it"),
        }
    }
}

impl Serialize for Doubt {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.words().0)
    }
}

/// The first hit that is the address, or else the first hit, and the doubt about it. `None` if there is no hit.
pub fn judge<'a>(address: &Address, hits: &'a [Hit], cutoff: f64) -> Option<(&'a Hit, Option<Doubt>)> {
    let asked = Asked::of(address);
    let mut fitting: Vec<_> = hits.iter().filter(|hit| asked.mismatch(hit).is_none()).collect();
    // A postcode or an arrondissement settles which of a department's towns is meant.
    if fitting.iter().any(|hit| asked.is_in_district(hit)) {
        fitting.retain(|hit| asked.is_in_district(hit));
    }
    // Stable, so that the score decides all else.
    fitting.sort_by_key(|hit| (hit.score < cutoff, !asked.is_exact_number(hit)));
    let Some((&best, rivals)) = fitting.split_first() else {
        return hits.first().map(|first| (first, asked.mismatch(first)));
    };
    let doubt = if best.score < cutoff {
        Some(Doubt::LowScore)
    } else if asked.town.is_none() && asked.postcode.is_none() {
        Some(Doubt::NoTown)
    } else if address.confidence < LEAST_CONFIDENCE {
        Some(Doubt::UnsureParse)
    } else {
        rivals.iter().any(|rival| asked.is_tied(best, rival)).then_some(Doubt::Tie)
    };
    Some((best, doubt))
}

/// In normal form.
struct Asked<'a> {
    number: Option<&'a str>,
    suffix: Option<&'a str>,
    street: Option<&'a str>,
    town: Option<&'a str>,
    postcode: Option<&'a str>,
    arrondissement: Option<u32>,
    is_cedex: bool,
}

impl<'a> Asked<'a> {
    fn of(address: &'a Address) -> Self {
        let field = |label| address.normalized.get(label).map(String::as_str);
        Self {
            number: field(NUMERO),
            suffix: field(REP),
            street: field(NOM_VOIE),
            town: field(NOM_COMMUNE),
            postcode: field(CODE_POSTAL).filter(|code| code.len() == 5),
            arrondissement: field(ARRONDISSEMENT).and_then(|number| number.parse().ok()),
            is_cedex: field(CEDEX).is_some(),
        }
    }

    fn mismatch(&self, hit: &Hit) -> Option<Doubt> {
        let is_street = |asked| street(hit).is_some_and(|found| same_street(asked, &found));
        let faults = [
            (Doubt::OtherDepartment, self.is_in_department(hit) == Some(false)),
            (Doubt::OtherTown, !self.is_in_town(hit)),
            (Doubt::TownOnly, self.street.or(self.number).is_some() && is_town(hit)),
            (Doubt::OtherStreet, self.street.map_or(!is_town(hit), |asked| !is_street(asked))),
            (Doubt::OtherNumber, hit.housenumber.as_deref().is_some_and(|found| !self.is_number(found))),
        ];
        faults.into_iter().find_map(|(doubt, applies)| applies.then_some(doubt))
    }

    /// `12` is near enough to `12bis`, and `12ter` is not.
    fn is_number(&self, found: &str) -> bool {
        self.number == Some(&normalize(NUMERO, found))
            && self.suffix.and_then(suffix).zip(suffix(found)).is_none_or(|(a, b)| a == b)
    }

    fn is_exact_number(&self, hit: &Hit) -> bool {
        hit.housenumber.as_deref().is_some_and(|found| self.suffix.and_then(suffix) == suffix(found))
    }

    /// A commune near a border can have the postcode of the next department, so either code will do.
    fn is_in_department(&self, hit: &Hit) -> Option<bool> {
        let asked = department(self.postcode?)?;
        let found: Vec<_> = [&hit.postcode, &hit.citycode]
            .into_iter()
            .flatten()
            .filter_map(|code| department(code))
            .collect();
        (!found.is_empty()).then(|| found.contains(&asked))
    }

    fn is_in_town(&self, hit: &Hit) -> bool {
        let Some(asked) = self.town else {
            return self.is_cedex || self.postcode.is_none() || self.is_in_district(hit);
        };
        // A name that is only near is taken if the postcode bears it out, or if it can be no other town's.
        let is_borne_out = self.is_in_district(hit) || (self.is_cedex && self.postcode.is_some());
        let may_be_mistyped = is_borne_out || (self.postcode.is_none() && !is_commune(asked));
        towns(hit).any(|found| {
            same_town(asked, &found)
                || (may_be_mistyped && is_mistyped_town(asked, &found))
                || (is_borne_out && one_town_begins_the_other(asked, &found))
        })
    }

    fn is_in_district(&self, hit: &Hit) -> bool {
        let Some(found) = hit.postcode.as_deref() else { return false };
        match (self.postcode, self.arrondissement) {
            (Some(asked), _) if !self.is_cedex => asked == found,
            (_, Some(number)) => found.ends_with(&format!("{number:02}")),
            _ => false,
        }
    }

    /// A rival in another town ties whatever its score, which tells only how big the town is or which numbers it
    /// has. It does not if it needs a slip of the hand that the best hit does not.
    fn is_tied(&self, best: &Hit, rival: &Hit) -> bool {
        let exactness = |hit| {
            let is_town = self.town.is_some_and(|asked| towns(hit).any(|found| found == asked));
            [is_town, street(hit).as_deref() == self.street]
        };
        let place =
            |hit: &Hit| (towns(hit).next(), hit.citycode.as_deref().and_then(department).map(str::to_owned));
        let is_as_exact = exactness(rival) >= exactness(best);
        if place(best) != place(rival) {
            return is_as_exact;
        }
        is_as_exact && street(best) != street(rival) && best.score - rival.score < SAME_SCORE
    }
}

/// The letters that end a house number, shortened as the BAN often has them.
fn suffix(number: &str) -> Option<String> {
    let letters = number.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    let length = if ["bis", "ter", "quater"].contains(&letters.as_str()) { 1 } else { letters.len() };
    (length > 0).then(|| letters[..length].to_owned())
}

fn is_town(hit: &Hit) -> bool {
    hit.kind == "municipality"
}

fn street(hit: &Hit) -> Option<String> {
    let name = hit.street.as_ref().or(hit.name.as_ref()).unwrap_or(&hit.label);
    let name = name.strip_prefix(hit.housenumber.as_deref().unwrap_or_default()).unwrap_or(name);
    // Merged communes tell their twin streets apart by a former name in brackets.
    (!is_town(hit)).then(|| normalize(NOM_VOIE, name.split('(').next().unwrap_or(name)))
}

/// Its town's present and former names, without an arrondissement.
fn towns(hit: &Hit) -> impl Iterator<Item = String> {
    let names = [hit.city.as_ref().or(hit.name.as_ref().filter(|_| is_town(hit))), hit.oldcity.as_ref()];
    names
        .into_iter()
        .flatten()
        .map(|name| normalize(NOM_COMMUNE, name.split(|c: char| c.is_ascii_digit()).next().unwrap_or(name)))
}

/// Of a postcode or a commune's code. Corsica counts as one, as it does in postcodes.
fn department(code: &str) -> Option<&str> {
    match code.get(..2)? {
        "2A" | "2B" => Some("20"),
        // Réunion's cedex codes go on into 977 and 978.
        "97" if code.starts_with("977") || code.starts_with("978") => Some("974"),
        "97" | "98" => code.get(..3),
        two => Some(two),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Model, Parser};

    fn doubt(text: &str, number: &str) -> Option<Doubt> {
        let [housenumber, street, city, postcode] =
            [number, "Rue Haute", "Caen", "14000"].map(|text| Some(text.into()));
        let hits = [Hit { score: 0.9, housenumber, street, city, postcode, ..Hit::default() }];
        judge(&Parser::new(&Model::small().unwrap()).unwrap().parse(text).unwrap(), &hits, 0.7).unwrap().1
    }

    #[test]
    fn a_neighbour_with_a_like_name_is_another_town_and_the_exact_number_wins() {
        let address =
            Parser::new(&Model::small().unwrap()).unwrap().parse("3 rue Haute 21200 Beaune").unwrap();
        let hit = |number: &str, city: &str, postcode: &str| {
            let [housenumber, street, city, postcode] =
                [number, "Rue Haute", city, postcode].map(|text| Some(text.into()));
            Hit { id: number.into(), score: 0.9, housenumber, street, city, postcode, ..Hit::default() }
        };
        for (city, postcode) in
            [("Montagny-lès-Beaune", "21200"), ("Beaune-la-Ville", "21420"), ("Beaume", "21420")]
        {
            assert_eq!(judge(&address, &[hit("3", city, postcode)], 0.7).unwrap().1, Some(Doubt::OtherTown));
        }
        assert_eq!(
            judge(&address, &["3bis", "3"].map(|number| hit(number, "Beaune", "21200")), 0.7).unwrap().0.id,
            "3"
        );
    }

    #[test]
    fn a_high_score_does_not_excuse_another_number_or_a_text_that_says_too_little_or_too_much() {
        assert_eq!(doubt("12B rue Haute Caen", "12bis"), None);
        assert_eq!(doubt("12 ter rue Haute Caen", "12bis"), Some(Doubt::OtherNumber));
        assert_eq!(doubt("12 rue Haute Caen", "2"), Some(Doubt::OtherNumber));
        assert_eq!(doubt("12 rue Haute", "12"), Some(Doubt::NoTown));
        assert!(doubt("12 rue Haute 14000 Caen / 5 rue Basse 14000 Caen", "12").is_some());
    }
}
