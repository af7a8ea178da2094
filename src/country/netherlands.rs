//! The Netherlands.

use super::Rules;

pub const RULES: Rules = Rules {
    code: "NL",
    names: &["pays bas", "netherlands", "the netherlands", "nederland", "holland", "hollande", "nld"],
    postcode_digits: 4,
    number_before_street: false,
    short_words: &[("burg", "burgemeester"), ("ln", "laan")],
    short_endings: &[("str", "straat")],
    normal_form: Rules::common_normal_form,
    #[cfg(feature = "training")]
    phrases: include_str!("netherlands.txt"),
};
