//! Spain.

use super::Rules;

pub const RULES: Rules = Rules {
    code: "ES",
    names: &["espagne", "spain", "espana", "espanya", "esp", "e"],
    postcode_digits: 5,
    number_before_street: false,
    short_words: &[("avda", "avenida"), ("ctra", "carretera"), ("pza", "plaza")],
    short_endings: &[],
    normal_form: Rules::common_normal_form,
    #[cfg(feature = "training")]
    phrases: include_str!("spain.txt"),
};
