//! Italy.

use super::Rules;

pub const RULES: Rules = Rules {
    code: "IT",
    names: &["italie", "italy", "italia", "ita", "i"],
    postcode_digits: 5,
    number_before_street: false,
    short_words: &[("vle", "viale"), ("pza", "piazza"), ("cso", "corso")],
    short_endings: &[],
    normal_form: Rules::common_normal_form,
    #[cfg(feature = "training")]
    phrases: include_str!("italy.txt"),
};
