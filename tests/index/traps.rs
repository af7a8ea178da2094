//! Kinds of text that geocoders place wrongly, or refuse though a person is sure. The communes of `traps.csv` are real,
//! and its streets and positions are made up.

use std::sync::LazyLock;

use facteur::geocode::{Geocoder, Kind, Reason};
use serde_json::Value;

use crate::common::{Folder, json_lines};
use crate::{PARSER, geocoder, index_bytes, locate};

const TRAPS: &str = include_str!("traps.csv");
const UNTRUSTED: &str = "not trusted";

static GEOCODER: LazyLock<Geocoder> = LazyLock::new(|| geocoder(TRAPS));

/// The place that is trusted, then its changes.
fn outcome(text: &str) -> String {
    let location = locate(&GEOCODER, text);
    let Some(position) = location.position.as_ref().filter(|_| location.is_trusted()) else {
        return UNTRUSTED.into();
    };
    let changes = location.changes.iter().map(|change| format!(" +{}", change.name()));
    position.distinct_label() + &changes.collect::<String>()
}

/// Each line has a text and its outcome. With `?` before the outcome, trusting nothing is right too.
#[track_caller]
fn assert_outcomes(cases: &str) {
    let mut wrong = Vec::new();
    for (text, expected) in cases.trim().lines().map(|line| line.trim().split_once(" => ").unwrap()) {
        let found = outcome(text);
        if found != expected.trim_start_matches('?') && !(expected.starts_with('?') && found == UNTRUSTED) {
            wrong.push(format!(
                "{text} => {found}, {:?}",
                locate(&GEOCODER, text).candidates.first().map(|best| (&best.label, best.confidence))
            ));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_misspelt_village_is_not_passed_over_for_its_post_town() {
    assert_outcomes(
        "12 rue de la Mairie, Brochont, 21220 Gevrey-Chambertin => ?12 Rue de la Mairie 21220 Brochon +town
        12 rue Haute, Brocon, 21220 Gevrey-Chambertin => ?12 Rue Haute 21220 Brochon +town
        Brochot, 12 rue de la Mairie, 21220 Gevrey-Chambertin => 12 Rue de la Mairie 21220 Gevrey-Chambertin",
    );
}

#[test]
fn a_second_number_that_ends_no_range_is_a_change() {
    assert_outcomes(
        "3/37 route de Beaune 21220 Gevrey-Chambertin => 3 Route de Beaune 21220 Gevrey-Chambertin +number
        3/5 route de Beaune 21220 Gevrey-Chambertin => 3 Route de Beaune 21220 Gevrey-Chambertin
        3-37 route de Beaune 21220 Gevrey-Chambertin => 3 Route de Beaune 21220 Gevrey-Chambertin
        3 200 route de Beaune 21220 Gevrey-Chambertin => ?Route de Beaune 21220 Gevrey-Chambertin +number",
    );
}

#[test]
fn a_village_or_a_former_commune_beside_the_town_tells_twin_streets_apart() {
    assert_outcomes(
        "12 rue de la Mairie, Brochon, 21220 Gevrey-Chambertin => 12 Rue de la Mairie 21220 Brochon
        Brochon, 12 rue de la Mairie, Gevrey-Chambertin => 12 Rue de la Mairie 21220 Brochon
        12 RUE DE LA MAIRIE MOREY SAINT DENIS 21220 GEVREY CHAMBERTIN => 12 Rue de la Mairie 21220 Morey-Saint-Denis
        M. Brochon, 12 rue de la Mairie, 21220 Gevrey-Chambertin => 12 Rue de la Mairie 21220 Gevrey-Chambertin
        3 route de Beaune, Brochon, 21220 Gevrey-Chambertin => not trusted
        3 rue du Stade La Cerlangue 76430 St Romain de Colbosc => 3 Rue du Stade 76430 La Cerlangue
        3 route de la Cerlangue 76430 Saint-Romain-de-Colbosc => 3 Route de la Cerlangue 76430 Saint-Romain-de-Colbosc
        12 rue Jules Ferry, Hellemmes, 59000 Lille => 12 Rue Jules Ferry 59260 Lille (Hellemmes-Lille) +postcode
        12 rue Jules Ferry Hellemmes 59000 Lille => 12 Rue Jules Ferry 59260 Lille (Hellemmes-Lille) +postcode
        12 rue Jules Ferry Lille Hellemmes => 12 Rue Jules Ferry 59260 Lille (Hellemmes-Lille)
        3 rue des Écoles, Annecy (Cran-Gevrier) => 3 Rue des Écoles 74960 Annecy (Cran-Gevrier)
        3 rue Voltaire, Saint-Pol, 59430 Dunkerque => 3 Rue Voltaire 59430 Dunkerque (Saint-Pol-sur-Mer)
        3 rue Voltaire 59430 Dunkerque => not trusted
        3 rue Gambetta, Équeurdreville, 50100 Cherbourg => 3 Rue Gambetta 50120 Cherbourg-en-Cotentin (Équeurdreville-Hainneville) +postcode +town
        12 rue Gambetta 50120 Cherbourg => 12 Rue Gambetta 50120 Cherbourg-en-Cotentin (Équeurdreville-Hainneville) +town
        12 rue de la Mairie, Morey, 21220 Gevrey => 12 Rue de la Mairie 21220 Morey-Saint-Denis
        12 rue de la Mairie, commune de Brochon, 21220 Gevrey-Chambertin => 12 Rue de la Mairie 21220 Brochon
        12 rue des Lilas, St Denis, 01000 Bourg-en-Bresse => 12 Rue des Lilas 01000 Saint-Denis-lès-Bourg
        12 rue des Lilas, le Bourg, 01000 Saint-Denis-lès-Bourg => 12 Rue des Lilas 01000 Saint-Denis-lès-Bourg
        8 rue de l'Eglise, Alvimare, 76640 Fauville-en-Caux => 8 Rue de l'Église 76640 Alvimare
        12 rue Jules Ferry, quartier Helemmes, 59000 Lille => 12 Rue Jules Ferry 59260 Lille (Hellemmes-Lille) +postcode
        12 rue Nationale, Lomme, 59160 Lille => not trusted
        8 rue des Lilas 31500 Toulouse => 8 Rue des Lilas 31500 Toulouse",
    );
}

#[test]
fn a_second_suffix_is_found_or_else_the_first() {
    assert_outcomes(
        "5 bis A rue Jules Verne 75011 Paris => 5bis A Rue Jules Verne 75011 Paris
        5 bis B rue Jules Verne 75011 Paris => 5bis Rue Jules Verne 75011 Paris +suffix",
    );
}

#[test]
fn a_dead_end_is_not_taken_for_the_street_that_it_is_named_after() {
    assert_outcomes(
        "3 rue Vitruve 75020 Paris => not trusted
        3 square Jules Verne 75011 Paris => 3 Rue Jules Verne 75011 Paris +street +street_type",
    );
}

#[test]
fn a_right_postcode_is_not_overruled_to_keep_a_street_type() {
    assert_outcomes(
        "5 rue Pasteur 75015 Paris => ?5 Boulevard Pasteur 75015 Paris +street +street_type
        30 rue Poissonnière 75010 Paris => ?30 Rue du Faubourg Poissonnière 75010 Paris +street
        Rue des Flamboyants, 97306 CAYENNE CEDEX => ?Allée des Flamboyants 97300 Cayenne +street +street_type
        5 rue Pasteur 75724 Paris Cedex 15 => ?5 Boulevard Pasteur 75015 Paris +street +street_type
        9 rue Pasteur 75015 Paris => not trusted
        40 rue Hoche 33200 Bordeaux => ?Rue Hoche 33200 Bordeaux +number
        90 rue Poissonnière Paris => not trusted
        110 rue de Grenelle 75015 Paris => 110 Rue de Grenelle 75007 Paris +postcode",
    );
}

#[test]
fn the_number_and_its_suffix_are_found_wherever_they_stand() {
    assert_outcomes(
        "48 avenue Mozart B 75016 Paris => 48b Avenue Mozart 75016 Paris
        48 avenue Mozart, B, 75016 Paris => 48b Avenue Mozart 75016 Paris
        48 avenue Mozart C 75016 Paris => 48 Avenue Mozart 75016 Paris +suffix
        48 avenue Mozart A Paris => 48 Avenue Mozart 75016 Paris
        1 avenue Mozart Paris bis => 1bis Avenue Mozart 75016 Paris
        1bis-3 avenue Mozart 75016 Paris => 1bis Avenue Mozart 75016 Paris
        5 A1 avenue Mozart 75016 Paris => 5a1 Avenue Mozart 75016 Paris
        3 b route des Fauvins 05000 Gap => 3b Route des Fauvins 05000 Gap
        3 bis route des Fauvins 05000 Gap => 3bis Route des Fauvins 05000 Gap
        30 B rue de Pontoise 95660 Champagne-sur-Oise => 30b Rue de Pontoise 95660 Champagne-sur-Oise
        6 rue César Campinchi, Bastia (2B) => 6 Rue César Campinchi 20200 Bastia
        rue César Campinchi, Bastia 2B => Rue César Campinchi 20200 Bastia
        48 avenue Mozart a 75016 Paris => 48 Avenue Mozart 75016 Paris
        Education nationale 1 bis avenue Mozart 75016 Paris => 1bis Avenue Mozart 75016 Paris
        Education nationale n°110 rue de Grenelle 75007 Paris => 110 Rue de Grenelle 75007 Paris
        Education nationale 110 rue de Grenelle 75007 Paris => 110 Rue de Grenelle 75007 Paris",
    );
}

#[test]
fn a_name_that_a_person_would_accept_is_trusted() {
    assert_outcomes(
        "24 rue Mathurin Moreau 75019 Paris => 24 Avenue Mathurin Moreau 75019 Paris +street +street_type
        110 rue Grenelle 75007 Paris => 110 Rue de Grenelle 75007 Paris +street
        25 rue Georges Sand 75016 Paris => 25 Rue George Sand 75016 Paris
        8 rue des Docteurs Dejerine 75020 Paris => 8 Rue des Docteurs Augusta et Jules Déjérine 75020 Paris +street
        8 quai du Marché Neuf 75004 Paris => 8 Quai du Marché Neuf - Maurice Grimaud 75004 Paris +street
        8 avenue du Général de Gaulle 45000 Orléans => 8 Avenue Charles de Gaulle 45000 Orléans +street
        8 boulevard Kennedy 45000 Orléans => 8 Boulevard John Fitzgerald Kennedy 45000 Orléans +street
        8 rue du Maréchal de Lattre 45000 Orléans => 8 Rue Jean de Lattre de Tassigny 45000 Orléans +street
        8 avenue Delattre de Tassigny 02000 Laon => 8 Avenue du Maréchal de Lattre de Tassigny 02000 Laon +street
        8 rue Jacques Boutrolle 76130 Mont-Saint-Aignan => 8 Rue Jacques Boutrolle d'Estaimbuc 76130 Mont-Saint-Aignan +street
        8 rue Saint-Exupéry 76130 Mont-Saint-Aignan => 8 Rue Antoine de Saint-Exupéry 76130 Mont-Saint-Aignan +street
        8 rue Duguesclin 02000 Laon => 8 Rue Du Guesclin 02000 Laon
        8 rue Le Nain 02000 Laon => 8 Rue Lenain 02000 Laon
        3 rue des 4 vents Figeac => 3 Rue des Quatre Vents 46100 Figeac
        3 rue du 10ème 46100 Figeac => 3 Rue du Dixième 46100 Figeac
        3 rue du 19 mars 62 Figeac => 3 Rue du Dix-Neuf Mars 1962 46100 Figeac
        8 rue du 8 mai 45 51100 Reims => 8 Rue du 8 Mai 1945 51100 Reims
        8 grand'rue 28000 Chartres => 8 Grande Rue 28000 Chartres
        450 RN 7 83460 Les Arcs => 450 Route Nationale 7 83460 Les Arcs
        80 D555 83460 Les Arcs => 80 Route Départementale 555 83460 Les Arcs
        24 AV PTE DE MONTMARTRE 75018 PARIS => 24 Avenue de la Porte de Montmartre 75018 Paris +street
        8 rue Hent Glaz 29000 Quimper => 8 Hent Glaz 29000 Quimper
        3 rue Xerri Karrika 64250 Cambo-les-Bains => 3 Xerri Karrika 64250 Cambo-les-Bains
        Kerhervé 29890 Kerlouan => Route de Kerhervé 29890 Kerlouan +street +street_type
        110 rue de Grenelle sur TPC 75007 Paris => 110 Rue de Grenelle 75007 Paris +street
        1250 route de Bayonne 64300 Orthez => 1250 Route de Bayonne 64300 Orthez (Sainte-Suzanne)
        30 avenue de Wagram 75108 => 30 Avenue de Wagram 75008 Paris
        5 rue de la Liberté 97150 Saint-Martin => 5 Rue de la Liberté 97150 Saint-Martin
        5 rue de la République 97133 St Barth => 5 Rue de la République 97133 Saint-Barthélemy +town",
    );
}

#[test]
fn a_like_name_is_not_trusted() {
    assert_outcomes(
        "1 avenue victoire paris => not trusted
        La Rivière 61350 Saint-Mars-d'Egrenne => not trusted
        La Brosse 61350 Saint-Mars-d'Egrenne => not trusted
        Le Bourg 61350 Saint-Mars-d'Egrenne => not trusted
        Le Bois 61350 Saint-Mars-d'Egrenne => not trusted
        3 rue du Pont 61350 Saint-Mars-d'Egrenne => not trusted
        3 rue des Vignes 26450 Puy-Saint-Martin => not trusted
        110 rue Zorglub Grenelle 75007 Paris => not trusted
        8 rue du 18 juin 1940 76130 Mont-Saint-Aignan => not trusted
        8 avenue du 11 novembre 1943 Reims => not trusted
        80 RD 57C 83460 Les Arcs => not trusted
        80 RD 55 83460 Les Arcs => not trusted
        3 rue du 18 mai 46100 Figeac => not trusted
        3 rue Louis XV 46100 Figeac => not trusted",
    );
}

#[test]
fn two_slight_differences_make_another_street() {
    assert_outcomes(
        "13 rue Robert Delord 05200 Embrun => not trusted
        18 rue des Fausses Braies 05200 Embrun => not trusted
        3 avenue Audibert Zorglub 05200 Embrun => not trusted
        1 rue Alexandre Dumas 05200 Embrun => not trusted
        16 rue du Serre 75009 Paris => not trusted
        7 rue Colette 75013 Paris => not trusted
        7 rue Colette 75017 Paris => 7 Rue Collette 75017 Paris +street",
    );
}

#[test]
fn a_common_name_needs_its_own_type_and_all_its_words() {
    assert_outcomes(
        "10 place de la République 05200 Embrun => not trusted
        5 rue du Port 05200 Embrun => not trusted
        rue Arthur Audibert 05200 Embrun => Avenue Arthur Audibert 05200 Embrun +street +street_type
        5 Lotissement Chemin des Barrières 05200 Embrun => 5 Lotissement Chemin des Barrières 05200 Embrun
        5 Chemin des Barrières 05200 Embrun => 5 Chemin des Barrières 05200 Embrun",
    );
}

#[test]
fn a_house_that_the_base_lists_as_a_street_is_in_its_true_street() {
    assert_outcomes(
        "22P5 rue Cugnot 75018 Paris => 22p5 Rue Cugnot 75018 Paris
        22p5 22P5 Rue Cugnot 75018 Paris => 22p5 Rue Cugnot 75018 Paris
        22 rue Cugnot 75018 Paris => 22 Rue Cugnot 75018 Paris",
    );
    let id = |text| locate(&GEOCODER, text).position.unwrap().id;
    assert_eq!(id("22P5 rue Cugnot 75018 Paris"), "75118_rg16b1_00022_p5");
    assert_eq!(id("rue Cugnot 75018 Paris"), "75118_2485");
    // The base has only `42Z1 Rue Neuve`, which must not stand for the whole street.
    assert!(!id("300 rue Neuve 75018 Paris").contains("kem18l"));
}

#[test]
fn a_kilometre_point_is_no_house() {
    assert_outcomes(
        "PK 4 RN 94 05200 Embrun => not trusted
        Point kilométrique 4 RN 94 05200 Embrun => not trusted
        4 RN 94 05200 Embrun => 4 Route Nationale 94 05200 Embrun",
    );
}

#[test]
fn an_insee_code_that_is_also_a_cedex_code_may_be_either() {
    assert_outcomes(
        "52 rue de Rennes 75106 Paris => 52 Rue de Rennes 75006 Paris
        52 rue de Rennes 75106 Paris 6e => 52 Rue de Rennes 75006 Paris
        43 rue Delambre 75106 Paris => 43 Rue Delambre 75014 Paris
        75106 Paris => not trusted",
    );
}

#[test]
fn a_corner_is_its_first_street_and_two_distant_addresses_are_in_doubt() {
    assert_outcomes(
        "43 RUE DELAMBRE 54 BD EDGAR QUINET 75014 PARIS => 43 Rue Delambre 75014 Paris
        54 bd Edgar Quinet angle rue Delambre 75014 Paris => 54 Boulevard Edgar Quinet 75014 Paris
        chemin des Fauvettes, rue Delambre 75014 Paris => not trusted
        rond-point des Fauvettes, rue Delambre 75014 Paris => Rue Delambre 75014 Paris
        43 RUE DELAMBRE 69 BD BRUNE 75014 PARIS => not trusted
        43 RUE DELAMBRE 12 RUE DES FAUVETTES 75014 PARIS => not trusted",
    );
}

#[test]
fn the_fields_agree_with_the_place() {
    for (text, expected) in [
        ("2 rue de l'Ecole Marie Curie 75013 Paris", "2||rue de l'Ecole Marie Curie|Paris"),
        ("48 avenue Mozart B 75016 Paris", "48|B|avenue Mozart|Paris"),
        ("Education nationale 110 rue de Grenelle 75007 Paris", "110||rue de Grenelle|Paris"),
        ("6 rue César Campinchi, Bastia (2B)", "6||rue César Campinchi|Bastia"),
        ("49 rue de Grenelle 4 r de Grenelle 75007 Paris", "49||rue de Grenelle|Paris"),
        ("43 RUE DELAMBRE 54 BD EDGAR QUINET 75014 PARIS", "43||RUE DELAMBRE|PARIS"),
        ("12 rue de la Mairie Brochon Gevrey-Chambertin", "12||rue de la Mairie|Brochon"),
        ("12 rue de la Mairie, Brochon, 21220 Gevrey-Chambertin", "12||rue de la Mairie|Brochon"),
    ] {
        let (address, _) = GEOCODER.geocode(&PARSER, text).unwrap();
        let fields = ["numero", "rep", "nom_voie", "nom_commune"]
            .map(|label| address.fields.get(label).map_or("", |value| value));
        assert_eq!(fields.join("|"), expected);
        let tagged =
            address.tokens.iter().filter(|token| token.tag.starts_with("B-")).map(|token| token.start);
        assert!(tagged.eq(address.spans.iter().map(|span| span.start)), "{address:?}");
    }
}

#[test]
fn a_missing_number_lies_between_its_neighbours_on_its_side() {
    let position = |number| locate(&GEOCODER, &format!("{number} rue des Arpenteurs Gap")).position.unwrap();
    let [below, missing, above] = [4, 8, 20].map(position);
    assert_eq!(
        (missing.kind, missing.id.as_str(), missing.number.as_str()),
        (Kind::Street, "05061_9030", "")
    );
    assert!((missing.lon - (0.75 * below.lon + 0.25 * above.lon)).abs() < 1e-7, "{missing:?}");
    let beyond = position(500);
    assert!(beyond.lon == above.lon && beyond.radius > 4.0 * missing.radius, "{beyond:?} {missing:?}");
}

#[test]
fn a_tie_between_towns_lists_them_with_their_departments() {
    let location = locate(&GEOCODER, "Saint-Denis");
    let mut labels: Vec<_> = location.candidates.iter().map(|town| town.distinct_label()).collect();
    labels.sort();
    assert_eq!(
        (location.reason, labels),
        (Some(Reason::Tie), vec!["Saint-Denis (93)".into(), "Saint-Denis (974)".into()])
    );
}

#[test]
fn a_town_is_not_trusted_if_the_index_lacks_a_namesake_as_large() {
    for missing in ["97411_", "93066_"] {
        let base: Vec<_> = TRAPS.lines().filter(|line| !line.starts_with(missing)).collect();
        let location = locate(&geocoder(&base.join("\n")), "3 rue de Paris, Saint-Denis");
        assert_eq!(location.reason, Some(Reason::NotIndexed));
    }
}

#[test]
fn the_command_writes_the_corrected_fields_and_counts_each_precision() {
    let folder = Folder::with("base.index", index_bytes(TRAPS));
    let texts =
        "48 avenue Mozart B 75016 Paris\navenue Mozart Paris\n50 avenue Mozart Paris\nGap\nrue Xqzwk Gap\n";
    std::fs::write(folder.path("a.txt"), texts).unwrap();
    let finished = folder.run("geocode --geocoder base.index --input a.txt --output a.csv");
    let counts = "rows: 5, of which 4 are trusted: 1 at a house, 2 in a street, 1 at a town's centre";
    assert!(finished.stderr.contains(counts), "{}", finished.stderr);
    assert!(folder.read("a.csv").contains("48b avenue mozart 75016 paris"));
    let rows: Vec<Value> =
        json_lines(&folder.run("geocode --geocoder base.index --input a.txt --format jsonl").stdout);
    assert_eq!([&rows[0]["fields"]["nom_voie"], &rows[0]["fields"]["rep"]], ["avenue Mozart", "B"]);
}

#[test]
fn columns_name_a_former_commune_or_an_insee_code() {
    let folder = Folder::with("base.index", index_bytes(TRAPS));
    let table = "Adresse;Ville;Code INSEE\n3 rue des Écoles;Annecy (Cran-Gevrier);\n3 rue des Écoles;;74268\n\
                 3 rue de Paris;Saint-Denis;97411\n12 rue de la Mairie;;21110\n5 rue de Rome;MARSEILLE;60387\n\
                 12 rue de la Mairie;Chenôve;21110\n";
    std::fs::write(folder.path("a.csv"), table).unwrap();
    let rows: Vec<Value> =
        json_lines(&folder.run("geocode --geocoder base.index --input a.csv --format jsonl").stdout);
    let trusted =
        rows.iter().map(|row| row["geocode"]["id"].as_str().filter(|_| row["geocode"]["trusted"] == true));
    let expected =
        ["74010_0020_00003", "74010_0040_00003", "97411_0010_00003", "21110_0010_00012", "60387_0010_00005"]
            .map(Some);
    assert_eq!(trusted.collect::<Vec<_>>(), [&expected[..], &[None]].concat());
}
