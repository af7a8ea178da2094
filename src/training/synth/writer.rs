//! Writes the phrases of one example, with one set of habits: separators, abbreviations and typos.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::corpus::Corpus;
use super::dice::Dice;
use super::odds::{self, Style};
use super::phrases::{Phrase, Phrases};
use super::sources::{CountrySources, SourceTown};
use super::spelling;
use super::template::TemplatePart;
use super::text::{LabelledText, PieceLabel};
use crate::country::france::synth as france;
use crate::country::label::{NOM_COMMUNE, NOM_VOIE};

const SEPARATORS: [&str; 9] = [", ", ", ", ", ", ", ", " - ", " - ", "\n", "\n", "\n"];
const ODD_SEPARATORS: [&str; 20] = [
    " ", " ", " ", " ", " ", " ", " ", " ", ", ", ", ", ", ", " - ", " - ", " - ", "\n", " / ", ". ", " ; ",
    "-", ",\n",
];

/// The values of a template's `{$name}` placeholders.
pub type Variables<'a> = &'a [(&'static str, &'a LabelledText)];

pub struct ExampleWriter<'a> {
    corpus: &'a Corpus,
    /// Those of the example's country.
    pub sources: &'a CountrySources,
    pub town: &'a SourceTown,
    pub dice: &'a mut Dice,
    pub style: &'static Style,
    /// Whether the text must still be the address of its entry.
    pub is_faithful: bool,
    /// `None` when only spaces separate the parts.
    separator: Option<&'static str>,
    abbreviates: bool,
    drops_dashes: bool,
}

impl<'a> ExampleWriter<'a> {
    pub fn new(corpus: &'a Corpus, sources: &'a CountrySources, dice: &'a mut Dice) -> Self {
        let style = match sources.is_france() {
            true if dice.random_bool(odds::SEARCH_QUERY) => &odds::QUERY,
            true if dice.random_bool(odds::IN_A_SENTENCE) => &odds::SENTENCE,
            true => &odds::POSTAL,
            false if dice.random_bool(odds::SEARCH_QUERY_ABROAD) => &odds::QUERY_ABROAD,
            false => &odds::POSTAL_ABROAD,
        };
        Self {
            corpus,
            sources,
            town: &sources.entries[0].town,
            style,
            is_faithful: false,
            separator: SEPARATORS.choose(dice).copied().filter(|_| !dice.random_bool(style.only_spaces)),
            abbreviates: dice.random_bool(odds::ABBREVIATING_WRITER),
            drops_dashes: dice.random_bool(odds::DASHES_TO_SPACES),
            dice,
        }
    }

    pub fn chance(&mut self, odds: f64) -> bool {
        self.dice.random_bool(odds)
    }

    /// Like `chance`, for a change that would make it another address. Never true in a faithful example.
    pub fn invents(&mut self, odds: f64) -> bool {
        !self.is_faithful && self.chance(odds)
    }

    pub fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options.choose(self.dice).copied().unwrap_or_default()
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

    pub fn has_list(&self, list: &str) -> bool {
        self.sources.phrases.list(list).is_some()
    }

    /// A phrase from `list`, filled in. It is empty if the country has no such list.
    pub fn fill(&mut self, list: &str, variables: Variables) -> LabelledText {
        let mut output = LabelledText::default();
        self.expand(&self.sources.phrases, list, variables, None, &mut output);
        output
    }

    /// The text of a phrase from `list`.
    pub fn phrase(&mut self, list: &str) -> String {
        france::contract(&self.fill(list, &[]).into_text())
    }

    /// A phrase from `list` with its labels, as this writer spells it.
    pub fn spelled(&mut self, list: &str) -> LabelledText {
        self.fill(list, &[]).map_texts(|text| self.spell(&france::contract(text), None))
    }

    /// A whole address in a country that facteur has no rules for.
    pub fn address_elsewhere(&mut self) -> LabelledText {
        let mut output = LabelledText::default();
        self.expand(&self.corpus.elsewhere, "address", &[], None, &mut output);
        output.map_texts(|text| self.spell(text, None))
    }

    /// A street or town, as this writer spells it.
    pub fn name(&mut self, label: &'static str, name: &str) -> LabelledText {
        LabelledText::labelled(label, &self.spell(name, Some(label)))
    }

    /// Appends a phrase from `list`. It looks for the list in `owner`, which holds the phrase that refers to it, then
    /// in the example's country, then in the common lists.
    fn expand(
        &mut self,
        owner: &'a Phrases,
        list: &str,
        variables: Variables,
        outer_label: PieceLabel,
        output: &mut LabelledText,
    ) {
        let home = &self.sources.phrases;
        // A borrowed phrase still names towns of the example's own country.
        let searched = [if list == "town" { home } else { owner }, home];
        let own = searched.into_iter().find_map(|phrases| Some((phrases, phrases.list(list)?)));
        let Some((owner, list)) = own.or_else(|| Some((home, self.corpus.common.list(list)?))) else {
            return;
        };
        let parts = match list.draw(self.dice) {
            Some(Phrase::Template(parts)) => parts,
            Some(Phrase::Literal(text)) => return output.push(outer_label, text),
            None => return,
        };
        let mut label = outer_label.clone();
        for part in parts {
            match part {
                TemplatePart::Text(text) => output.push(label.clone(), text),
                TemplatePart::Label(name) => label = name.map(Into::into),
                TemplatePart::Separator => {
                    output.push(None, self.separator());
                    label.clone_from(&outer_label);
                }
                TemplatePart::Number { range, width } => {
                    output.push(label.clone(), &format!("{:0width$}", self.dice.random_range(range.clone())));
                }
                TemplatePart::List { country, name } => {
                    let owner = country.and_then(|code| self.corpus.phrases_of(code)).unwrap_or(owner);
                    self.expand(owner, name, variables, label.clone(), output);
                }
                TemplatePart::Variable(name) => match variables.iter().find(|(bound, _)| bound == name) {
                    Some((_, value)) => output.append(value, &label),
                    None => output.push(label.clone(), &self.about_town(name)),
                },
            }
        }
    }

    /// The variables that any phrase may use.
    fn about_town(&mut self, variable: &str) -> String {
        let town = self.town;
        let known = match variable {
            "town" => Some(town.name.as_str()),
            "region" => Some(town.region.as_str()),
            "department" => Some(france::department_of(&town.postcode)),
            "neighbour" => {
                let places = self.sources.places.get(&town.postcode);
                places
                    .and_then(|places| places.choose(self.dice))
                    .filter(|&name| *name != town.name)
                    .map(String::as_str)
            }
            _ => None,
        };
        match known.filter(|value| !value.is_empty()) {
            Some(value) => value.to_owned(),
            None => self.phrase(&format!("any_{variable}")),
        }
    }

    pub fn spell(&mut self, text: &str, label: Option<&str>) -> String {
        let is_street = label == Some(NOM_VOIE);
        let mut text = text.to_owned();
        if !text.contains(char::is_alphabetic) {
            return text;
        }
        if self.abbreviates {
            text = spelling::abbreviate(&text, &self.sources.abbreviations, is_street, self.dice);
        }
        if let Some((usual, other)) = self.phrase("respelling").split_once('=') {
            text = text.replace(usual, other);
        }
        if self.drops_dashes {
            text = text.replace('-', " ");
        } else if self.chance(odds::SPACES_TO_DASHES) {
            text = match text.split_once(' ') {
                Some((street_type, name)) if is_street => format!("{street_type} {}", name.replace(' ', "-")),
                _ => text.replace(' ', "-"),
            };
        }
        let typo_scale = match label {
            Some(NOM_VOIE) => 1.0,
            Some(NOM_COMMUNE) => odds::TYPO_IN_TOWN,
            _ => odds::TYPO_ELSEWHERE,
        };
        if self.chance(self.style.typo * typo_scale) {
            text = spelling::mistype(&text, self.dice);
        }
        if self.chance(odds::GLUED_WORDS) {
            // The tokenizer separates glued words at a capital, so only those without one need teaching.
            text = spelling::replace_a_space(&text.to_lowercase(), "", self.dice);
        }
        if self.chance(odds::WRAPPED_LINE) {
            text = spelling::replace_a_space(&text, "\n", self.dice);
        }
        if !text.is_ascii() && self.chance(odds::DAMAGED_ACCENTS) {
            text = spelling::damage_accents(&text, self.dice);
        }
        text
    }
}
