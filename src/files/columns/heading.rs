//! What a column's heading says of its role in an address. The words and their weights are in `headings.txt`.

use super::role::{Role, RoleWeights};
use super::vocabulary::VOCABULARY;
use crate::tagging::plain_words;

/// A longer heading is a sentence, such as a survey's question.
const MAX_HEADING_BYTES: usize = 120;
/// Past this, the known words may be there by chance.
const MAX_UNKNOWN_WORDS: usize = 3;

#[derive(Debug, Clone)]
pub struct Heading {
    pub weights: RoleWeights,
    /// Whose address it is, such as `billing`: the words that name no role. Often empty.
    pub owner: String,
    /// Whether all of `owner` is a usual way to tell addresses apart.
    pub has_usual_owner: bool,
    /// What a bare value needs before it: `12` under `BP` means `BP 12`.
    pub keyword: Option<&'static str>,
    /// The `1` and `2` of `address1_line2`.
    pub numbers: Vec<u32>,
    pub is_blank: bool,
}

impl Heading {
    pub fn read(heading: &str) -> Self {
        let HeadingWords { ideas, unknown, numbers } = HeadingWords::of(heading);
        let has = |idea: &&str| ideas.contains(idea);
        let rule = VOCABULARY.rules.iter().find(|rule| rule.ideas.iter().all(has));
        let is_blank = heading.trim().is_empty();
        let mut weights = rule.filter(|_| !is_blank).map_or(RoleWeights::all(0), |rule| rule.weights);
        if unknown.len() > MAX_UNKNOWN_WORDS {
            weights.0 = weights.0.map(|weight| weight.min(weight / 2));
        }
        // In `Ancienne commune`, the first word is part of the role.
        let is_owner = |idea: &&str| has(idea) && rule.is_none_or(|rule| !rule.ideas.contains(idea));
        let usual_owners = VOCABULARY.owners.iter().copied().filter(is_owner);
        Self {
            weights,
            owner: usual_owners.chain(unknown.iter().map(String::as_str)).collect::<Vec<_>>().join(" "),
            has_usual_owner: unknown.is_empty(),
            keyword: VOCABULARY.keywords.iter().find(|(idea, _)| has(idea)).map(|&(_, keyword)| keyword),
            numbers,
            is_blank,
        }
    }

    /// The role that it speaks for most, if it speaks for any.
    pub fn role(&self) -> Option<Role> {
        let (role, weight) = self.weights.best();
        (weight > 0).then_some(role)
    }

    /// Such as `Ancien pays` or `Pays d'origine`.
    pub fn is_former(&self) -> bool {
        self.owner.split(' ').any(|word| word == "former")
    }
}

/// A heading, cut into words.
#[derive(Default)]
struct HeadingWords {
    ideas: Vec<&'static str>,
    unknown: Vec<String>,
    numbers: Vec<u32>,
}

impl HeadingWords {
    fn of(heading: &str) -> Self {
        let mut words = Self::default();
        let heading = without_explanation(heading);
        if heading.len() > MAX_HEADING_BYTES {
            return words;
        }
        let plain = plain_words(&spaced(&heading));
        let pieces: Vec<_> = plain.split_whitespace().collect();
        let is_letter = |piece: &str| piece.len() == 1 && piece.parse::<u32>().is_err();
        for run in pieces.chunk_by(|a, b| is_letter(a) && is_letter(b)) {
            // Initials, as in `C.P.` and `B/T/Q`.
            match VOCABULARY.spellings.get(run.concat().as_str()) {
                Some(spelling) => words.ideas.extend(&spelling.ideas),
                None => run.iter().for_each(|word| words.add(word)),
            }
        }
        // The postal standard's lines, `L1` to `L7`.
        if matches!((&pieces[..], &words.numbers[..]), (["l", ..], [1..=7])) {
            words.ideas.push("line");
        }
        words
    }

    fn add(&mut self, word: &str) {
        if let Ok(number) = word.parse() {
            self.numbers.push(number);
            self.ideas.push("digit");
        } else if let Some(ideas) = VOCABULARY.ideas_of(word) {
            self.ideas.extend(ideas);
        } else if let Some((before, after)) = word.split_once("adresse").or(word.split_once("address")) {
            self.ideas.push("address");
            self.unknown
                .extend([before, after].into_iter().filter(|rest| !rest.is_empty()).map(String::from));
        } else {
            self.unknown.push(word.into());
        }
    }
}

/// Drops the brackets of `Type de voie (rue, avenue, etc.)` and `CP (5 chiffres)`, and not of `Adresse (livraison)`.
fn without_explanation(heading: &str) -> String {
    let Some((before, rest)) = heading.split_once('(') else { return heading.into() };
    let (within, after) = rest.split_once(')').unwrap_or((rest, ""));
    let explains = within.contains([',', ':'])
        || within.starts_with(|c: char| c.is_ascii_digit())
        || within.split(' ').count() > 2;
    if explains { format!("{before} {after}") } else { heading.into() }
}

/// `codePostal2` becomes `code Postal 2`.
pub fn spaced(heading: &str) -> String {
    let mut spaced = String::new();
    let mut previous = ' ';
    for next in heading.chars() {
        if (previous.is_lowercase() && next.is_uppercase())
            || previous.is_ascii_digit() != next.is_ascii_digit()
        {
            spaced.push(' ');
        }
        spaced.push(next);
        previous = next;
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_headings_are_read_however_they_are_spelled() {
        let expected = [
            (
                Role::Line,
                "Adresse|ADR1|Address Line 2|adresse postale|ad_station|L4_NORMALISEE|Adresse du logement|Adresse n°2|adressesociete",
            ),
            (Role::Complement, "Complément d'adresse|COMPDist|Bâtiment|N° appartement|N° logement"),
            (Role::Number, "N°|NUMVOI|numeroVoieEtablissement|housenumber|Street No.|adresse_numero"),
            (
                Role::Suffix,
                "rep|indiceRepetitionEtablissement|Complément de numéro|B/T/Q|compvoie|adrs_repetition",
            ),
            (Role::StreetType, "TYPVOI|Type de voie (rue, avenue, etc.)|Libellé type de voie"),
            (Role::Street, "Rue|ADRVOIENOM|N° et rue|libelleVoie|Street name"),
            (Role::Locality, "Lieu-dit|nom_ld"),
            (Role::FormerTown, "nom_ancienne_commune|Commune déléguée"),
            (Role::PostBox, "ADRBP|Boîte postale|PO Box|POBox|B.P."),
            (
                Role::Postcode,
                "CP|Code postal|ADRCPOST|codepostal|ZIP code|postcode|PostalCode|C.P.|PLZ|Código postal",
            ),
            (Role::PostcodeAndTown, "CP Ville"),
            (Role::Town, "Ville|ADRLIBCOM|nom_commune|Localité|city|Ort|Votre ville|LIBGEO"),
            (Role::Country, "Pays|Country code|country_id"),
            (Role::FormerCitycode, "code_insee_ancienne_commune|ancien_code_commune|commune_deleguee_insee"),
            (Role::Citycode, "code_commune|COMINSEE|DEPCOM|CODGEO|Code INSEE"),
        ];
        for (role, headings) in expected {
            for heading in headings.split('|') {
                assert_eq!(Heading::read(heading).role(), Some(role), "{heading}");
            }
        }
    }

    #[test]
    fn other_headings_speak_for_no_role() {
        let headings = "Nom|Adresse de messagerie|Adresse e-mail|EmailAddress|adressemail|Adresse web|IP address|\
                        Type d'adresse|NUMTEL|Ville de naissance|Nom de l'adresse|Ligne|Lead|Report|Code voie|\
                        dernierNumeroVoieEtablissement|Raison sociale|";
        for heading in headings.split('|') {
            assert_eq!(Heading::read(heading).role(), None, "{heading}");
        }
    }
}
