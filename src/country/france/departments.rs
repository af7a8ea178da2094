//! Which department a postcode, a commune or a name stands for.
//!
//! Corsica counts as one department, `20`, as it does in postcodes.

/// Each department's code and its name in plain words. Paris is left out: in an address it is a town.
const DEPARTMENTS: &str = "01 ain,02 aisne,03 allier,04 alpes de haute provence,05 hautes alpes,06 alpes maritimes,\
    07 ardeche,08 ardennes,09 ariege,10 aube,11 aude,12 aveyron,13 bouches du rhone,14 calvados,15 cantal,16 charente,\
    17 charente maritime,18 cher,19 correze,20 corse,20 corse du sud,20 haute corse,20 2a,20 2b,21 cote d or,\
    22 cotes d armor,23 creuse,24 dordogne,25 doubs,26 drome,27 eure,28 eure et loir,29 finistere,30 gard,\
    31 haute garonne,32 gers,33 gironde,34 herault,35 ille et vilaine,36 indre,37 indre et loire,38 isere,39 jura,\
    40 landes,41 loir et cher,42 loire,43 haute loire,44 loire atlantique,45 loiret,46 lot,47 lot et garonne,48 lozere,\
    49 maine et loire,50 manche,51 marne,52 haute marne,53 mayenne,54 meurthe et moselle,55 meuse,56 morbihan,\
    57 moselle,58 nievre,59 nord,60 oise,61 orne,62 pas de calais,63 puy de dome,64 pyrenees atlantiques,\
    65 hautes pyrenees,66 pyrenees orientales,67 bas rhin,68 haut rhin,69 rhone,70 haute saone,71 saone et loire,\
    72 sarthe,73 savoie,74 haute savoie,75 75,76 seine maritime,77 seine et marne,78 yvelines,79 deux sevres,80 somme,\
    81 tarn,82 tarn et garonne,83 var,84 vaucluse,85 vendee,86 vienne,87 haute vienne,88 vosges,89 yonne,\
    90 territoire de belfort,91 essonne,92 hauts de seine,93 seine saint denis,94 val de marne,95 val d oise,\
    971 guadeloupe,972 martinique,973 guyane,974 la reunion,974 reunion,976 mayotte";

/// Each region's names in plain words, and its departments. Corsica and the overseas regions are in `DEPARTMENTS`.
const REGIONS: [(&[&str], &str); 12] = [
    (&["auvergne rhone alpes"], "01 03 07 15 26 38 42 43 63 69 73 74"),
    (&["bourgogne franche comte"], "21 25 39 58 70 71 89 90"),
    (&["bretagne"], "22 29 35 56"),
    (&["centre val de loire"], "18 28 36 37 41 45"),
    (&["grand est"], "08 10 51 52 54 55 57 67 68 88"),
    (&["hauts de france"], "02 59 60 62 80"),
    (&["ile de france", "idf"], "75 77 78 91 92 93 94 95"),
    (&["normandie"], "14 27 50 61 76"),
    (&["nouvelle aquitaine"], "16 17 19 23 24 33 40 47 64 79 86 87"),
    (&["occitanie"], "09 11 12 30 31 32 34 46 48 65 66 81 82"),
    (&["pays de la loire"], "44 49 53 72 85"),
    (&["provence alpes cote d azur", "paca"], "04 05 06 13 83 84"),
];

/// A commune near a border can have a postcode of the next department.
pub fn department_of_postcode(postcode: &str) -> Option<&str> {
    match postcode.get(..3)? {
        // Saint-Barthélemy and Saint-Martin kept their postcodes when they left Guadeloupe.
        _ if postcode == "97133" => Some("977"),
        _ if postcode == "97150" => Some("978"),
        // Réunion's cedex codes go on into these.
        "977" | "978" => Some("974"),
        _ => department_of_citycode(postcode),
    }
}

pub fn department_of_citycode(citycode: &str) -> Option<&str> {
    match citycode.get(..2)? {
        "2A" | "2B" => Some("20"),
        "97" | "98" => citycode.get(..3),
        two => Some(two),
    }
}

/// The department that these plain words are the name or the number of, or both.
pub fn department_named(words: &str) -> Option<&'static str> {
    let mut departments = DEPARTMENTS.split(',').filter_map(|entry| entry.split_once(' '));
    let is_named = |&(code, name): &(&str, &str)| {
        let rest = words.strip_prefix(code).or(words.strip_suffix(code)).map(str::trim);
        words == name || rest.is_some_and(|rest| rest.is_empty() || rest == name)
    };
    departments.find(is_named).map(|(code, _)| code)
}

/// The names of the department's region, in plain words.
pub fn region_names(department: &str) -> &'static [&'static str] {
    let region = REGIONS.iter().find(|(_, codes)| codes.split(' ').any(|code| code == department));
    region.map_or(&[], |&(names, _)| names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corsica_is_one_department() {
        let found = [
            department_of_postcode("20200"),
            department_of_citycode("2A004"),
            department_of_citycode("2B033"),
            department_named("haute corse"),
        ];
        assert_eq!(found, [Some("20"); 4]);
    }

    #[test]
    fn codes_in_977_and_978_are_reunions_cedex_codes_and_the_northern_islands_communes() {
        assert_eq!(["97743", "97801", "97400"].map(department_of_postcode), [Some("974"); 3]);
        assert_eq!(["97701", "97801"].map(department_of_citycode), [Some("977"), Some("978")]);
        assert_eq!(["97133", "97150"].map(department_of_postcode), [Some("977"), Some("978")]);
    }

    #[test]
    fn a_department_goes_by_its_name_or_number() {
        assert_eq!(["dordogne", "24", "24 dordogne", "dordogne 24"].map(department_named), [Some("24"); 4]);
        assert_eq!(["", "245", "lot 12", "zone nord"].map(department_named), [None; 4]);
    }
}
