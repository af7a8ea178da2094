//! Which columns users know a row by: its name and its id. The report shows and searches these, and no others, since
//! the rest of a table may be private.

use crate::country::digit_runs;
use crate::country::france::cells::DIGITS_OF_A_PHONE;
use crate::files::Row;
use crate::files::columns::spaced;
use crate::files::layout::{AddresseeColumns, Layout};
use crate::tagging::plain_words;

const MOST: usize = 6;
/// When no heading says that it is a name, the first few columns stand in.
const FIRST_COLUMNS: usize = 3;

/// A heading with one of these words names a person or a firm, whatever its other words: `Nom de naissance`.
const NAME_WORDS: &str = "nom noms prenom prenoms name firstname lastname surname fullname nomclient";
/// So does one with one of these, unless it holds other data: `Client`, and not `Téléphone client`.
const PARTY_WORDS: &str = "raison rs denomination enseigne societe entreprise company etablissement organisme \
    organisation client customer destinataire fournisseur adherent membre patient locataire titulaire occupant \
    proprietaire beneficiaire interlocuteur";
/// These head a name in some tables, and a number or a branch in others.
const CONTACT_WORDS: &str = "account compte contact structure magasin agence";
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
    let is_name = |column| {
        [NAME_WORDS, PARTY_WORDS, CONTACT_WORDS, ID_WORDS, VAGUE_WORDS]
            .into_iter()
            .any(|list| has(column, list))
    };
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
    let AddresseeColumns { names, contacts } =
        layout.addressee_columns.get_or_init(|| addressee_columns(layout));
    let cell = |&column: &usize| row.value(column).into_text();
    let has_letter = |cell: &str| cell.contains(char::is_alphabetic);
    let mut cells: Vec<_> = names.iter().map(cell).collect();
    let has_name = cells.iter().any(|cell| has_letter(cell));
    // Beside a name, a number under `Compte` or `Contact` is an id or a phone.
    cells.extend(contacts.iter().map(cell).filter(|cell| has_letter(cell) || !has_name));
    cells.join(" ")
}

/// If no heading says that it is a name, any column may be one. Users delete repeats, so it is safer to miss one.
fn addressee_columns(layout: &Layout) -> AddresseeColumns {
    let has = |column: usize, list| has_word(&layout.names[column], list);
    // An id, such as `N° client`, would tell any two rows apart.
    let columns = own_columns(layout).filter(|&column| !has(column, ID_WORDS) && !has(column, "n"));
    let (contacts, mut names): (Vec<_>, Vec<_>) = columns
        .filter(|&column| has(column, NAME_WORDS) || !has(column, OTHER_DATA))
        .partition(|&column| has(column, CONTACT_WORDS) && !has(column, NAME_WORDS));
    let is_named = |&column: &usize| has(column, NAME_WORDS) || has(column, PARTY_WORDS);
    if names.iter().any(is_named) {
        names.retain(is_named);
    } else {
        names.truncate(MOST);
    }
    AddresseeColumns { names, contacts }
}

/// A cell without the words that could be an e-mail, a phone number or an account, whatever its heading says.
pub fn without_private_words(value: &str) -> String {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let has_long_number = digits >= DIGITS_OF_A_PHONE && !is_siret(value);
    let is_email = |word: &str| word.contains('@') && word.trim() != "@";
    let is_private =
        |word: &str| is_email(word) || (has_long_number && word.contains(|c: char| c.is_ascii_digit()));
    // People leave spaces around the `@` of an e-mail. With no domain after it, it is a name's: `Bed @ Home`.
    let has_domain = value.split_once('@').is_some_and(|(_, rest)| rest.contains('.'));
    let joined = has_domain.then(|| value.split('@').map(str::trim).collect::<Vec<_>>().join("@"));
    let words = joined.as_deref().unwrap_or(value).split_inclusive(char::is_whitespace);
    words.filter(|word| !is_private(word)).collect()
}

/// In one piece or in its usual groups. A phone number from abroad may be as long, and starts with `00`.
fn is_siret(value: &str) -> bool {
    let groups: Vec<_> = digit_runs(value).map(str::len).collect();
    matches!(groups[..], [14] | [9, 5] | [3, 3, 3, 5])
        && !value.starts_with(['+', '('])
        && !value.starts_with("00")
        && !value.contains(char::is_alphabetic)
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
