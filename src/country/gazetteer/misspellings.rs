//! The usual ways to mistype a name. The gazetteer lists them for each city, so that finding one costs no search.

/// Letters that people write for each other.
const ALIKE: [&str; 5] = ["aeiouy", "csz", "ckq", "sx", "mn"];
/// Letters that people add to the end of a name, since they are silent.
const SILENT: [&str; 2] = ["s", "e"];

/// Of a name in plain words: each with one letter dropped, doubled, moved or replaced. People seldom mistype the first.
pub fn misspellings(name: &str) -> Vec<String> {
    let mut found: Vec<_> = SILENT.iter().map(|letter| format!("{name}{letter}")).collect();
    let letters: Vec<char> = name.chars().collect();
    let mut add = |before: &[char], instead: &[char], after: &[char]| {
        found.push([before, instead, after].concat().into_iter().collect());
    };
    for at in (1..letters.len()).filter(|&at| letters[at] != ' ') {
        let (before, letter, after) = (&letters[..at], letters[at], &letters[at + 1..]);
        add(before, &[], after);
        add(before, &[letter, letter], after);
        if let Some((&next, rest)) = after.split_first().filter(|(next, _)| **next != ' ') {
            add(before, &[next, letter], rest);
        }
        for other in ALIKE.iter().filter(|alike| alike.contains(letter)).flat_map(|alike| alike.chars()) {
            add(before, &[other], after);
        }
    }
    found.retain(|misspelt| misspelt != name);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelling_is_one_slip_away() {
        let found = misspellings("toulouse");
        let has = |name: &str| found.iter().any(|misspelt| misspelt == name);
        assert!(["toulose", "toullouse", "touoluse", "toulouze", "toulouses"].into_iter().all(has));
        assert!(!["toulouse", "oulouse", "tolose", "touloupe"].into_iter().any(has));
    }
}
