//! Germany.

use super::Rules;

pub const RULES: Rules = Rules {
    code: "DE",
    names: &["allemagne", "germany", "deutschland", "deu", "d"],
    postcode_digits: 5,
    number_before_street: false,
    short_words: &[("pl", "platz")],
    short_endings: &[("str", "strasse")],
    normal_form: Rules::common_normal_form,
    #[cfg(feature = "training")]
    phrases: include_str!("germany.txt"),
};
