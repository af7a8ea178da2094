//! The names that address files give to their columns, in French and English, and in the neighbours' languages.

use crate::tagging::plain_words;

/// A longer name is a sentence, such as a survey's question.
const MAX_NAME_BYTES: usize = 80;
const MAX_UNKNOWN_WORDS: usize = 3;
const FORMER: &str = "former";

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
    /// It tells namesakes apart, in a table with no postcodes.
    Department,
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
    /// `Localité` is the town, unless another column is.
    pub may_be_hamlet: bool,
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
    Mailbox,
    PostBox,
    Code,
    Postal,
    Postcode,
    Town,
    /// A town or, beside one, a hamlet.
    Settlement,
    Routing,
    Cedex,
    Country,
    /// As in `complément de distribution`.
    Distribution,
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
    (Word::Street, &["rue", "rues", "voie", "voi", "voirie", "street", "str", "road"]),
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
    (Word::PostBox, &["bp"]),
    (Word::Mailbox, &["boite", "bte", "box"]),
    (Word::Code, &["code", "codes", "cod", "cd"]),
    (Word::Postal, &["postal", "postale", "postaux", "post", "pos", "po"]),
    (Word::Postcode, &["cp", "cpost", "cpostal", "zip"]),
    (Word::Town, &["ville", "villes", "commune", "communes", "com", "city", "town", "municipality"]),
    (Word::Settlement, &["localite", "locality"]),
    (Word::Routing, &["acheminement", "distributeur"]),
    (Word::Cedex, &["cedex"]),
    (Word::Country, &["pays", "country"]),
    (Word::Filler, &["de", "du", "d", "la", "le", "l", "ou", "of", "the", "lieu", "bureau", "iso"]),
    (Word::Filler, &["region", "votre", "your", "quel", "quelle", "est", "dans", "habitez", "vous"]),
    (Word::Distribution, &["dist", "distribution"]),
    (Word::Owner("billing"), &["facturation", "facture", "fact", "fac", "billing", "bill", "invoice"]),
    (Word::Owner("delivery"), &["livraison", "livr", "liv", "shipping", "ship", "delivery", "expedition"]),
    (Word::Owner("home"), &["domicile", "personnelle", "personnel", "perso", "home"]),
    (Word::Owner("work"), &["travail", "professionnelle", "professionnel", "pro", "work", "business"]),
    (Word::Owner("head office"), &["siege"]),
    (Word::Owner("mailing"), &["correspondance", "courrier", "mailing"]),
    (Word::Owner("customer"), &["client", "cli", "customer"]),
    (Word::Owner(FORMER), &["ancien", "ancienne", "origine", "old", "former", "previous"]),
    (
        Word::Unrelated,
        &["mail", "email", "mel", "courriel", "messagerie", "electronique", "tel", "telephone"],
    ),
    (Word::Unrelated, &["web", "internet", "url", "ip", "mac", "id", "identifiant", "insee", "cog", "siren"]),
    (Word::Unrelated, &["naissance", "birth", "date", "source", "population"]),
    (Word::Unrelated, &["latitude", "longitude", "lat", "lon", "score", "statut", "status", "certification"]),
    // The results of a geocoder, ours included.
    (Word::Unrelated, &["geocode", "geo", "result", "facteur", "normalized"]),
];

/// These are read only as whole words, since many are short enough to be found within others.
const WHOLE_WORDS: &[(Word, &[&str])] = &[
    (Word::Town, &["vil", "cne"]),
    // German, Dutch, Spanish and Italian.
    (Word::Address, &["anschrift", "direccion", "indirizzo"]),
    (Word::Street, &["strasse", "straat", "straatnaam", "calle"]),
    (Word::Number, &["hausnummer", "hausnr", "huisnummer", "huisnr", "civico"]),
    (Word::Code, &["codigo", "codice"]),
    (Word::Postcode, &["plz", "postleitzahl", "npa", "cap"]),
    (
        Word::Town,
        &["ort", "stadt", "plaats", "woonplaats", "gemeente", "ciudad", "municipio", "citta", "comune"],
    ),
    (Word::Settlement, &["localidad", "poblacion", "localita"]),
    (Word::Country, &["land", "pais", "paese", "nazione"]),
];

/// A column's name, cut into words.
#[derive(Default)]
struct Words {
    known: Vec<Word>,
    unknown: Vec<String>,
    number: u32,
}

impl Words {
    fn of(name: &str) -> Self {
        let mut words = Self::default();
        if name.len() > MAX_NAME_BYTES {
            return words;
        }
        let plain =
            format!(" {} ", plain_words(&spaced(name))).replace(" c p ", " cp ").replace(" b p ", " bp ");
        for word in plain.split_whitespace() {
            if let Ok(number) = word.parse() {
                words.number = number;
            } else if let Some(known) = known_words(word) {
                words.known.extend(known);
            } else if let Some((before, after)) = word.split_once("adresse").or(word.split_once("address")) {
                words.known.push(Word::Address);
                words
                    .unknown
                    .extend([before, after].into_iter().filter(|rest| !rest.is_empty()).map(String::from));
            } else {
                words.unknown.push(word.into());
            }
        }
        // The postal standard's lines, `L1` to `L7`.
        if plain.starts_with(" l ") && (1..=7).contains(&words.number) {
            words.known.push(Word::Line);
        }
        words
    }
}

/// Whether a name says that its column is no part of a postal address, whatever it holds.
pub fn is_unrelated(name: &str) -> bool {
    Words::of(name).known.contains(&Word::Unrelated)
}

/// Whether a name is that of a column of departments or of INSEE codes, and says nothing else, as `Département de
/// naissance` does.
pub fn names_department(name: &str) -> bool {
    const NOUNS: [&str; 6] = ["departement", "department", "dep", "dept", "dpt", "insee"];
    const QUALIFIERS: [&str; 12] =
        ["code", "n", "no", "num", "numero", "nom", "libelle", "de", "du", "la", "commune", "com"];
    let plain = plain_words(&spaced(name));
    let mut others = plain.split(' ').filter(|word| !QUALIFIERS.contains(word)).peekable();
    others.peek().is_some() && others.all(|word| NOUNS.contains(&word))
}

impl ColumnName {
    /// For a column that is told by its values.
    pub fn of(part: Part) -> Self {
        Self {
            part,
            owner: String::new(),
            has_usual_owner: true,
            keyword: None,
            number: 0,
            is_vague: false,
            is_fallback: false,
            may_be_hamlet: false,
        }
    }

    /// `None` if it names no part of a postal address.
    pub fn read(name: &str) -> Option<Self> {
        let Words { known: words, unknown, number } = Words::of(name);
        let has = |word| words.contains(&word);
        if has(Word::Unrelated) || unknown.len() > MAX_UNKNOWN_WORDS {
            return None;
        }
        let building =
            words.iter().find_map(|word| if let Word::Building(name) = word { Some(*name) } else { None });
        let part = part_of(&words, building.is_some(), number)?;
        let usual =
            words.iter().filter_map(|word| if let Word::Owner(name) = word { Some(*name) } else { None });
        Some(Self {
            part,
            owner: usual.chain(unknown.iter().map(String::as_str)).collect::<Vec<_>>().join(" "),
            has_usual_owner: unknown.is_empty(),
            keyword: match part {
                Part::Complement if has(Word::Mailbox) => Some("Boîte"),
                Part::Complement => Some(building.unwrap_or("Complément")),
                Part::PostBox => Some("BP"),
                Part::Cedex => Some("Cedex"),
                _ => None,
            },
            number,
            is_vague: match part {
                Part::Number | Part::Suffix | Part::StreetType => !has(Word::Street) && !has(Word::House),
                Part::Complement => !has(Word::Address) && !has(Word::Distribution),
                _ => false,
            },
            is_fallback: has(Word::Whole) || has(Word::Routing),
            may_be_hamlet: has(Word::Settlement) && !has(Word::Town),
        })
    }

    /// Such as `Ancienne commune` or `Pays d'origine`.
    pub fn is_former(&self) -> bool {
        self.owner.contains(FORMER)
    }
}

fn part_of(words: &[Word], names_building: bool, number: u32) -> Option<Part> {
    let has = |word| words.contains(&word);
    let names_postcode = has(Word::Postcode) || (has(Word::Code) && has(Word::Postal));
    let names_town = has(Word::Town) || has(Word::Settlement) || has(Word::Routing);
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
        () if has(Word::PostBox) || (has(Word::Mailbox) && has(Word::Postal)) => Part::PostBox,
        () if has(Word::Mailbox) => Part::Complement,
        () if has(Word::Locality) => Part::Locality,
        () if has(Word::Suffix) && !has(Word::Address) => Part::Suffix,
        () if has(Word::Complement) && has(Word::Number) => Part::Suffix,
        () if has(Word::Complement) => Part::Complement,
        () if has(Word::Street) && is_named => Part::Street,
        () if names_building && !has(Word::Address) => Part::Complement,
        () if has(Word::Address) && number > 0 && !has(Word::Street) => Part::Line,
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
    if let Some((known, _)) = spellings(WORDS).chain(spellings(WHOLE_WORDS)).find(|&(_, text)| text == word) {
        return Some(vec![known]);
    }
    // For each length, the words that make the start of that length.
    let mut starts = vec![None; word.len() + 1];
    starts[0] = Some(Vec::new());
    for (at, _) in word.char_indices() {
        let Some(before) = starts[at].take() else { continue };
        // Single letters would fit anywhere, and `lead` is not `le ad`.
        let fits = |&(known, text): &(Word, &str)| {
            text.len() > 1 && word[at..].starts_with(text) && (at > 0 || known != Word::Filler)
        };
        for (known, text) in spellings(WORDS).filter(fits) {
            starts[at + text.len()].get_or_insert_with(|| [&before[..], &[known]].concat());
        }
    }
    starts.pop().flatten()
}

fn spellings(table: &'static [(Word, &[&str])]) -> impl Iterator<Item = (Word, &'static str)> {
    table.iter().flat_map(|&(known, spellings)| spellings.iter().map(move |&text| (known, text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_names_are_read_however_they_are_spelled() {
        let expected = [
            (
                Part::Line,
                "Adresse|ADR1|Address Line 2|adresse postale|ad_station|L4_NORMALISEE|Adresse n°2|adressesociete",
            ),
            (Part::Complement, "Complément d'adresse|COMPDist|Bâtiment|N° appartement"),
            (Part::Number, "N°|NUMVOI|numeroVoieEtablissement|housenumber|Street No."),
            (Part::Suffix, "rep|indiceRepetitionEtablissement|Complément de numéro"),
            (Part::StreetType, "TYPVOI|Type de voie"),
            (Part::Street, "Rue|ADRVOIENOM|N° et rue|libelleVoie|Street name"),
            (Part::Locality, "Lieu-dit|nom_ld"),
            (Part::PostBox, "ADRBP|Boîte postale|PO Box|POBox|B.P."),
            (
                Part::Postcode,
                "CP|Code postal|ADRCPOST|codepostal|ZIP code|postcode|PostalCode|C.P.|PLZ|Código postal",
            ),
            (Part::PostcodeAndTown, "CP Ville"),
            (Part::Town, "Ville|ADRLIBCOM|nom_commune|Localité|city|Ort|Votre ville"),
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
                     Type d'adresse|code_commune|COMINSEE|NUMTEL|Ville de naissance|Nom de l'adresse|Ligne|Lead|Report|";
        for name in names.split('|') {
            assert_eq!(ColumnName::read(name), None, "{name}");
        }
    }
}
