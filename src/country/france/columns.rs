//! What a column's heading says of its role in an address. The words and their weights are in `headings.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::tagging::plain_words;

/// A longer heading is a sentence, such as a survey's question.
const MAX_HEADING_BYTES: usize = 120;
/// Past this, the known words may be there by chance.
const MAX_UNKNOWN_WORDS: usize = 3;
/// The weight of a role that the heading's line does not list.
const UNLISTED: i32 = -3;

/// What a column holds of an address, in postal order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A flat, a floor, a building or any other complement.
    Complement,
    /// Any line of the address, or all of it.
    Line,
    /// All of it, which other columns may also give in parts.
    FullAddress,
    Number,
    Suffix,
    StreetType,
    Street,
    Locality,
    /// A commune that is now part of the town.
    FormerTown,
    PostBox,
    PostcodeAndTown,
    Postcode,
    Town,
    Cedex,
    Department,
    Country,
    /// Of Paris, Lyon or Marseille.
    Arrondissement,
    FormerCitycode,
    /// An INSEE code, or its last three digits.
    Citycode,
}

impl Role {
    /// In the order of the variants, each with its name in `headings.txt` and for `--column`.
    pub const NAMED: [(Self, &str); 19] = [
        (Self::Complement, "complement"),
        (Self::Line, "line"),
        (Self::FullAddress, "full_address"),
        (Self::Number, "number"),
        (Self::Suffix, "suffix"),
        (Self::StreetType, "street_type"),
        (Self::Street, "street"),
        (Self::Locality, "locality"),
        (Self::FormerTown, "former_town"),
        (Self::PostBox, "box"),
        (Self::PostcodeAndTown, "postcode_and_town"),
        (Self::Postcode, "postcode"),
        (Self::Town, "town"),
        (Self::Cedex, "cedex"),
        (Self::Department, "department"),
        (Self::Country, "country"),
        (Self::Arrondissement, "arrondissement"),
        (Self::FormerCitycode, "former_citycode"),
        (Self::Citycode, "citycode"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(_, own)| *own == name).map(|&(role, _)| role)
    }

    /// Whether it can hold a street's name.
    pub fn is_street(self) -> bool {
        matches!(self, Self::Line | Self::FullAddress | Self::Street)
    }

    /// Whether it can tell the commune.
    pub fn is_place(self) -> bool {
        matches!(self, Self::PostcodeAndTown | Self::Postcode | Self::Town | Self::Citycode)
    }
}

/// A number for each role.
#[derive(Debug, Clone, Copy)]
pub struct Weights([i32; Role::NAMED.len()]);

impl Weights {
    pub const RULED_OUT: Self = Self::all(-100);

    const fn all(weight: i32) -> Self {
        Self([weight; _])
    }

    pub fn of(&self, role: Role) -> i32 {
        self.0[role as usize]
    }

    pub fn add(&mut self, role: Role, weight: i32) {
        self.0[role as usize] += weight;
    }

    /// Of several that tie, the first in postal order.
    pub fn best(&self) -> (Role, i32) {
        let weighed = Role::NAMED.map(|(role, _)| (role, self.of(role)));
        weighed.into_iter().fold(weighed[0], |best, next| if next.1 > best.1 { next } else { best })
    }
}

#[derive(Debug, Clone)]
pub struct Heading {
    pub weights: Weights,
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
        let Words { ideas, unknown, numbers } = Words::of(heading);
        let has = |idea: &&str| ideas.contains(idea);
        let rule = VOCABULARY.rules.iter().find(|rule| rule.ideas.iter().all(has));
        let is_blank = heading.trim().is_empty();
        let mut weights = rule.filter(|_| !is_blank).map_or(Weights::all(0), |rule| rule.weights);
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
struct Words {
    ideas: Vec<&'static str>,
    unknown: Vec<String>,
    numbers: Vec<u32>,
}

impl Words {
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
fn spaced(heading: &str) -> String {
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

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::read(include_str!("headings.txt")));

#[derive(Default)]
struct Vocabulary {
    spellings: HashMap<&'static str, Spelling>,
    owners: Vec<&'static str>,
    /// An idea, and its keyword.
    keywords: Vec<(&'static str, &'static str)>,
    rules: Vec<Rule>,
}

#[derive(Default)]
struct Spelling {
    ideas: Vec<&'static str>,
    may_be_glued: bool,
}

struct Rule {
    ideas: Vec<&'static str>,
    weights: Weights,
}

impl Vocabulary {
    fn read(text: &'static str) -> Self {
        let mut vocabulary = Self::default();
        let mut section = "";
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let Some((left, right)) = line.split_once('=').map(|(left, right)| (left.trim(), right.trim()))
            else {
                section = line;
                continue;
            };
            match section {
                "[owners]" => vocabulary.owners.extend(right.split(' ')),
                "[keywords]" => vocabulary.keywords.push((left, right)),
                "[roles]" => vocabulary.rules.push(Rule::read(left, right)),
                _ => {
                    for word in right.split(' ') {
                        let spelling = vocabulary.spellings.entry(word).or_default();
                        spelling.ideas.push(left);
                        // Single letters would fit anywhere.
                        spelling.may_be_glued = section == "[words]" && word.len() > 1;
                    }
                }
            }
        }
        vocabulary
    }

    /// Those of `word`, or of the known words that it is made of, as `adrlibcom` is of three.
    fn ideas_of(&self, word: &str) -> Option<Vec<&'static str>> {
        if let Some(spelling) = self.spellings.get(word) {
            return Some(spelling.ideas.clone());
        }
        // For each length, the ideas of the start of that length.
        let mut starts = vec![None; word.len() + 1];
        starts[0] = Some(Vec::new());
        for start in 0..word.len() {
            let Some(before) = starts[start].take() else { continue };
            for (end, ideas) in starts.iter_mut().enumerate().skip(start + 1) {
                let spelling = word.get(start..end).and_then(|part| self.spellings.get(part));
                // `lead` is not `le ad`.
                let fits = |spelling: &&Spelling| {
                    spelling.may_be_glued && (start > 0 || spelling.ideas != ["filler"])
                };
                if let Some(spelling) = spelling.filter(fits) {
                    ideas.get_or_insert_with(|| [&before[..], &spelling.ideas].concat());
                }
            }
        }
        starts.pop().flatten()
    }
}

impl Rule {
    fn read(ideas: &'static str, weights: &str) -> Self {
        let mut rule = Self { ideas: ideas.split_whitespace().collect(), weights: Weights::all(UNLISTED) };
        if weights.is_empty() {
            rule.weights = Weights::RULED_OUT;
        }
        for entry in weights.split_terminator(", ") {
            let (role, weight) = entry
                .split_once(' ')
                .and_then(|(role, weight)| Role::from_name(role).zip(weight.parse().ok()))
                .expect("the tests read the same file");
            rule.weights.0[role as usize] = weight;
        }
        rule
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rules_use_only_ideas_that_some_word_has() {
        let is_spelt = |idea| VOCABULARY.spellings.values().any(|spelling| spelling.ideas.contains(idea));
        for idea in VOCABULARY.rules.iter().flat_map(|rule| &rule.ideas).chain(&VOCABULARY.owners) {
            assert!(*idea == "digit" || is_spelt(idea), "{idea}");
        }
        assert!(Role::NAMED.iter().enumerate().all(|(index, &(role, _))| role as usize == index));
    }

    #[test]
    fn usual_headings_are_read_however_they_are_spelled() {
        let expected = [
            (
                Role::Line,
                "Adresse|ADR1|Address Line 2|adresse postale|ad_station|L4_NORMALISEE|Adresse n°2|adressesociete",
            ),
            (Role::Complement, "Complément d'adresse|COMPDist|Bâtiment|N° appartement"),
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
