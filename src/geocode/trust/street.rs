//! Whether a candidate is the street and the number that were asked for.

use super::{Wanted, is_plain_form_of};
use crate::country::france::names::{
    Likeness, StreetMatch, TownMatch, can_be_a_whole_name, compare_streets, compare_towns,
    is_apart_from_street,
};
use crate::country::france::normalize;
use crate::country::france::places::same_suffix;
use crate::country::label::{NOM_COMMUNE, NOM_VOIE};
use crate::geocode::candidate::Candidate;

/// How a candidate has the house number that was asked for, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NumberFit {
    /// It is the street, and no house.
    Missing,
    /// One of the two has a suffix, and the other has none.
    OtherSuffix,
    Same,
}

impl<'a> Wanted<'a> {
    pub fn street_match(&self, candidate: &Candidate) -> Option<StreetMatch<'a>> {
        let asked = self.street?;
        if is_plain_form_of(asked, candidate.street) {
            return Some(StreetMatch::new(Likeness::Same));
        }
        let found = normalize(NOM_VOIE, candidate.street);
        let matched = compare_streets(asked, &found, self.gazetteer)
            .or_else(|| self.match_without_brackets(asked, candidate))
            .or_else(|| self.match_of_first_words(asked, &found, candidate))?;
        // With no number either, nothing says that the name is a street's.
        let is_any_name = matched.is_bare && self.number.is_none();
        // `rue de Redon` in one arrondissement is not `rue Redon` in another.
        let is_another_street =
            matched.likeness == Likeness::Incomplete && self.names_another_arrondissement(candidate);
        (!is_any_name && !is_another_street).then_some(matched)
    }

    /// An official name can end with a remark: `Rue Fernand Clerc (RD2)`.
    fn match_without_brackets(&self, asked: &'a str, candidate: &Candidate) -> Option<StreetMatch<'a>> {
        let (name, _) = candidate.street.split_once('(')?;
        let matched = compare_streets(asked, &normalize(NOM_VOIE, name), self.gazetteer)?;
        Some(StreetMatch { likeness: matched.likeness.min(Likeness::Incomplete), ..matched })
    }

    /// The parser can take what follows a street for more of its name: a former commune, a person or a building.
    fn match_of_first_words(
        &self,
        asked: &'a str,
        found: &str,
        candidate: &Candidate,
    ) -> Option<StreetMatch<'a>> {
        asked.rmatch_indices(' ').find_map(|(cut, _)| {
            let name = Some(&asked[..cut]).filter(|name| can_be_a_whole_name(name))?;
            let rest = &asked[cut + 1..];
            let matched = compare_streets(name, found, self.gazetteer)?;
            let towns = [candidate.town, candidate.former_town].map(|town| normalize(NOM_COMMUNE, town));
            if towns.iter().any(|town| compare_towns(rest, town) == Some(TownMatch::Same)) {
                return Some(matched);
            }
            let is_apart =
                matched.likeness > Likeness::Misspelt && is_apart_from_street(found, rest, self.gazetteer);
            is_apart.then_some(StreetMatch { likeness: Likeness::Extended, typo: Some(asked), ..matched })
        })
    }

    /// `12` is near enough to `12bis`, and `12ter` is not.
    pub(super) fn number_fit(&self, candidate: &Candidate) -> Option<NumberFit> {
        let suffix = self.suffix.unwrap_or_default();
        match candidate.number {
            None if self.number.is_some() => Some(NumberFit::Missing),
            None => Some(NumberFit::Same),
            number if number != self.number => None,
            _ if same_suffix(suffix, candidate.suffix) => Some(NumberFit::Same),
            _ => (suffix.is_empty() || candidate.suffix.is_empty()).then_some(NumberFit::OtherSuffix),
        }
    }
}
