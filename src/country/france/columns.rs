//! The names that address files give to their columns, in French and in English.

use super::is_street_type;
use crate::tagging::plain_words;

/// A longer name is a sentence, such as a survey's question.
const MAX_NAME_BYTES: usize = 80;
const MAX_UNKNOWN_WORDS: usize = 3;

/// What a column holds of an address, in postal order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// A flat, a floor, a building or any other complement.
    Complement,
    /// Any line of the address, or all of it.
    Line,
    Number,
    Suffix,
    StreetType,
    Street,
    Locality,
    PostBox,
    PostcodeAndTown,
    Postcode,
    Town,
    Cedex,
    Country,
}

/// What a column's name says.
#[derive(Debug, Clone, PartialEq)]
pub struct ColumnName {
    pub part: Part,
    /// Whose address it is, such as `billing`: the words that name no part. Often empty.
    pub owner: String,
    /// Whether all of `owner` is a usual way to tell addresses apart.
    pub has_usual_owner: bool,
    /// What a bare value needs before it: `12` under `BP` means `BP 12`.
    pub keyword: Option<&'static str>,
    /// The `2` of `Adresse 2`, or 0.
    pub number: u32,
    /// `N°` or `Type` is part of an address only next to its street.
    pub is_vague: bool,
    /// It repeats other columns where they exist, as `Adresse complète` does.
    pub is_fallback: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Address,
    Line,
    Whole,
    Number,
    House,
    Suffix,
    Type,
    Street,
    Name,
    Label,
    And,
    Complement,
    Building(&'static str),
    Locality,
    PostBox,
    Code,
    Postal,
    Postcode,
    Town,
    Routing,
    Cedex,
    Country,
    Filler,
    Owner(&'static str),
    /// With one of these, a column is no part of a postal address.
    Unrelated,
}

const WORDS: &[(Word, &[&str])] = &[
    (
        Word::Address,
        &["adresse", "adresses", "address", "addresse", "adress", "adres", "adrs", "adr", "addr", "ad"],
    ),
    (Word::Line, &["ligne", "line", "lig"]),
    (Word::Whole, &["complete", "complet", "full", "formatted"]),
    (Word::Number, &["numero", "number", "num", "no", "nr", "n"]),
    (Word::House, &["house", "maison"]),
    (
        Word::Suffix,
        &["repetition", "rep", "indice", "ind", "suffixe", "suffix", "extension", "btq", "bis", "ter"],
    ),
    (Word::Type, &["type", "typ", "nature"]),
    (Word::Street, &["rue", "voie", "voi", "voirie", "street", "str", "road"]),
    (Word::Name, &["nom", "name"]),
    (Word::Label, &["libelle", "lib", "label"]),
    (Word::And, &["et", "and"]),
    (
        Word::Complement,
        &["complement", "complements", "complementaire", "compl", "comp", "cplt", "cpl", "suite"],
    ),
    (Word::Building("Bâtiment"), &["batiment", "bat", "building", "immeuble"]),
    (Word::Building("Résidence"), &["residence"]),
    (Word::Building("Escalier"), &["escalier"]),
    (Word::Building("Étage"), &["etage", "floor"]),
    (Word::Building("Appartement"), &["appartement", "apartment", "appart", "appt", "apt"]),
    (Word::Locality, &["lieudit", "dit", "ld", "hameau"]),
    (Word::PostBox, &["bp", "boite", "pobox", "box"]),
    (Word::Code, &["code", "cod", "cd"]),
    (Word::Postal, &["postal", "postale", "post", "pos"]),
    (Word::Postcode, &["cp", "cpost", "cpostal", "zip", "plz", "npa"]),
    (Word::Town, &["ville", "commune", "com", "city", "town", "localite", "locality", "municipality"]),
    (Word::Routing, &["acheminement", "distributeur"]),
    (Word::Cedex, &["cedex"]),
    (Word::Country, &["pays", "country"]),
    (Word::Filler, &["de", "du", "d", "la", "le", "l", "ou", "of", "the", "lieu", "bureau", "po", "iso"]),
    (Word::Filler, &["dist", "distribution"]),
    (Word::Owner("billing"), &["facturation", "facture", "fact", "fac", "billing", "bill", "invoice"]),
    (Word::Owner("delivery"), &["livraison", "livr", "liv", "shipping", "ship", "delivery", "expedition"]),
    (Word::Owner("home"), &["domicile", "personnelle", "personnel", "perso", "home"]),
    (Word::Owner("work"), &["travail", "professionnelle", "professionnel", "pro", "work", "business"]),
    (Word::Owner("head office"), &["siege"]),
    (Word::Owner("mailing"), &["correspondance", "courrier", "mailing"]),
    (Word::Owner("customer"), &["client", "cli", "customer"]),
    (
        Word::Unrelated,
        &["mail", "email", "mel", "courriel", "messagerie", "electronique", "tel", "telephone"],
    ),
    (Word::Unrelated, &["web", "internet", "url", "ip", "mac", "id", "identifiant", "insee", "cog", "siren"]),
    (
        Word::Unrelated,
        &["naissance", "birth", "origine", "ancien", "ancienne", "date", "source", "population"],
    ),
    (Word::Unrelated, &["latitude", "longitude", "lat", "lon", "score", "statut", "status", "certification"]),
    // The results of a geocoder, ours included.
    (Word::Unrelated, &["geocode", "geo", "result", "facteur", "normalized"]),
];

impl ColumnName {
    /// `None` if it names no part of a postal address.
    pub fn read(name: &str) -> Option<Self> {
        if name.len() > MAX_NAME_BYTES {
            return None;
        }
        let plain = plain_words(&spaced(&name.replace("C.P", "CP").replace("B.P", "BP")));
        let mut words = Vec::new();
        let mut unknown = Vec::new();
        let mut number = 0;
        for word in plain.split_whitespace() {
            match (word.parse(), known_words(word)) {
                (Ok(value), _) => number = value,
                (_, Some(known)) => words.extend(known),
                _ => match word.split_once("adresse").or_else(|| word.split_once("address")) {
                    Some((before, after)) => {
                        words.push(Word::Address);
                        unknown.extend([before, after].into_iter().filter(|rest| !rest.is_empty()));
                    }
                    None => unknown.push(word),
                },
            }
        }
        // The postal standard's lines, `L1` to `L7`.
        if plain.starts_with("l ") && (1..=7).contains(&number) {
            words.push(Word::Line);
        }
        if words.contains(&Word::Unrelated) || unknown.len() > MAX_UNKNOWN_WORDS {
            return None;
        }
        let has = |word| words.contains(&word);
        let building =
            words.iter().find_map(|word| if let Word::Building(name) = word { Some(*name) } else { None });
        let part = part_of(&words, building.is_some(), number)?;
        let usual =
            words.iter().filter_map(|word| if let Word::Owner(name) = word { Some(*name) } else { None });
        Some(Self {
            part,
            owner: usual.chain(unknown.iter().copied()).collect::<Vec<_>>().join(" "),
            has_usual_owner: unknown.is_empty(),
            keyword: match part {
                Part::Complement => building,
                Part::PostBox => Some("BP"),
                Part::Cedex => Some("Cedex"),
                _ => None,
            },
            number,
            is_vague: match part {
                Part::Number | Part::Suffix | Part::StreetType => !has(Word::Street) && !has(Word::House),
                Part::Complement => !has(Word::Address),
                _ => false,
            },
            is_fallback: has(Word::Whole) || has(Word::Routing),
        })
    }
}

fn part_of(words: &[Word], names_building: bool, number: u32) -> Option<Part> {
    let has = |word| words.contains(&word);
    let names_postcode = has(Word::Postcode) || (has(Word::Code) && has(Word::Postal));
    let names_town = has(Word::Town) || has(Word::Routing);
    let is_named = has(Word::Name) || has(Word::Label) || has(Word::And);
    Some(match () {
        () if has(Word::Street) && (names_postcode || names_town) => Part::Line,
        () if names_postcode && names_town => Part::PostcodeAndTown,
        () if names_postcode => Part::Postcode,
        () if has(Word::Country) => Part::Country,
        // Of a commune or a street.
        () if has(Word::Code) => return None,
        () if has(Word::Type) && !has(Word::Street) && words.len() > 1 => return None,
        () if names_town => (!has(Word::Number)).then_some(Part::Town)?,
        () if has(Word::Cedex) => (!is_named).then_some(Part::Cedex)?,
        () if has(Word::PostBox) => Part::PostBox,
        () if has(Word::Locality) => Part::Locality,
        () if has(Word::Suffix) && !has(Word::Address) => Part::Suffix,
        () if has(Word::Complement) && has(Word::Number) => Part::Suffix,
        () if has(Word::Complement) => Part::Complement,
        () if has(Word::Street) && is_named => Part::Street,
        () if names_building && !has(Word::Address) => Part::Complement,
        () if has(Word::Number) && !has(Word::Line) => Part::Number,
        () if has(Word::Type) => Part::StreetType,
        () if has(Word::Street) => Part::Street,
        () if has(Word::Name) => return None,
        () if has(Word::Address) || (has(Word::Line) && number > 0) => Part::Line,
        () => return None,
    })
}

/// `codePostal2` becomes `code Postal 2`.
fn spaced(name: &str) -> String {
    let mut spaced = String::new();
    let mut previous = ' ';
    for next in name.chars() {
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

/// The known words that `word` is made of, as `adrlibcom` is of three.
fn known_words(word: &str) -> Option<Vec<Word>> {
    let spellings =
        || WORDS.iter().flat_map(|&(known, spellings)| spellings.iter().map(move |&text| (known, text)));
    if let Some((known, _)) = spellings().find(|&(_, text)| text == word) {
        return Some(vec![known]);
    }
    // For each length, the words that make the start of that length. Single letters would fit anywhere.
    let mut starts = vec![None; word.len() + 1];
    starts[0] = Some(Vec::new());
    for (at, _) in word.char_indices() {
        let Some(before) = starts[at].take() else { continue };
        for (known, text) in spellings().filter(|(_, text)| text.len() > 1 && word[at..].starts_with(text)) {
            starts[at + text.len()].get_or_insert_with(|| [&before[..], &[known]].concat());
        }
    }
    starts.pop().flatten()
}

/// Whether a cell holds a street, or a postcode with its town.
pub fn looks_like_address(value: &str) -> bool {
    const SHORT_TYPES: [&str; 8] = ["av", "ave", "bd", "bld", "ch", "imp", "pl", "rte"];
    let plain = plain_words(value);
    let words: Vec<_> = plain.split(' ').collect();
    let is_name = |word: &str| word.starts_with(char::is_alphabetic);
    words.windows(2).any(|pair| {
        is_street_type(pair[0])
            || SHORT_TYPES.contains(&pair[0])
            || (is_postcode(pair[0]) && is_name(pair[1]))
    })
}

pub fn is_postcode(value: &str) -> bool {
    value.len() == 5 && value.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a cell holds a house number alone, such as `12`, `12 bis` or `12-14`.
pub fn is_house_number(value: &str) -> bool {
    let rest = value.trim_start_matches(|c: char| c.is_ascii_digit());
    let suffix =
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || " -/".contains(c)).trim_end_matches(',');
    (1..=4).contains(&(value.len() - rest.len()))
        && value.len() <= 10
        && (suffix.len() <= 1
            || ["bis", "ter", "quater"].iter().any(|word| suffix.eq_ignore_ascii_case(word)))
}

/// Whether a cell says that there is no value.
pub fn is_placeholder(value: &str) -> bool {
    ["", "-", "--", ".", "?", "0", "99999", "null", "none", "nan", "n/a", "\\n", "néant"]
        .iter()
        .any(|placeholder| value.eq_ignore_ascii_case(placeholder))
}

/// In local data, a `Pays` column may hold an area such as the `Pays de Brest`.
pub fn is_local_area(value: &str) -> bool {
    let plain = plain_words(value);
    plain.starts_with("pays ") && !["pays bas", "pays de galles"].contains(&plain.as_str())
}

pub fn is_yes_or_no(value: &str) -> bool {
    ["oui", "non", "vrai", "faux", "yes", "no", "true", "false"]
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_names_are_read_however_they_are_spelled() {
        let expected = [
            (
                Part::Line,
                "Adresse|ADR1|Address Line 2|adresse postale|ad_station|L4_NORMALISEE|adressesociete",
            ),
            (Part::Complement, "Complément d'adresse|COMPDist|Bâtiment|N° appartement"),
            (Part::Number, "N°|NUMVOI|numeroVoieEtablissement|housenumber|Street No."),
            (Part::Suffix, "rep|indiceRepetitionEtablissement|Complément de numéro"),
            (Part::StreetType, "TYPVOI|Type de voie"),
            (Part::Street, "Rue|ADRVOIENOM|N° et rue|libelleVoie|Street name"),
            (Part::Locality, "Lieu-dit|nom_ld"),
            (Part::PostBox, "ADRBP|Boîte postale|PO Box"),
            (Part::Postcode, "CP|Code postal|ADRCPOST|codepostal|ZIP code|postcode|PostalCode|C.P."),
            (Part::PostcodeAndTown, "CP Ville"),
            (Part::Town, "Ville|ADRLIBCOM|nom_commune|Localité|city"),
            (Part::Country, "Pays|Country code"),
        ];
        for (part, names) in expected {
            for name in names.split('|') {
                assert_eq!(ColumnName::read(name).map(|name| name.part), Some(part), "{name}");
            }
        }
    }

    #[test]
    fn other_columns_are_no_part_of_an_address() {
        let names = "Nom|Adresse de messagerie|Adresse e-mail|EmailAddress|adressemail|Adresse web|IP address|\
                     Type d'adresse|code_commune|COMINSEE|NUMTEL|Ville de naissance|Nom de l'adresse|Ligne|";
        for name in names.split('|') {
            assert_eq!(ColumnName::read(name), None, "{name}");
        }
    }
}
