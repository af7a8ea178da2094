//! The syntax of phrase files, which `src/country/common.txt` describes.

use std::ops::RangeInclusive;

#[derive(Debug, PartialEq)]
pub enum TemplatePart {
    Text(&'static str),
    /// `<label>`, or `<>` for none.
    Label(Option<&'static str>),
    /// `{01-20}`
    Number {
        range: RangeInclusive<u32>,
        width: usize,
    },
    /// `{name}`, or `{DE.name}` for another country's list.
    List {
        country: Option<&'static str>,
        name: &'static str,
    },
    /// `{$name}`
    Variable(&'static str),
    /// `{,}`
    Separator,
}

/// One entry of a phrase file, not yet parsed.
pub struct PhraseEntry {
    pub list: &'static str,
    pub weight: f64,
    pub text: &'static str,
}

pub fn entries(file: &'static str) -> Vec<PhraseEntry> {
    let mut entries = Vec::new();
    let mut list = "";
    for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with("# ") && *line != "#") {
        if let Some(header) = line.strip_prefix('[') {
            list = header.trim_end_matches(']');
            continue;
        }
        entries.extend(line.split('|').map(str::trim).map(|entry| {
            let weighted =
                entry.split_once('*').and_then(|(weight, text)| Some((weight.parse().ok()?, text)));
            let (weight, text) = weighted.unwrap_or((1.0, entry));
            PhraseEntry { list, weight, text }
        }));
    }
    entries
}

pub fn parse(template: &'static str) -> Vec<TemplatePart> {
    let mut parts = Vec::new();
    for chunk in template.split_inclusive(['}', '>']) {
        let (text, markup) = chunk.split_at(chunk.find(['{', '<']).unwrap_or(chunk.len()));
        parts.extend((!text.is_empty()).then_some(TemplatePart::Text(text)));
        let inside = markup.trim_matches(['{', '}', '<', '>']);
        if markup.starts_with('<') {
            parts.push(TemplatePart::Label(Some(inside).filter(|label| !label.is_empty())));
        } else if !inside.is_empty() {
            parts.push(placeholder(inside));
        }
    }
    parts
}

fn placeholder(inside: &'static str) -> TemplatePart {
    let number = inside.split_once('-').and_then(|(low, high)| {
        Some(TemplatePart::Number { range: low.parse().ok()?..=high.parse().ok()?, width: low.len() })
    });
    number.unwrap_or_else(|| match (inside, inside.strip_prefix('$'), inside.split_once('.')) {
        ("space", ..) => TemplatePart::Text(" "),
        (",", ..) => TemplatePart::Separator,
        (_, Some(variable), _) => TemplatePart::Variable(variable),
        (_, _, Some((country, name))) => TemplatePart::List { country: Some(country), name },
        (name, ..) => TemplatePart::List { country: None, name },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_part_is_parsed() {
        assert_eq!(
            parse("<bp>BP {01-20}<>{,}{$town}{}{DE.bp}"),
            [
                TemplatePart::Label(Some("bp")),
                TemplatePart::Text("BP "),
                TemplatePart::Number { range: 1..=20, width: 2 },
                TemplatePart::Label(None),
                TemplatePart::Separator,
                TemplatePart::Variable("town"),
                TemplatePart::List { country: Some("DE"), name: "bp" },
            ]
        );
    }
}
