//! Belgium.

use super::Rules;

pub const RULES: Rules = Rules {
    code: "BE",
    names: &["belgique", "belgium", "belgie", "belgien", "bel", "b"],
    postcode_digits: 4,
    number_before_street: false,
    short_words: &[
        ("av", "avenue"),
        ("ave", "avenue"),
        ("bd", "boulevard"),
        ("bld", "boulevard"),
        ("blvd", "boulevard"),
        ("pl", "place"),
        ("rte", "route"),
        ("chee", "chaussee"),
    ],
    short_endings: &[("str", "straat"), ("stwg", "steenweg")],
    normal_form: Rules::common_normal_form,
    #[cfg(feature = "training")]
    phrases: include_str!("belgium.txt"),
};
