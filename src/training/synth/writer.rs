//! The imagined writer of one example: their habits, and the dice behind their choices.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::draft::Draft;
use super::odds::{self, Style};
use super::sources::Sources;
use super::{Dice, spelling};
use crate::country::label::NOM_VOIE;

const SEPARATORS: [&str; 8] = [", ", ", ", ", ", ", ", " - ", " - ", "\n", "\n"];
const ODD_SEPARATORS: [&str; 20] = [
    " ", " ", " ", " ", " ", " ", " ", " ", ", ", ", ", ", ", " - ", " - ", " - ", "\n", " / ", ". ", " ; ",
    "-", ",\n",
];

pub struct Writer<'a> {
    pub sources: &'a Sources,
    pub dice: &'a mut Dice,
    pub style: &'static Style,
    /// Whether the text must still be the address of its entry.
    pub is_faithful: bool,
    /// `None` for a writer who parts everything with spaces.
    separator: Option<&'static str>,
    abbreviates: bool,
    drops_dashes: bool,
}

impl<'a> Writer<'a> {
    pub fn new(sources: &'a Sources, dice: &'a mut Dice) -> Self {
        let styles = [(odds::SEARCH_QUERY, &odds::QUERY), (odds::IN_A_SENTENCE, &odds::SENTENCE)];
        let style = styles.into_iter().find(|(chance, _)| dice.random_bool(*chance));
        let style = style.map_or(&odds::POSTAL, |(_, style)| style);
        let separator = SEPARATORS.choose(dice).copied().filter(|_| !dice.random_bool(style.only_spaces));
        let abbreviates = dice.random_bool(odds::ABBREVIATING_WRITER);
        let drops_dashes = dice.random_bool(odds::DASHES_TO_SPACES);
        Self { sources, dice, style, is_faithful: false, separator, abbreviates, drops_dashes }
    }

    pub fn chance(&mut self, odds: f64) -> bool {
        self.dice.random_bool(odds)
    }

    /// `chance`, for what would make it another address.
    pub fn invents(&mut self, odds: f64) -> bool {
        !self.is_faithful && self.chance(odds)
    }

    pub fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options.choose(self.dice).copied().unwrap_or_default()
    }

    pub fn phrase(&mut self, list: &str) -> String {
        self.sources.phrases.draw(list, self.dice)
    }

    pub fn separator(&mut self) -> &'static str {
        if self.separator.is_some() && self.chance(odds::ODD_SEPARATOR) {
            return self.pick(&ODD_SEPARATORS);
        }
        self.separator.unwrap_or(" ")
    }

    pub fn punctuation(&mut self) -> &'static str {
        self.separator.unwrap_or_else(|| self.pick(&SEPARATORS))
    }

    /// A street or town, as this writer spells it.
    pub fn name(&mut self, label: &'static str, name: &str) -> Draft {
        Draft::labelled(label, &self.spell(name, label == NOM_VOIE))
    }

    /// An unlabelled phrase from `list`, as this writer spells it.
    pub fn aside(&mut self, list: &str) -> Draft {
        let phrase = self.phrase(list);
        Draft::unlabelled(self.spell(&phrase, false))
    }

    fn spell(&mut self, text: &str, is_street: bool) -> String {
        let mut text = text.to_owned();
        if self.abbreviates {
            text = spelling::abbreviate(&text, &self.sources.abbreviations, is_street, self.dice);
        }
        if self.drops_dashes {
            text = text.replace('-', " ");
        } else if self.chance(odds::SPACES_TO_DASHES) {
            text = match text.split_once(' ') {
                Some((street_type, name)) if is_street => format!("{street_type} {}", name.replace(' ', "-")),
                _ => text.replace(' ', "-"),
            };
        }
        if self.chance(self.style.typo * if is_street { 1.0 } else { odds::TYPO_OUTSIDE_STREET }) {
            text = spelling::mistype(&text, self.dice);
        }
        for (chance, instead) in [(odds::GLUED_WORDS, ""), (odds::WRAPPED_LINE, "\n")] {
            if self.chance(chance) {
                text = spelling::replace_a_space(&text, instead, self.dice);
            }
        }
        if self.chance(odds::DAMAGED_ACCENTS) {
            text = spelling::damage_accents(&text, self.dice);
        }
        text
    }
}
