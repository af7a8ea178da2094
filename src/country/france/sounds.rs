//! How French words sound, to match names that were spelt by ear.
//!
//! Index files store keys made from these sounds. After a change here, older files find the words that it affects
//! only by their spelling.

/// Appends a key that is the same for `lefebvre` and `lefevre`, or `tilleuls` and `tileul`. `word` is in normal form.
pub fn sound(word: &str, key: &mut String) {
    if !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return key.push_str(word);
    }
    let start = key.len();
    let mut rest = word.as_bytes();
    while !rest.is_empty() {
        let (phonemes, letters) = next_sound(rest);
        for phoneme in phonemes.chars() {
            if !key[start..].ends_with(phoneme) {
                key.push(phoneme);
            }
        }
        rest = &rest[letters..];
    }
    // A last `s` is silent, and so is what stands before it in `ponts` and `roses`.
    for silent in [&['s'][..], &['t', 'd', 'e']] {
        if key.len() > start + 2 && key.ends_with(silent) {
            key.pop();
        }
    }
}

/// The sound that `letters` begin with, and how many of them spell it. Capitals stand for sounds that take several
/// letters.
fn next_sound(letters: &[u8]) -> (&str, usize) {
    let is_nasal = |after: &[u8]| !after.first().is_some_and(|next| b"aeiouynmh".contains(next));
    match letters {
        [b'a' | b'e', b'i' | b'y', b'n' | b'm', after @ ..] if is_nasal(after) => ("I", 3),
        [b'i' | b'y', b'n' | b'm', after @ ..] if is_nasal(after) => ("I", 2),
        [b'a' | b'e', b'n' | b'm', after @ ..] if is_nasal(after) => ("A", 2),
        [b'o', b'n' | b'm', after @ ..] if is_nasal(after) => ("O", 2),
        [b'e', b'a', b'u', ..] => ("o", 3),
        [b'a', b'u', ..] => ("o", 2),
        [b'o', b'e', b'u', ..] => ("E", 3),
        [b'e', b'u', ..] => ("E", 2),
        [b'a' | b'e', b'i' | b'y', ..] => ("e", 2),
        [b's', b'c', b'h', ..] => ("S", 3),
        [b'c', b'h', b'r' | b'l', ..] => ("k", 2),
        [b'c' | b's', b'h', ..] => ("S", 2),
        [b'p', b'h', ..] => ("f", 2),
        [b'c', b'e' | b'i' | b'y', ..] => ("s", 1),
        [b'q', b'u', ..] => ("k", 2),
        [b'c' | b'q', ..] => ("k", 1),
        [b'g', b'e', b'a' | b'o', ..] => ("j", 2),
        [b'g', b'e' | b'i' | b'y', ..] => ("j", 1),
        [b'g', b'u', b'e' | b'i' | b'y', ..] => ("g", 2),
        [b'b', b'v', ..] => ("v", 2),
        [b'l', b't' | b'd'] => ("", 2),
        [b'x'] | [b'z', ..] => ("s", 1),
        [b'x', ..] => ("ks", 1),
        [b'w', ..] => ("v", 1),
        [b'y', ..] => ("i", 1),
        [b'h', ..] => ("", 1),
        _ => (str::from_utf8(&letters[..1]).unwrap_or_default(), 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(word: &str) -> String {
        let mut key = String::new();
        sound(word, &mut key);
        key
    }

    #[test]
    fn words_that_sound_alike_share_a_key() {
        for (a, b) in [
            ("lefebvre", "lefevre"),
            ("tilleuls", "tileul"),
            ("rousseau", "rousso"),
            ("renault", "renaud"),
            ("philippe", "filip"),
            ("gambetta", "ganbeta"),
            ("jaures", "geaurez"),
            ("acacias", "akassia"),
            ("moulin", "moulain"),
            ("thiers", "tiers"),
        ] {
            assert_eq!(key(a), key(b), "{a}");
        }
    }

    #[test]
    fn words_that_sound_apart_do_not() {
        for (a, b) in
            [("poitiers", "potiers"), ("martin", "martine"), ("gare", "mare"), ("11", "1"), ("a", "e")]
        {
            assert_ne!(key(a), key(b), "{a}");
        }
    }
}
