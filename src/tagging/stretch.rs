//! The labelled stretches of a tagging, with edges that make sense.

use std::ops::Range;

use super::tags::TagSet;
use super::tokenizer::Tokenized;

const BRACKETS: [[&str; 2]; 3] = [["(", ")"], ["[", "]"], ["{", "}"]];
const QUOTES: [&str; 5] = ["\"", "«", "»", "“", "”"];

/// Whole words under one label.
#[derive(Clone, PartialEq)]
pub struct Stretch {
    /// An index into the tag set's labels.
    pub label: usize,
    /// Never empty.
    pub words: Range<usize>,
}

/// Each `B` tag with the `I` tags after it, in order and never overlapping.
pub fn stretches(input: &Tokenized, tagging: &[usize], tags: &TagSet) -> Vec<Stretch> {
    let runs = tagging.iter().enumerate().filter_map(|(first, &tag)| {
        let label = tags.labels.iter().position(|label| label.begin == tag)?;
        let inside = tagging[first + 1..].iter().take_while(|&&tag| tag == tags.labels[label].inside);
        Some(Stretch { label, words: tidied(input, first..first + 1 + inside.count())? })
    });
    runs.collect()
}

impl Stretch {
    /// How many of its two ends fall inside a hyphenated name.
    pub fn cut_names(&self, input: &Tokenized) -> usize {
        let joins_letters = |hyphen: usize| {
            let Some([before, dash, after]) =
                input.words.get(hyphen.wrapping_sub(1)..).and_then(<[_]>::first_chunk)
            else {
                return false;
            };
            let is_letters = |word| input.word(word).starts_with(char::is_alphabetic);
            input.word(hyphen) == "-"
                && (before.extent.end, dash.extent.end) == (dash.extent.start, after.extent.start)
                && (is_letters(hyphen - 1) && is_letters(hyphen + 1))
        };
        [self.words.start.wrapping_sub(1), self.words.end].into_iter().filter(|&at| joins_letters(at)).count()
    }
}

/// Whatever the model thinks, punctuation at either end belongs between the parts, unless it closes
/// what the stretch opened. A bracket with no partner ends the stretch.
fn tidied(input: &Tokenized, run: Range<usize>) -> Option<Range<usize>> {
    let mut solid = run.filter(|&word| !input.words[word].is_punctuation);
    let first = solid.next()?;
    let mut end = solid.next_back().unwrap_or(first) + 1;

    let mut unclosed: Vec<(usize, &str)> = Vec::new();
    let marks = |end| (first..end).filter(|&word| input.words[word].is_punctuation);
    for at in marks(end) {
        let word = input.word(at);
        if let Some([_, closer]) = BRACKETS.iter().find(|[opener, _]| *opener == word) {
            unclosed.push((at, closer));
        } else if BRACKETS.iter().any(|[_, closer]| *closer == word)
            && unclosed.pop_if(|(_, awaited)| *awaited == word).is_none()
        {
            return tidied(input, first..at);
        }
    }
    let is_next = |end: usize, marks: &[&str]| end < input.words.len() && marks.contains(&input.word(end));
    while unclosed.pop_if(|(_, awaited)| is_next(end, &[awaited])).is_some() {
        end += 1;
    }
    if let Some(&(stray, _)) = unclosed.first() {
        return tidied(input, first..stray);
    }
    let quotes = marks(end).filter(|&word| QUOTES.contains(&input.word(word))).count();
    Some(first..end + usize::from(quotes % 2 == 1 && is_next(end, &QUOTES)))
}
