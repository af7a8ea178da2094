//! The ways in which one word can stand for another.

use crate::country::france::sounds::sound;

pub fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|&byte| byte != b' ')
}

pub fn singular(word: &str) -> &str {
    word.strip_suffix(['s', 'x']).unwrap_or(word)
}

pub fn is_initial_of(short: &str, full: &str) -> bool {
    short.len() <= 2 && full.starts_with(short)
}

/// Its first letter, then some of the others in order.
pub fn is_abbreviation(short: &str, full: &str) -> bool {
    let mut rest = full.bytes();
    short.bytes().next() == full.bytes().next() && short.bytes().all(|letter| rest.any(|next| next == letter))
}

/// An abbreviation that keeps only consonants, as `chp` does for `champ`, and perhaps a last `e`, as `ctre` does.
pub fn is_contraction(short: &str, full: &str) -> bool {
    let consonants = short.strip_suffix('e').filter(|stem| stem.len() > 2).unwrap_or(short);
    let is_consonant = |letter: u8| letter.is_ascii_lowercase() && !b"aeiouy".contains(&letter);
    consonants.len() > 1 && consonants.bytes().all(is_consonant) && is_abbreviation(short, full)
}

/// As `marguerite` does from `margueritte`.
pub fn differs_by_a_double_letter(a: &str, b: &str) -> bool {
    let [single_a, single_b] = [a, b].map(|word| word.as_bytes().chunk_by(u8::eq).map(|run| run[0]));
    single_a.eq(single_b)
}

/// As `lattre de tas` is in a register that keeps only so many letters, or `armanet` is of `armanettes`.
pub fn is_cut_from(short: &str, full: &str) -> bool {
    short.len() > 2 && full.starts_with(short)
}

/// A slip of the hand, or a word spelt by ear.
pub fn is_typo(a: &str, b: &str) -> bool {
    is_slip(a, b) || sounds_the_same(a, b)
}

pub fn sounds_the_same(a: &str, b: &str) -> bool {
    let sound = sound_of(a);
    !sound.is_empty() && sound == sound_of(b)
}

/// Empty if it is too short to tell words apart.
pub fn sound_of(word: &str) -> String {
    let mut key = String::with_capacity(word.len());
    sound(word, &mut key);
    if key.len() > 2 { key } else { String::new() }
}

/// One letter lost, added, changed or swapped. In a short word, a changed one makes another word: `gare` and `mare`.
pub fn is_slip(a: &str, b: &str) -> bool {
    // Most pairs differ in more than two neighbouring letters, which is quicker to see than their distance.
    let same_start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let same_end = a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count();
    if same_start + same_end + 2 < a.len().max(b.len()) {
        return false;
    }
    let sum = |word: &str| word.bytes().map(usize::from).sum::<usize>();
    let is_changed = a.len() == b.len() && sum(a) != sum(b);
    let digits = |word| letters(word).filter(u8::is_ascii_digit);
    a.len().max(b.len()) >= if is_changed { 5 } else { 3 }
        && a.len().abs_diff(b.len()) <= 1
        && digits(a).eq(digits(b))
        && strsim::osa_distance(a, b) <= 1
}
