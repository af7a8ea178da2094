//! Folds text into the plain form that the model reads, and keeps the way back to the original.
//!
//! Case, accents and spacing go, and each word gets one space before it, so that `l'Église`,
//! `L EGLISE` and `église` share a token. `models/recipe/folding.json` says the same as a
//! `tokenizers` normaliser, for training; `tests/transformers.rs` checks that the two agree.

use unicode_normalization::char::is_combining_mark;

use super::plain::{ASCII_FORMS, simplify};
use super::word::{Offsets, Word, WordKind};

/// Folded texts, end to end. Its buffers are reused.
#[derive(Debug, Default)]
pub struct Folded {
    text: String,
    /// Those of one text are in order, and never empty or overlapping.
    pub words: Vec<Word>,
    /// Where each run of letters or digits, and each other character, starts in `text`, with the space before it.
    run_starts: Vec<usize>,
    /// Each word's first run. It has several only if one character folds to several, as `½` does.
    first_runs: Vec<usize>,
}

impl Folded {
    pub fn clear(&mut self) {
        self.text.clear();
        self.words.clear();
        self.run_starts.clear();
        self.first_runs.clear();
    }

    /// Appends a text of at most `MAX_CHARACTERS`.
    pub fn push(&mut self, text: &str, splits_glued_words: bool) {
        let first_word = self.words.len();
        TextFolder { output: self, text, splits_glued_words, first_word, previous: None, line_break: None }
            .run();
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the word with this index starts in the folded text, with the space before it.
    #[inline]
    pub fn start(&self, word: usize) -> usize {
        self.run_starts[self.first_runs[word]]
    }

    /// The word with this index in folded form, with no space.
    #[inline]
    pub fn plain(&self, word: usize) -> &str {
        let end = self.run_starts.get(self.first_runs[word] + 1).copied().unwrap_or(self.text.len());
        let run = &self.text[self.start(word)..end];
        run.strip_prefix(' ').unwrap_or(run)
    }
}

/// Folds one text.
struct TextFolder<'a> {
    output: &'a mut Folded,
    text: &'a str,
    splits_glued_words: bool,
    /// The words of `output` before this one are other texts'.
    first_word: usize,
    /// The kind of the character just before, unless that was a space.
    previous: Option<WordKind>,
    /// The first line break since the last word. Between two words it reads as a comma.
    line_break: Option<Offsets>,
}

impl TextFolder<'_> {
    fn run(&mut self) {
        let ascii_forms = &*ASCII_FORMS;
        let mut position = 0;
        let mut byte = 0;
        while let Some(original) = self.text[byte..].chars().next() {
            if self.previous.is_some() && self.is_glued_at(byte) {
                self.previous = None;
            }
            let end = byte + original.len_utf8();
            let offsets =
                Offsets { start: position, end: position + 1, byte_start: byte as u16, byte_end: end as u16 };
            let mut taken = 0;
            match ascii_forms.get(original) {
                Some(letter @ 'a'..='z') => {
                    self.push(letter, WordKind::Letters, offsets);
                    taken = self.take_letters(end, original.is_ascii_uppercase());
                }
                Some(digit @ '0'..='9') => {
                    self.push(digit, WordKind::Digits, offsets);
                    taken = self.take_digits(end);
                }
                Some(other) => self.push_any(other, offsets),
                None => {
                    if is_combining_mark(original) {
                        self.attach_mark(offsets);
                    }
                    simplify(original, |simple| self.push_any(simple, offsets));
                }
            }
            // Most words end with a space, which is spared a turn of the loop.
            if self.text.as_bytes().get(end + taken) == Some(&b' ') {
                self.previous = None;
                taken += 1;
            }
            byte = end + taken;
            position += 1 + taken as u16;
        }
    }

    #[inline(always)]
    fn is_glued_at(&self, byte: usize) -> bool {
        let (before, rest) = self.text.split_at(byte);
        self.splits_glued_words && starts_glued_word(before, rest)
    }

    /// Adds to the last word the ASCII letters from `start` on, up to one that could open a glued word.
    /// Returns how many they are. This is only a faster way to do what `push` does.
    #[inline(always)]
    fn take_letters(&mut self, start: usize, mut was_capital: bool) -> usize {
        let mut letters = &self.text.as_bytes()[start..];
        while let [letter, rest @ ..] = letters {
            let lower = letter | 0x20;
            let is_capital = *letter != lower;
            let opens_bp = rest.first().is_some_and(|next| [lower, next | 0x20] == *b"bp");
            // As a comparison of two numbers, this takes no branch on the case of each letter.
            let is_new_capital = u8::from(is_capital) > u8::from(was_capital);
            if !lower.is_ascii_lowercase() || opens_bp || is_new_capital {
                break;
            }
            self.output.text.push((lower & 0x7f).into());
            was_capital = is_capital;
            letters = rest;
        }
        self.lengthen_word(self.text.len() - start - letters.len())
    }

    /// The same for digits.
    #[inline(always)]
    fn take_digits(&mut self, start: usize) -> usize {
        let digits = self.text.bytes().skip(start).take_while(u8::is_ascii_digit);
        let count = digits.inspect(|&digit| self.output.text.push(digit.into())).count();
        self.blank_long_number();
        self.lengthen_word(count)
    }

    #[inline(always)]
    fn lengthen_word(&mut self, ascii_characters: usize) -> usize {
        if let Some(Word { offsets, .. }) = self.last_word() {
            offsets.end += ascii_characters as u16;
            offsets.byte_end += ascii_characters as u16;
        }
        ascii_characters
    }

    fn push_any(&mut self, simple: char, offsets: Offsets) {
        match simple {
            ' ' => self.previous = None,
            '\n' => {
                self.previous = None;
                if self.last_word().is_some() {
                    self.line_break.get_or_insert(offsets);
                }
            }
            '0'..='9' => {
                self.push(simple, WordKind::Digits, offsets);
                self.blank_long_number();
            }
            _ if simple.is_alphabetic() => self.push(simple, WordKind::Letters, offsets),
            _ => self.push(simple, WordKind::Punctuation, offsets),
        }
    }

    #[inline(always)]
    fn push(&mut self, simple: char, kind: WordKind, offsets: Offsets) {
        if let Some(line_break) = self.line_break.take() {
            self.open_run(',', WordKind::Punctuation, line_break);
        }
        if self.previous == Some(kind) && kind != WordKind::Punctuation {
            self.output.text.push(simple);
            if let Some(word) = self.last_word() {
                word.offsets = word.offsets.through(offsets);
            }
        } else {
            self.open_run(simple, kind, offsets);
        }
        self.previous = Some(kind);
    }

    #[inline(always)]
    fn open_run(&mut self, simple: char, kind: WordKind, offsets: Offsets) {
        match self.last_word().filter(|last| last.offsets.end > offsets.start) {
            Some(last) if last.kind == WordKind::Punctuation => last.kind = kind,
            Some(_) => {}
            None => {
                self.output.words.push(Word { offsets, kind });
                self.output.first_runs.push(self.output.run_starts.len());
            }
        }
        self.output.run_starts.push(self.output.text.len());
        // The missing space tells the hyphen in a name from a dash between parts, and `A2` from `A 2`.
        let is_attached = match self.previous {
            Some(WordKind::Letters) => simple == '-' || kind == WordKind::Digits,
            Some(WordKind::Digits) => simple == '-',
            _ => false,
        };
        if !is_attached {
            self.output.text.push(' ');
        }
        self.output.text.push(simple);
    }

    #[inline(always)]
    fn last_word(&mut self) -> Option<&mut Word> {
        self.output.words[self.first_word..].last_mut()
    }

    /// Only the length of a long number says what it is, and zeros make it a single token.
    #[inline(always)]
    fn blank_long_number(&mut self) {
        let folded = &mut self.output.text;
        let digits = folded.bytes().rev().take_while(u8::is_ascii_digit).count();
        if digits >= 3 {
            folded.truncate(folded.len() - digits);
            folded.extend(std::iter::repeat_n('0', digits));
        }
    }

    /// A combining accent folds to nothing, but stays with its letter in the original.
    fn attach_mark(&mut self, mark: Offsets) {
        if let Some(word) = self.last_word().filter(|word| word.offsets.end == mark.start) {
            word.offsets = word.offsets.through(mark);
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
        folded.push(text, true);
        folded
    }

    fn words(text: &str) -> Vec<&str> {
        fold(text).words.iter().map(|word| &text[word.offsets.bytes()]).collect()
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
