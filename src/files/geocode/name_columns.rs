//! Which columns users know a row by: its name and its id. The report shows and searches these, and no others, since
//! the rest of a table may be private.

use crate::country::france::cells::DIGITS_OF_A_PHONE;
use crate::files::Row;
use crate::files::columns::spaced;
use crate::files::layout::Layout;
use crate::tagging::plain_words;

const MOST: usize = 6;
/// When no heading says that it is a name, the first few columns stand in.
const FIRST_COLUMNS: usize = 3;
const DIGITS_OF_A_SIRET: usize = 14;

/// A heading with one of these words names a person or a firm, whatever its other words: `Nom de naissance`.
const NAME_WORDS: &str = "nom noms prenom prenoms name firstname lastname surname fullname nomclient";
/// So does one with one of these, unless it holds other data: `Client`, and not `Téléphone client`.
const PARTY_WORDS: &str = "raison rs denomination enseigne societe entreprise company etablissement organisme \
    organisation client customer destinataire fournisseur adherent membre patient locataire titulaire occupant \
    proprietaire beneficiaire interlocuteur account compte contact structure magasin agence";
/// With one of these, it is an id, as `Code client` is.
const ID_WORDS: &str = "id identifiant ref reference code numero num no idclient codeclient numclient";
/// These may be a name or an id.
const VAGUE_WORDS: &str = "site libelle intitule titre title matricule dossier siret siren finess uai";
const OTHER_DATA: &str = "tel telephone telephones phone portable mobile gsm fax mail mails mel email emails courriel \
    iban bic rib bancaire bank secu securite ss nir carte card passe password acces porte naissance date montant solde \
    ca salaire web postal insee commune departement region voie rue pays naf ape type";

/// The columns that the report shows: the first, and those that are headed as a name or an id.
pub fn name_columns(layout: &Layout) -> Vec<usize> {
    let has = |column: usize, list| has_word(&layout.names[column], list);
    let is_name =
        |column| [NAME_WORDS, PARTY_WORDS, ID_WORDS, VAGUE_WORDS].into_iter().any(|list| has(column, list));
    let columns = own_columns(layout).filter(|&column| !has(column, OTHER_DATA));
    if columns.clone().any(is_name) {
        columns.filter(|&column| column == 0 || is_name(column)).take(MOST).collect()
    } else {
        columns.take(FIRST_COLUMNS).collect()
    }
}

/// The cells that tell a row from the other people or firms at its address, joined.
pub fn addressee(row: Row) -> String {
    let layout = row.layout();
    let (columns, are_named) = layout.addressee_columns.get_or_init(|| addressee_columns(layout));
    let mut cells: Vec<_> = columns.iter().map(|&column| row.value(column).into_text()).collect();
    let has_letter = |cell: &str| cell.contains(char::is_alphabetic);
    // Beside a name, a number under `Compte` or `Contact` is an id or a phone.
    if *are_named && cells.iter().any(|cell| has_letter(cell)) {
        cells.retain(|cell| has_letter(cell));
    }
    cells.join(" ")
}

/// Their columns, and whether the headings say so. If none does, any column may be one, since users delete repeats.
fn addressee_columns(layout: &Layout) -> (Vec<usize>, bool) {
    let has = |column: usize, list| has_word(&layout.names[column], list);
    // An id, such as `N° client`, would tell any two rows apart.
    let columns = own_columns(layout).filter(|&column| !has(column, ID_WORDS) && !has(column, "n"));
    let columns = columns.filter(|&column| has(column, NAME_WORDS) || !has(column, OTHER_DATA));
    let named: Vec<_> =
        columns.clone().filter(|&column| has(column, NAME_WORDS) || has(column, PARTY_WORDS)).collect();
    if named.is_empty() { (columns.take(MOST).collect(), false) } else { (named, true) }
}

/// A cell without the words that could be an e-mail, a phone number or an account, whatever its heading says.
pub fn without_private_words(value: &str) -> String {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_siret = digits == DIGITS_OF_A_SIRET
        && !value.starts_with("00")
        && value.chars().all(|c| c.is_ascii_digit() || c.is_whitespace());
    let has_long_number = digits >= DIGITS_OF_A_PHONE && !is_siret;
    let is_private =
        |word: &str| word.contains('@') || (has_long_number && word.contains(|c: char| c.is_ascii_digit()));
    // People leave spaces around an `@`.
    let value = value.split('@').map(str::trim).collect::<Vec<_>>().join("@");
    value.split_inclusive(char::is_whitespace).filter(|word| !is_private(word)).collect()
}

/// The user's own, but for those of the address.
fn own_columns(layout: &Layout) -> impl Iterator<Item = usize> + Clone {
    layout.kept.iter().map(|column| column.index).filter(|&column| !layout.address.contains(column))
}

fn has_word(heading: &str, list: &str) -> bool {
    let heading = plain_words(&spaced(heading));
    let mut words = heading.split(|character: char| !character.is_alphabetic());
    words.any(|word| list.split_whitespace().any(|listed| listed == word))
}
