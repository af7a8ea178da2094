use super::*;
use crate::country::gazetteer::Gazetteer;

fn compare_names(asked: &StreetName, found: &str) -> Option<StreetMatch> {
    compare_streets(asked, &StreetName::new(found), Gazetteer::built_in(), |words| words == ["lomme"])
}

/// The differences, as in `type OtherWay, missing FirstName`.
fn compare(asked: &str, found: &str) -> String {
    let Some(matched) = compare_names(&StreetName::new(asked), found) else { return "another street".into() };
    let StreetMatch { street_type, spelling, articles, missing, extra, .. } = matched;
    let differences = [
        format!("type {street_type:?}"),
        format!("spelling {spelling:?}"),
        format!("articles {articles:?}"),
        format!("missing {missing:?}"),
        format!("extra {extra:?}"),
    ];
    let differences =
        differences.into_iter().filter(|part| !part.ends_with("Same") && !part.ends_with("None"));
    differences.collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn assert_differences(cases: &[(&str, &str, &str)]) {
    let outcomes =
        cases.iter().map(|&(asked, found, expected)| (asked, found, expected, compare(asked, found)));
    let wrong: Vec<_> = outcomes.filter(|(.., expected, outcome)| expected != outcome).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_letter_of_a_code_is_no_initial() {
    assert_differences(&[("voie C/16", "Voie CQ/16", "another street")]);
}

#[test]
fn short_forms_numbers_and_spaces_make_no_difference() {
    let cases = [
        ("rue de Lafontaine", "Rue de la Fontaine"),
        ("av V. Hugo", "Avenue Victor Hugo"),
        ("av A. Signoret", "Avenue Antoine Signoret"),
        ("rue JP Timbaud", "Rue Jean-Pierre Timbaud"),
        ("ch des Vignes", "Chemin des Vignes"),
        ("avdes Tilleuls", "Avenue des Tilleuls"),
        ("aveue Victor Hugo", "Avenue Victor Hugo"),
        ("lieu-dit le Bourg", "Le Bourg"),
        ("rue du 42 ème de Ligne", "Rue du 42e de Ligne"),
        ("rue du dix-huit juin", "Rue du 18 Juin"),
        ("rue du 8 mai 45", "Rue du 8 Mai 1945"),
        ("av du 11 nov 1918", "Avenue du Onze Novembre 1918"),
        ("rue du 93e rgt", "Rue du Quatre-Vingt-Treizième Régiment"),
        ("avenue Albert Premier", "Avenue Albert 1er"),
        ("allée de la 2ème DB", "Allée de la Deuxième Division Blindée"),
        ("bd Jean 23", "Boulevard Jean XXIII"),
        ("bd J. XXIII", "Boulevard Jean XXIII"),
        ("avenue Georges V", "Avenue George V"),
        ("rue Henry Dunant", "Rue Henri Dunant"),
        ("grand'rue", "Grande Rue"),
        ("rue Grande Rue", "Grande Rue"),
        ("chaussée chaussée de la Muette", "Chaussée de la Muette"),
        ("rue du pt Prince", "Rue du Petit Prince"),
        ("av de la Pte d'Ivry", "Avenue de la Porte d'Ivry"),
        ("rue du Ctre", "Rue du Centre"),
        ("RN 7", "Route Nationale 7"),
        ("N7", "Route Nationale n°7"),
        ("CD 60", "RD60"),
        ("rue Hent Glaz", "Hent Glaz"),
        ("rue Pasteur Lomme", "Rue Pasteur"),
        ("avenue Mozart B", "Avenue Mozart"),
    ];
    let is_exact = |asked, found| {
        compare_names(&StreetName::new(asked), found).is_some_and(|matched| matched.is_exact())
    };
    let wrong = cases.into_iter().filter(|&(asked, found)| !is_exact(asked, found));
    let wrong: Vec<_> = wrong.map(|(asked, found)| (asked, compare(asked, found))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_kind_of_difference_is_told_from_the_others() {
    assert_differences(&[
        ("rue Lecourbe", "Avenue Lecourbe", "type OtherWay"),
        ("rue Basse", "Ruelle Basse", "type OtherFamily"),
        ("rue Basse", "Impasse Basse", "type DeadEnd"),
        ("impasse Basse", "Rue Basse", "type OtherFamily"),
        ("Victor Hugo", "Avenue Victor Hugo", "type Missing"),
        ("la Robeyère", "Rue de la Robeyère", "type Hamlet, articles Missing"),
        ("route de Kerlaz", "Kerlaz", "type Added, articles Missing"),
        ("fbg St-Jean", "Rue du Faubourg Saint-Jean", "type Doubled, articles Missing"),
        ("rue Victoire", "Rue de la Victoire", "articles Missing"),
        ("rue du Moulin", "Rue des Moulins", "spelling OtherWord, articles Other"),
        ("rue Roussot", "Rue Rousseau", "spelling Typo"),
        ("rue des Tilleul", "Rue des Tilleuls", "spelling Sound"),
        ("rue de la Vitcoire", "Rue de la Victoire", "spelling Typo"),
        ("rue Bayad", "Rue Bayard", "spelling Typo"),
        ("rue Max Dormoy", "Rue Marx Dormoy", "spelling OtherWord"),
        ("face avenue de Suffren", "Avenue de Suffren", "extra Detail"),
        ("avenue Hugo", "Avenue Victor Hugo", "missing FirstName"),
        ("rue du 8 mai", "Rue du 8 Mai 1945", "missing Optional"),
        ("quai de la Corse", "Quai de la Corse - Pasquale Paoli", "missing Optional"),
        ("rue du Général Leclerc", "Rue du Maréchal Leclerc", "missing Alias, extra Alias"),
        ("allée des Justes", "Allée des Justes parmi les Nations", "missing End"),
        ("rue Blanche", "Rue Croix Blanche", "missing Start"),
        ("rue Ledru Rollin", "Rue Ledru", "extra End"),
        ("rue Blaise Pascal Julie Roux", "Rue Blaise Pascal", "extra Detail"),
        ("rue Jean Pierre Timbaud", "Rue Jean", "extra Contrast"),
        ("rue du Petit Bois", "Rue Petit", "articles Missing, extra Contrast"),
        ("rue des Cités", "Rue de la Cité", "spelling OtherWord, articles Other"),
        ("rue Martin", "Rue Saint-Martin", "missing Contrast"),
        ("la Rivière", "La Haute Rivière", "missing Contrast"),
        ("rue du Moulin", "Rue Jean Moulin", "articles Missing, missing Contrast"),
    ]);
}

#[test]
fn a_near_name_is_another_street() {
    let cases = [
        ("avenue Victoire", "Avenue Victor Hugo"),
        ("boulevard Victor", "Boulevard Victor Hugo"),
        ("rue Pasteur", "Rue du Pasteur Wagner"),
        ("rue Saint-Michel", "Rue du Docteur Michel"),
        ("rue Léon Giraud", "Rue du Général Giraud"),
        ("rue du Docteur Roux", "Rue de l'Abbé Dupont"),
        ("rue Pierre Curie", "Rue Marie Curie"),
        ("rue du 8 Mai", "Rue du 1 Mai"),
        ("rue du 42e de Ligne", "Rue du 43e de Ligne"),
        ("rue Balard", "Rue Bayard"),
        ("Grande Rue", "Rue des Grands Prés"),
        ("rue de la Gare", "Rue de la Mare"),
        ("allée A", "Allée D"),
        ("rue du Pré", "Rue du Presbytère"),
        ("rue Louis XIV", "Rue Louis XV"),
        ("RD 57", "Route Départementale 555"),
        ("RN 7", "RD 7"),
    ];
    assert_differences(&cases.map(|(asked, found)| (asked, found, "another street")));
}

#[test]
fn the_base_says_where_a_name_starts_and_ends() {
    for (text, parsed, found, expected) in [
        (
            "rue de l'École Marie Curie bât B",
            "rue de l'École",
            "Rue de l'École Marie Curie",
            "rue de l'École Marie Curie",
        ),
        ("rue de l'École Marie Curie", "rue de l'École", "Rue de l'École", "rue de l'École"),
        (
            "chez Luc place du parvis Notre-Dame",
            "parvis Notre-Dame",
            "Place du Parvis Notre-Dame",
            "place du parvis Notre-Dame",
        ),
        ("rue Haute Jean Dupont", "rue Haute Jean Dupont", "Rue Haute", "rue Haute"),
    ] {
        let start = text.find(parsed).unwrap();
        let asked = StreetName::within(text, start..start + parsed.len(), 0..text.len());
        assert_eq!(&text[compare_names(&asked, found).unwrap().bytes], expected);
    }
}
