//! Labelled ranges of words, and the rules for their first and last word.

use std::ops::Range;

use super::word::{Offsets, Word, WordKind};

const BRACKETS: [[&str; 2]; 3] = [["(", ")"], ["[", "]"], ["{", "}"]];
const QUOTES: [&str; 5] = ["\"", "«", "»", "“", "”"];

/// Whole words under one label.
#[derive(Debug, Clone, PartialEq)]
pub struct Stretch {
    /// An index into the tag set's labels.
    pub label: usize,
    /// Never empty.
    pub words: Range<usize>,
}

/// A text as it was sent, and its words.
#[derive(Clone, Copy)]
pub struct SplitText<'a> {
    pub text: &'a str,
    pub words: &'a [Word],
}

impl<'a> SplitText<'a> {
    #[inline]
    pub fn offsets(self, words: &Range<usize>) -> Offsets {
        self.words[words.start].offsets.through(self.words[words.end - 1].offsets)
    }

    #[inline]
    pub fn slice(self, words: &Range<usize>) -> &'a str {
        &self.text[self.offsets(words).bytes()]
    }

    #[inline]
    pub fn word(self, index: usize) -> &'a str {
        &self.text[self.words[index].offsets.bytes()]
    }

    fn is_punctuation(self, index: usize) -> bool {
        self.words[index].kind == WordKind::Punctuation
    }

    /// Whether the word at `index` is a hyphen between letters, as in `Saint-Malo`. Any index is allowed.
    #[inline]
    pub fn is_hyphen_in_name(self, index: usize) -> bool {
        let Some([before, hyphen, after]) =
            self.words.get(index.wrapping_sub(1)..).and_then(<[_]>::first_chunk)
        else {
            return false;
        };
        let is_letters = |word| self.word(word).starts_with(char::is_alphabetic);
        before.offsets.end == hyphen.offsets.start
            && hyphen.offsets.end == after.offsets.start
            && self.word(index) == "-"
            && is_letters(index - 1)
            && is_letters(index + 1)
    }

    /// How many of the two ends of `words` fall inside a hyphenated name.
    pub(super) fn cut_names(self, words: &Range<usize>) -> usize {
        [words.start.wrapping_sub(1), words.end].into_iter().filter(|&at| self.is_hyphen_in_name(at)).count()
    }

    /// Whatever the model thinks, punctuation at either end belongs between the parts, unless it closes
    /// what the stretch opened. A bracket with no partner ends the stretch.
    #[inline]
    pub(super) fn trimmed(self, run: Range<usize>) -> Option<Range<usize>> {
        let has_punctuation = self.words[run.clone()].iter().any(|word| word.kind == WordKind::Punctuation);
        if has_punctuation { self.trim_punctuation(run) } else { Some(run) }
    }

    fn trim_punctuation(self, run: Range<usize>) -> Option<Range<usize>> {
        let mut alphanumeric = run.filter(|&word| !self.is_punctuation(word));
        let first = alphanumeric.next()?;
        let mut end = alphanumeric.next_back().unwrap_or(first) + 1;

        let mut unclosed: Vec<(usize, &str)> = Vec::new();
        let mut quotes = 0;
        for at in (first..end).filter(|&word| self.is_punctuation(word)) {
            let word = self.word(at);
            if let Some([_, closer]) = BRACKETS.iter().find(|[opener, _]| *opener == word) {
                unclosed.push((at, closer));
            } else if BRACKETS.iter().any(|[_, closer]| *closer == word)
                && unclosed.pop_if(|(_, awaited)| *awaited == word).is_none()
            {
                return self.trim_punctuation(first..at);
            }
            quotes += usize::from(QUOTES.contains(&word));
        }
        let is_next = |end: usize, marks: &[&str]| end < self.words.len() && marks.contains(&self.word(end));
        while unclosed.pop_if(|(_, awaited)| is_next(end, &[awaited])).is_some() {
            end += 1;
        }
        if let Some(&(stray, _)) = unclosed.first() {
            return self.trim_punctuation(first..stray);
        }
        Some(first..end + usize::from(quotes % 2 == 1 && is_next(end, &QUOTES)))
    }
}
