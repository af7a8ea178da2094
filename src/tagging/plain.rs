//! Text without case, accents or typographic variety.

use std::array;
use std::sync::LazyLock;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// What [`simplify`] makes of each Latin character, where that is one ASCII character. Nearly all text is made of those.
pub struct AsciiForms([u8; Self::LATIN_CHARACTERS]);

pub static ASCII_FORMS: LazyLock<AsciiForms> = LazyLock::new(|| AsciiForms::new(|simple| simple));
/// The same with spaces for punctuation.
static PLAIN_FORMS: LazyLock<AsciiForms> = LazyLock::new(|| AsciiForms::new(space_unless_alphanumeric));

impl AsciiForms {
    /// Up to the end of Latin Extended-A.
    const LATIN_CHARACTERS: usize = 0x180;
    const NOT_ASCII: u8 = 0x80;

    fn new(then: fn(char) -> char) -> Self {
        let mut simplified = String::new();
        Self(array::from_fn(|code| {
            simplified.clear();
            simplify(char::from_u32(code as u32).unwrap_or_default(), |simple| simplified.push(then(simple)));
            if let [ascii] = *simplified.as_bytes() { ascii } else { Self::NOT_ASCII }
        }))
    }

    #[inline(always)]
    pub fn get(&self, original: char) -> Option<char> {
        self.0.get(original as usize).copied().filter(u8::is_ascii).map(char::from)
    }
}

/// `text` without case, accents or punctuation: its words, separated by single spaces.
pub fn plain_words(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    write_plain_words(text, &mut plain);
    plain
}

/// Appends the [`plain_words`] of `text`.
pub fn write_plain_words(text: &str, output: &mut String) {
    let plain_forms = &*PLAIN_FORMS;
    let start = output.len();
    let mut previous = ' ';
    for original in text.chars() {
        match plain_forms.get(original) {
            Some(plain) => previous = push_plain(plain, previous, output),
            None => previous = push_simplified(original, previous, output),
        }
    }
    if previous == ' ' && output.len() > start {
        output.pop();
    }
}

/// Appends `plain` unless it is a second space, and returns it.
#[inline(always)]
fn push_plain(plain: char, previous: char, output: &mut String) -> char {
    // No letter or digit is below a space. One comparison, unlike two, is not mispredicted at each word's end.
    if plain.max(previous) != ' ' {
        output.push(plain);
    }
    plain
}

#[cold]
fn push_simplified(original: char, mut previous: char, output: &mut String) -> char {
    simplify(original, |simple| previous = push_plain(space_unless_alphanumeric(simple), previous, output));
    previous
}

fn space_unless_alphanumeric(simple: char) -> char {
    if simple.is_alphanumeric() { simple } else { ' ' }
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
