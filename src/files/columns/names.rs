//! Compares the names of columns, and lists them in messages.

use crate::tagging::plain_words;

/// Whatever their case, accents, spacing and punctuation.
pub fn same_name(a: &str, b: &str) -> bool {
    let key = |name| plain_words(name).replace(' ', "");
    a == b || (key(a) == key(b) && !key(a).is_empty())
}

/// Names for a message, which must stay short whatever the file holds.
pub fn listed(names: &[String], indexes: impl IntoIterator<Item = usize>) -> String {
    const MOST_NAMES: usize = 20;
    const MOST_CHARACTERS: usize = 100;
    let quoted =
        |index: usize| format!("{:?}", names[index].chars().take(MOST_CHARACTERS).collect::<String>());
    let mut listed: Vec<_> = indexes.into_iter().take(MOST_NAMES + 1).map(quoted).collect();
    if let Some(last) = listed.get_mut(MOST_NAMES) {
        *last = "and more".into();
    }
    listed.join(", ")
}
