//! Which columns users know a row by: its name and its id. The report shows and searches these, and no others, since
//! the rest of a table may be private.

use crate::files::columns::spaced;
use crate::files::layout::Layout;
use crate::tagging::plain_words;

const MOST: usize = 6;
/// When no heading says that it is a name, the first few columns stand in.
const FIRST_COLUMNS: usize = 3;

/// A heading counts if it has one of these words, as `Code client` and `Nom du magasin` do.
const WORDS: &str = "nom noms prenom prenoms name firstname lastname surname fullname raison denomination enseigne \
    societe entreprise company etablissement organisme organisation structure client customer account compte \
    fournisseur adherent membre patient contact destinataire magasin agence site libelle intitule titre title \
    id identifiant ref reference code numero num no matricule dossier siret siren finess uai rs nomclient idclient \
    codeclient numclient";
/// Unless it also has one of these.
const OTHER_DATA: &str = "tel telephone phone portable mobile fax mail email courriel iban bic secu securite nir \
    carte card passe password acces porte naissance date montant solde ca salaire web postal insee commune departement \
    region voie rue pays naf ape";
const ADDRESSEE_WORDS: &str = "nom noms prenom prenoms name firstname lastname surname fullname raison denomination \
    enseigne societe entreprise company client customer destinataire rs nomclient";
const ID_WORDS: &str = "id identifiant ref reference code numero num no n type";

/// Among the user's own columns that hold no part of the address. The first column needs no such heading.
pub fn name_columns(layout: &Layout) -> Vec<usize> {
    let columns =
        layout.kept.iter().map(|column| column.index).filter(|&index| !layout.address.contains(index));
    let has_word = |column: usize, list: &str| has_word(&layout.names[column], list);
    let shareable = columns.filter(|&column| !has_word(column, OTHER_DATA));
    if shareable.clone().any(|column| has_word(column, WORDS)) {
        shareable.filter(|&column| column == 0 || has_word(column, WORDS)).take(MOST).collect()
    } else {
        shareable.take(FIRST_COLUMNS).collect()
    }
}

/// Those of them that name a person or a firm. An id would tell any two rows apart.
pub fn addressee_columns(layout: &Layout) -> Vec<usize> {
    let names_one = |heading: &str| has_word(heading, ADDRESSEE_WORDS) && !has_word(heading, ID_WORDS);
    name_columns(layout).into_iter().filter(|&column| names_one(&layout.names[column])).collect()
}

fn has_word(heading: &str, list: &str) -> bool {
    let heading = plain_words(&spaced(heading));
    let mut words = heading.split(|character: char| !character.is_alphabetic());
    words.any(|word| list.split_whitespace().any(|listed| listed == word))
}
