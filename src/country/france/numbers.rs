//! House numbers that are written out in words.

pub const UNITS: [&str; 16] = [
    "un", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf", "dix", "onze", "douze", "treize",
    "quatorze", "quinze", "seize",
];
const TENS: [&str; 5] = ["vingt", "trente", "quarante", "cinquante", "soixante"];

/// The value of plain words such as `quatre vingt douze`. `None` if any is not part of a number.
pub fn number_in_words(plain: &str) -> Option<usize> {
    let mut total = 0;
    let mut previous = "";
    for word in plain.split(' ') {
        total = match word {
            "et" if total % 100 >= 20 && total % 10 == 0 => total,
            "vingt" | "vingts" if previous == "quatre" => total + 76,
            "cent" | "cents" if total % 1000 < 10 => total - total % 10 + 100 * (total % 10).max(1),
            "mille" if total < 10 => 1000 * total.max(1),
            _ => {
                let unit = UNITS.iter().position(|&unit| unit == word).map(|index| index + 1);
                total
                    + unit
                        .or_else(|| TENS.iter().position(|&ten| ten == word).map(|index| 10 * index + 20))?
            }
        };
        previous = word;
    }
    Some(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_and_other_words_are_not() {
        for (words, number) in [
            ("vingt et un", 21),
            ("soixante dix sept", 77),
            ("quatre vingt douze", 92),
            ("cent", 100),
            ("deux cent quatre vingts", 280),
            ("mille deux cent trois", 1203),
        ] {
            assert_eq!(number_in_words(words), Some(number), "{words}");
        }
        for words in ["", "et", "deux et quatre", "deux ponts"] {
            assert_eq!(number_in_words(words), None, "{words}");
        }
    }
}
