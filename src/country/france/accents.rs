//! Mends accents that a wrong encoding has damaged.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;

#[inline]
pub fn mended(text: &str) -> Cow<'_, str> {
    let is_damaged =
        text.chars().any(|character| matches!(character, 'Ã' | 'Â' | 'Å' | '€' | '?' | '\u{fffd}'));
    if is_damaged { mend(text).into() } else { text.into() }
}

fn mend(text: &str) -> String {
    // UTF-8 that was read as Windows-1252. A span can end in the middle of such a letter.
    let (bytes, _, is_unmappable) = WINDOWS_1252.encode(text);
    let undone = String::from_utf8_lossy(&bytes);
    let is_mojibake =
        !is_unmappable && !undone.trim_end_matches('\u{fffd}').contains('\u{fffd}') && !text.ends_with('Â');
    let characters: Vec<_> = if is_mojibake { &undone } else { text }.chars().collect();
    let is_letter = |at: usize| characters.get(at).is_some_and(|character| character.is_alphabetic());
    let guess = |(at, &character): (usize, &char)| match character {
        // A lost letter is most often an e, and the geocoder forgives a wrong one more readily than a split word.
        '?' | '\u{fffd}' if is_letter(at + 1) && is_elision(&characters, at) => '\'',
        '?' if is_letter(at + 1) => 'e',
        '\u{fffd}' if is_letter(at + 1) || is_letter(at.wrapping_sub(1)) => 'e',
        _ => character,
    };
    characters.iter().enumerate().map(guess).collect()
}

/// Whether what was lost at `at` is the apostrophe of `l'` or `d'`.
fn is_elision(characters: &[char], at: usize) -> bool {
    matches!(characters[..at], ['l' | 'L' | 'd' | 'D'] | [.., ' ' | '-', 'l' | 'L' | 'd' | 'D'])
        && "aeiouhéAEIOUHÉ".contains(characters[at + 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_accents_are_mended_and_sound_ones_kept() {
        for (damaged, expected) in [
            ("FranÃ§ois de lâ€™Ã‰tang", "François de l’Étang"),
            ("CitÃ", "Cite"),
            ("Cr?teil", "Creteil"),
            ("D\u{fffd}fense d?Arc", "Defense d'Arc"),
            ("SÃO CHÂTEAU", "SÃO CHÂTEAU"),
            ("Brest ?", "Brest ?"),
        ] {
            assert_eq!(mended(damaged), expected);
        }
    }
}
