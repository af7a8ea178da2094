//! Switzerland.

use super::Rules;

pub const RULES: Rules = Rules {
    code: "CH",
    names: &["suisse", "switzerland", "schweiz", "svizzera", "svizra", "che"],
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
    ],
    short_endings: &[("str", "strasse")],
    normal_form: Rules::common_normal_form,
    #[cfg(feature = "training")]
    phrases: include_str!("switzerland.txt"),
};
