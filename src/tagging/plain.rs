//! Text without case, accents or typographic variety.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// `text` without case, accents or punctuation: its words, separated by single spaces.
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
        if is_simple(original) {
            push_plain(original.to_ascii_lowercase(), &mut in_word, output);
        } else {
            simplify(original, |simple| push_plain(simple, &mut in_word, output));
        }
    }
    if !in_word && output.len() > start {
        output.pop();
    }
}

#[inline(always)]
fn push_plain(simple: char, in_word: &mut bool, output: &mut String) {
    let is_alphanumeric = simple.is_alphanumeric();
    if is_alphanumeric || *in_word {
        output.push(if is_alphanumeric { simple } else { ' ' });
    }
    *in_word = is_alphanumeric;
}

/// Whether `simplify` would only put it in lower case. Most are so, and callers spare themselves the call.
#[inline(always)]
pub fn is_simple(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, ' ' | '-' | ',')
}

/// Emits what is left of a character without case, accents or typographic variety.
#[inline(never)]
pub fn simplify(original: char, mut emit: impl FnMut(char)) {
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
        return emit_lower(original.to_ascii_lowercase());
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
