//! Folds text into the plain form that the model reads, and keeps the way back to the original.
//!
//! Case, accents and spacing go, and each word gets one space before it, so that `l'Église`,
//! `L EGLISE` and `église` share a token. `models/recipe/folding.json` says the same as a
//! `tokenizers` normaliser, for training; `tests/transformers.rs` checks that the two agree.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::plain::{is_simple, simplify};

/// Where something lies in the text as it was sent. Ends are excluded.
///
/// Texts are at most `MAX_CHARACTERS` long, so 16 bits are enough.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Offsets {
    /// In code points.
    pub start: u16,
    pub end: u16,
    pub byte_start: u16,
    pub byte_end: u16,
}

impl Offsets {
    /// From the start of `self` to the end of `last`.
    pub fn through(self, last: Self) -> Self {
        Self { end: last.end, byte_end: last.byte_end, ..self }
    }

    pub fn bytes(self) -> Range<usize> {
        self.byte_start.into()..self.byte_end.into()
    }
}

/// A run of letters, a run of digits, or one other character: the unit that gets a tag.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Word {
    pub extent: Offsets,
    pub kind: WordKind,
    /// Its first run in the folded text. It has several only if one character folds to several, as `½` does.
    pub first_run: u16,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WordKind {
    Letters,
    Digits,
    Punctuation,
}

/// A folded text. Its buffers are reused for each text.
#[derive(Debug, Default)]
pub struct Folded {
    text: String,
    /// Where each run starts in `text`, then where the last one ends.
    run_bounds: Vec<usize>,
    /// In order, never empty or overlapping.
    pub words: Vec<Word>,
    /// The character just before, unless that was a space.
    previous: Option<char>,
    /// The first line break since the last word. Between two words it reads as a comma.
    line_break: Option<Offsets>,
}

impl Folded {
    /// `text` is at most `MAX_CHARACTERS` long.
    pub fn set(&mut self, text: &str, splits_glued_words: bool) {
        self.text.clear();
        self.run_bounds.clear();
        self.words.clear();
        self.previous = None;
        self.line_break = None;
        let mut position = 0;
        let mut rest = text;
        while let Some(original) = rest.chars().next() {
            let byte = text.len() - rest.len();
            if splits_glued_words && self.previous.is_some() && starts_glued_word(&text[..byte], rest) {
                self.previous = None;
            }
            let extent = Offsets {
                start: position,
                end: position + 1,
                byte_start: byte as u16,
                byte_end: (byte + original.len_utf8()) as u16,
            };
            if !original.is_ascii() && is_combining_mark(original) {
                self.attach_mark(extent);
            }
            if is_simple(original) {
                self.push(original.to_ascii_lowercase(), extent);
            } else {
                simplify(original, |simple| self.push(simple, extent));
            }
            rest = &rest[original.len_utf8()..];
            position += 1;

            if original.is_ascii_alphabetic() {
                let letters = self.continue_ascii_word(original, rest);
                rest = &rest[letters..];
                position += letters as u16;
            }
        }
        self.run_bounds.push(self.text.len());
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where `word` starts in the folded text, with the space before it.
    pub fn start(&self, word: Word) -> usize {
        self.run_bounds[usize::from(word.first_run)]
    }

    /// In folded form, with no space.
    #[inline]
    pub fn plain(&self, word: Word) -> &str {
        let run = &self.text[self.start(word)..self.run_bounds[usize::from(word.first_run) + 1]];
        run.strip_prefix(' ').unwrap_or(run)
    }

    /// Takes at once the ASCII letters that follow `first`, as far as they cannot start a glued word.
    /// Returns how many they are. This is only a faster way to do what `push` does.
    fn continue_ascii_word(&mut self, first: char, rest: &str) -> usize {
        let mut was_capital = first.is_ascii_uppercase();
        let mut letters = 0;
        for &letter in rest.as_bytes() {
            let lower = letter | 0x20;
            let is_capital = letter != lower;
            if !lower.is_ascii_lowercase() | (lower == b'b') | (is_capital & !was_capital) {
                break;
            }
            self.text.push(lower.into());
            was_capital = is_capital;
            letters += 1;
        }
        if let Some(Word { extent, .. }) = self.words.last_mut() {
            extent.end += letters;
            extent.byte_end += letters;
        }
        letters.into()
    }

    #[inline(always)]
    fn push(&mut self, character: char, extent: Offsets) {
        if character == '\n' && !self.words.is_empty() {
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

    #[inline(always)]
    fn open_word(&mut self, character: char, extent: Offsets) {
        let kind = match character {
            '0'..='9' => WordKind::Digits,
            _ if character.is_alphabetic() => WordKind::Letters,
            _ => WordKind::Punctuation,
        };
        match self.words.last_mut().filter(|last| last.extent.end > extent.start) {
            Some(last) if last.kind == WordKind::Punctuation => last.kind = kind,
            Some(_) => {}
            None => self.words.push(Word { extent, kind, first_run: self.run_bounds.len() as u16 }),
        }
        self.run_bounds.push(self.text.len());
        // The missing space tells the hyphen in a name from a dash between parts, and `A2` from `A 2`.
        let is_attached = self.previous.is_some_and(|previous| match character {
            '-' => previous.is_alphabetic() || previous.is_ascii_digit(),
            _ => kind == WordKind::Digits && previous.is_alphabetic(),
        });
        if !is_attached {
            self.text.push(' ');
        }
        self.text.push(character);
    }

    #[inline(always)]
    fn extend_word(&mut self, character: char, extent: Offsets) {
        self.text.push(character);
        if let Some(word) = self.words.last_mut() {
            word.extent = word.extent.through(extent);
        }
    }

    /// Only the length of a long number says what it is, and zeros make it a single token.
    fn blank_long_number(&mut self) {
        if self.text.bytes().rev().take(3).all(|byte| byte.is_ascii_digit()) {
            self.text.truncate(self.text.len() - 3);
            self.text.push_str("000");
        }
    }

    /// A combining accent folds to nothing, but stays with its letter in the original.
    fn attach_mark(&mut self, mark: Offsets) {
        if let Some(word) = self.words.last_mut().filter(|word| word.extent.end == mark.start) {
            word.extent = word.extent.through(mark);
        }
    }
}

/// Whether a line break seems to have been lost here, as in `LilasRennes` and `LILASBP 40`.
#[inline(always)]
fn starts_glued_word(before: &str, rest: &str) -> bool {
    let follows_three =
        |kind: fn(char) -> bool| before.chars().rev().take(3).filter(|&letter| kind(letter)).count() == 3;
    match rest.as_bytes() {
        [b'B' | b'b', b'P' | b'p', b'0'..=b'9', ..] | [b'B' | b'b', b'P' | b'p', b' ', b'0'..=b'9', ..] => {
            follows_three(char::is_alphabetic)
        }
        [b'A'..=b'Z', ..] => rest[1..].starts_with(char::is_alphabetic) && follows_three(char::is_lowercase),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fold(text: &str) -> Folded {
        let mut folded = Folded::default();
        folded.set(text, true);
        folded
    }

    fn words(text: &str) -> Vec<&str> {
        fold(text).words.iter().map(|word| &text[word.extent.bytes()]).collect()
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
    fn a_word_is_split_from_the_number_before_it_and_long_numbers_are_blanked() {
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
    fn words_glued_by_a_lost_line_break_are_split() {
        assert_eq!(words("LibertéRennes LILASBP 40"), ["Liberté", "Rennes", "LILAS", "BP", "40"]);
        assert_eq!(words("McDonald LeClerc bp4"), ["McDonald", "LeClerc", "bp", "4"]);
    }
}
