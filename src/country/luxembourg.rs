//! Luxembourg.

use super::Rules;

pub const RULES: Rules = Rules {
    code: "LU",
    names: &[
        "luxembourg",
        "luxemburg",
        "letzebuerg",
        "grand duche de luxembourg",
        "grand duche du luxembourg",
        "lux",
        "l",
    ],
    postcode_digits: 4,
    number_before_street: true,
    short_words: &[
        ("av", "avenue"),
        ("ave", "avenue"),
        ("bd", "boulevard"),
        ("bld", "boulevard"),
        ("blvd", "boulevard"),
        ("pl", "place"),
        ("rte", "route"),
    ],
    short_endings: &[],
    normal_form: Rules::common_normal_form,
    #[cfg(feature = "training")]
    phrases: include_str!("luxembourg.txt"),
};
