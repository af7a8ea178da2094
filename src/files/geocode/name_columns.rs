//! Which columns users know a row by: its name and its id. The report shows and searches these, and no others, since
//! the rest of a table may be private.

use crate::files::columns::spaced;
use crate::files::layout::Layout;
use crate::tagging::plain_words;

const MOST: usize = 6;
/// When no heading says that it is a name, the first few columns stand in.
const FIRST_COLUMNS: usize = 3;
/// A phone number has this many digits, and a bank account, a card or a social security number has more.
const DIGITS_OF_A_PHONE: usize = 10;
const DIGITS_OF_A_SIRET: usize = 14;

/// A heading with one of these words names a person or a firm, as `Nom du magasin` does.
const ADDRESSEE_WORDS: &str = "nom noms prenom prenoms name firstname lastname surname fullname raison denomination \
    enseigne societe entreprise company etablissement organisme organisation structure client customer account compte \
    fournisseur adherent membre patient contact destinataire magasin agence rs nomclient";
/// With one of these, it is an id, as `Code client` is.
const ID_WORDS: &str = "id identifiant ref reference code numero num no idclient codeclient numclient";
/// These may be either.
const OTHER_NAME_WORDS: &str = "site libelle intitule titre title matricule dossier siret siren finess uai";
/// With one of these, it is neither, whatever its other words.
const OTHER_DATA: &str = "tel telephone telephones phone portable mobile gsm fax mail mails mel email emails courriel \
    iban bic rib bancaire bank secu securite ss nir carte card passe password acces porte naissance date montant solde \
    ca salaire web postal insee commune departement region voie rue pays naf ape type";

/// The first column needs no such heading.
pub fn name_columns(layout: &Layout) -> Vec<usize> {
    let is_name = |column: usize| {
        [ADDRESSEE_WORDS, ID_WORDS, OTHER_NAME_WORDS].iter().any(|list| has_word(&layout.names[column], list))
    };
    let columns = shareable_columns(layout);
    if columns.clone().any(is_name) {
        columns.filter(|&column| column == 0 || is_name(column)).take(MOST).collect()
    } else {
        columns.take(FIRST_COLUMNS).collect()
    }
}

/// The columns that tell apart the people or firms at one address. An id would tell any two rows apart.
pub fn addressee_columns(layout: &Layout) -> Vec<usize> {
    let heading = |column: usize| layout.names[column].as_str();
    // `N° client` is an id too.
    let is_no_id = |&column: &usize| !has_word(heading(column), ID_WORDS) && !has_word(heading(column), "n");
    let named: Vec<_> = shareable_columns(layout)
        .filter(is_no_id)
        .filter(|&column| has_word(heading(column), ADDRESSEE_WORDS))
        .collect();
    // Users delete repeats, so two people are worse taken for one than one for two.
    if named.is_empty() { name_columns(layout).into_iter().filter(is_no_id).collect() } else { named }
}

/// Whether a cell could hold an e-mail, a phone number or an account, whatever its heading says.
pub fn looks_private(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_siret =
        digits == DIGITS_OF_A_SIRET && value.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ');
    value.contains('@') || (digits >= DIGITS_OF_A_PHONE && !is_siret)
}

/// The user's own columns, but for those of the address and of `OTHER_DATA`.
fn shareable_columns(layout: &Layout) -> impl Iterator<Item = usize> + Clone {
    let columns = layout.kept.iter().map(|column| column.index);
    columns.filter(|&column| !layout.address.contains(column) && !has_word(&layout.names[column], OTHER_DATA))
}

fn has_word(heading: &str, list: &str) -> bool {
    let heading = plain_words(&spaced(heading));
    let mut words = heading.split(|character: char| !character.is_alphabetic());
    words.any(|word| list.split_whitespace().any(|listed| listed == word))
}
