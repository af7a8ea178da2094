//! Folds text into the plain form that the model reads, and keeps the way back to the original.
//!
//! Case, accents and spacing go, and each word gets one space before it, so that `l'Église`,
//! `L EGLISE` and `église` share a token. `models/recipe/folding.json` says the same as a
//! `tokenizers` normaliser, for training; `tests/transformers.rs` holds the two together.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Where something lies in the text as it was sent. Ends are excluded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Extent {
    /// In code points.
    pub start: usize,
    pub end: usize,
    pub byte_start: usize,
    pub byte_end: usize,
}

impl Extent {
    /// From the start of `self` to the end of `last`.
    pub fn through(self, last: Self) -> Self {
        Self { end: last.end, byte_end: last.byte_end, ..self }
    }
}

/// A run of letters, a run of digits, or one other character: the unit that gets a tag.
#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    pub extent: Extent,
    /// The byte of the folded text where it begins, its leading space included.
    pub folded_start: usize,
    pub is_punctuation: bool,
}

#[derive(Debug, Default)]
pub struct Folded {
    pub text: String,
    /// In order, never empty or overlapping.
    pub words: Vec<Word>,
}

pub fn fold(text: &str) -> Folded {
    let mut folder = Folder::default();
    folder.folded.text.reserve(text.len() + 8);
    folder.folded.words.reserve(text.len() / 3);
    for (start, (byte_start, original)) in text.char_indices().enumerate() {
        let extent = Extent { start, end: start + 1, byte_start, byte_end: byte_start + original.len_utf8() };
        if !original.is_ascii() && is_combining_mark(original) {
            folder.attach_mark(extent);
        }
        simplify(original, |simple| folder.push(simple, extent));
    }
    folder.folded
}

/// `text` without case, accents or punctuation: its words, parted by single spaces.
pub fn plain_words(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for original in text.chars() {
        simplify(original, |simple| {
            if simple.is_alphanumeric() {
                plain.push(simple);
            } else if !plain.is_empty() && !plain.ends_with(' ') {
                plain.push(' ');
            }
        });
    }
    plain.truncate(plain.trim_end().len());
    plain
}

/// Emits what is left of a character without case, accents or typographic variety.
#[inline(always)]
fn simplify(original: char, mut emit: impl FnMut(char)) {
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

#[derive(Default)]
struct Folder {
    folded: Folded,
    /// The character just before, unless that was a space.
    previous: Option<char>,
    /// The first line break since the last word. Between two words it reads as a comma.
    line_break: Option<Extent>,
}

impl Folder {
    #[inline(always)]
    fn push(&mut self, character: char, extent: Extent) {
        if character == '\n' && !self.folded.words.is_empty() {
            self.line_break.get_or_insert(extent);
        }
        if matches!(character, ' ' | '\n') {
            self.previous = None;
            return;
        }
        if let Some(line_break) = self.line_break.take() {
            self.open_word(',', line_break);
        }
        match self.previous {
            Some(previous) if previous.is_alphabetic() && character.is_alphabetic() => {
                self.extend_word(character, extent)
            }
            Some(previous) if previous.is_ascii_digit() && character.is_ascii_digit() => {
                self.extend_word(character, extent);
                self.blank_long_number();
            }
            _ => self.open_word(character, extent),
        }
        self.previous = Some(character);
    }

    fn open_word(&mut self, character: char, extent: Extent) {
        let is_word_character = |c: char| c.is_alphabetic() || c.is_ascii_digit();
        let Folded { text, words } = &mut self.folded;
        let word = Word { extent, folded_start: text.len(), is_punctuation: !is_word_character(character) };
        // One character can fold to several words, as `½` does. They get one tag.
        match words.last_mut().filter(|last| last.extent.end > extent.start) {
            Some(last) => last.is_punctuation &= word.is_punctuation,
            None => words.push(word),
        }
        // The missing space tells the hyphen in a name from a dash between parts, and `A2` from `A 2`.
        let is_attached = self.previous.is_some_and(|previous| match character {
            '-' => is_word_character(previous),
            _ => character.is_ascii_digit() && previous.is_alphabetic(),
        });
        if !is_attached {
            text.push(' ');
        }
        text.push(character);
    }

    fn extend_word(&mut self, character: char, extent: Extent) {
        self.folded.text.push(character);
        if let Some(word) = self.folded.words.last_mut() {
            word.extent = word.extent.through(extent);
        }
    }

    /// Only the length of a long number says what it is, and zeros make it a single token.
    fn blank_long_number(&mut self) {
        let text = &mut self.folded.text;
        if text.bytes().rev().take(3).all(|byte| byte.is_ascii_digit()) {
            text.replace_range(text.len() - 3.., "000");
        }
    }

    /// A combining accent folds to nothing, but stays with its letter in the original.
    fn attach_mark(&mut self, mark: Extent) {
        if let Some(word) = self.folded.words.last_mut().filter(|word| word.extent.end == mark.start) {
            word.extent = word.extent.through(mark);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<&str> {
        fold(text).words.iter().map(|word| &text[word.extent.byte_start..word.extent.byte_end]).collect()
    }

    #[test]
    fn case_accents_and_spacing_are_folded_away() {
        for text in
            ["l'Œuvre à Créteil", "L OEUVRE  A CRETEIL", " l’œuvre\u{a0}a\u{300} Cre\u{301}\u{ad}teil\0\r\n"]
        {
            assert_eq!(fold(text).text, " l oeuvre a creteil");
        }
    }

    #[test]
    fn a_word_is_parted_from_the_number_before_it_and_long_numbers_are_blanked() {
        assert_eq!(fold("12B rue Haute38200 Vienne").text, " 12 b rue haute00000 vienne");
    }

    #[test]
    fn hyphens_dashes_and_line_breaks_stay_distinct() {
        assert_eq!(fold("Saint-Lô – Manche \r\n France").text, " saint- lo - manche , france");
    }

    #[test]
    fn words_point_at_whole_characters_of_the_original() {
        assert_eq!(
            words("Cafe\u{301} 1½, 🏠\u{fe0f}d'Œx"),
            ["Cafe\u{301}", "1½", ",", "🏠\u{fe0f}", "d", "Œx"]
        );
    }

    #[test]
    fn plain_words_have_no_punctuation() {
        assert_eq!(plain_words(" (B.P. n°12), L'Haÿ-les-Roses."), "b p n 12 l hay les roses");
    }
}
