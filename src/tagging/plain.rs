//! Text without case, accents or typographic variety.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// `text` without case, accents or punctuation: its words, parted by single spaces.
pub fn plain_words(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    write_plain_words(text, &mut plain);
    plain
}

/// Appends the [`plain_words`] of `text`.
pub fn write_plain_words(text: &str, output: &mut String) {
    let start = output.len();
    let mut in_word = false;
    for original in text.chars() {
        simplify(original, |simple| {
            if simple.is_alphanumeric() {
                output.push(simple);
                in_word = true;
            } else if in_word {
                output.push(' ');
                in_word = false;
            }
        });
    }
    if !in_word && output.len() > start {
        output.pop();
    }
}

/// Emits what is left of a character without case, accents or typographic variety.
#[inline(always)]
pub fn simplify(original: char, mut emit: impl FnMut(char)) {
    if original.is_ascii_alphanumeric() || original == ' ' {
        emit(original.to_ascii_lowercase());
    } else {
        simplify_rare(original, emit);
    }
}

#[inline(never)]
fn simplify_rare(original: char, mut emit: impl FnMut(char)) {
    let mut emit_lower = |lower: char| match lower {
        'œ' => "oe".chars().for_each(&mut emit),
        'æ' => "ae".chars().for_each(&mut emit),
        'ß' => "ss".chars().for_each(&mut emit),
        '\u{ad}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{feff}' => {}
        '\t'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => emit('\n'),
        '\0'..=' ' | '\u{7f}'..='\u{9f}' | '\u{1680}' | '\'' | '`' | '‘' | '’' | 'ʼ' | '_' => emit(' '),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => emit('-'),
        '«' | '»' | '“' | '”' => emit('"'),
        _ => emit(lower),
    };
    if original.is_ascii() {
        return emit_lower(original);
    }
    decompose_compatible(original, |part| {
        if !is_combining_mark(part) {
            part.to_lowercase().for_each(&mut emit_lower);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_words_have_no_punctuation() {
        assert_eq!(plain_words(" (B.P. n°12), L'Haÿ-les-Roses."), "b p n 12 l hay les roses");
        assert_eq!(plain_words("- !"), "");
    }
}
