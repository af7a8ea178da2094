//! The columns that a command adds to a table, whatever its format: those of its answer, then those of the parse.

use super::answer::Answer;
use super::value::ColumnType::{self, Bool, Float32, List, Text};
use super::value::Value;
use crate::envelope::{Envelope, LINES};
use crate::parser::Parse;

/// From a row's parse and its error.
type ParseValue = for<'a> fn(Option<Parse<'a>>, Option<&'a str>) -> Option<Value<'a>>;

/// A parse's columns after its labels'.
pub const PARSE_COLUMNS: [(&str, ColumnType, ParseValue); 6] = [
    ("query", Text, |parse, _| Some(parse?.query().into())),
    ("confidence", Float32, |parse, _| Some(Value::Share(parse?.confidence().into()))),
    ("error", Text, |_, error| Some(error?.into())),
    ("citycode", Text, |parse, _| Some(parse?.citycode()?.as_str().into())),
    ("country", Text, |parse, _| Some(parse?.country()?.code().into())),
    ("abroad", Bool, |parse, _| Some(Value::Bool(parse?.is_abroad()))),
];

/// A column for each line, then the warnings.
pub const ENVELOPE_COLUMNS: [&str; LINES + 1] = [
    "postal_line_1",
    "postal_line_2",
    "postal_line_3",
    "postal_line_4",
    "postal_line_5",
    "postal_line_6",
    "postal_line_7",
    "postal_warnings",
];
pub const ENVELOPE_KEYS: [&str; 2] = ["postal_lines", "postal_warnings"];

#[derive(Clone, Default)]
pub struct ResultOptions {
    /// What comes before each name, so that one file can keep the results of several runs.
    pub prefix: String,
    /// Whether each label also gets a column for its normal form.
    pub with_normalized: bool,
    pub with_postal_lines: bool,
}

pub struct ResultColumns {
    /// Each one's name and type.
    pub columns: Vec<(String, ColumnType)>,
    pub prefix: String,
    labels: Vec<String>,
    with_normalized: bool,
    with_postal_lines: bool,
}

impl ResultColumns {
    /// `labels` are the model's.
    pub fn new<A: Answer>(labels: &[String], options: &ResultOptions) -> Self {
        let &ResultOptions { ref prefix, with_normalized, with_postal_lines } = options;
        let answer = A::COLUMNS.iter().map(|column| (column.name.to_owned(), column.kind));
        let fields = labels.iter().map(|label| (label.clone(), Text));
        let parse =
            PARSE_COLUMNS.map(|(name, kind, _)| (name.to_owned(), kind)).into_iter().filter(|_| A::HAS_PARSE);
        let normalized =
            labels.iter().filter(|_| with_normalized).map(|label| (format!("normalized_{label}"), Text));
        let kinds = [Text; LINES].into_iter().chain([List]);
        let envelope =
            ENVELOPE_COLUMNS.map(str::to_owned).into_iter().zip(kinds).filter(|_| with_postal_lines);
        let columns = answer.chain(fields).chain(parse).chain(normalized).chain(envelope);
        let columns = columns.map(|(name, kind)| (format!("{prefix}{name}"), kind)).collect();
        Self { columns, prefix: prefix.clone(), labels: labels.into(), with_normalized, with_postal_lines }
    }

    /// Gives `write` a value for each column. What a row lacks is empty.
    pub fn for_each_value<A: Answer, Error>(
        &self,
        parse: Option<Parse>,
        error: Option<&str>,
        answer: Option<&A>,
        mut write: impl FnMut(Value) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut write = |value: Option<Value>| write(value.unwrap_or(Value::Empty));
        let parse = parse.map(|parse| answer.map_or(parse, |answer| answer.parse(parse)));
        let fields = || self.labels.iter().map(|label| parse?.field(label));
        A::COLUMNS.iter().try_for_each(|column| write(answer.and_then(column.value)))?;
        fields().try_for_each(|field| write(field.map(|field| field.text.into())))?;
        PARSE_COLUMNS
            .iter()
            .filter(|_| A::HAS_PARSE)
            .try_for_each(|(.., value)| write(value(parse, error)))?;
        if self.with_normalized {
            fields().try_for_each(|field| write(field.map(|field| field.normalized.into())))?;
        }
        if self.with_postal_lines {
            let envelope = parse.map(|parse| Envelope::new(parse, answer.and_then(A::official_names)));
            let line =
                |index: usize| Some(envelope.as_ref()?.lines[index].as_str()).filter(|line| !line.is_empty());
            (0..LINES).try_for_each(|index| write(line(index).map(Value::from)))?;
            let warnings = envelope.as_ref().map(Envelope::warning_names);
            write(warnings.map(|names| Value::List(names.into_iter().map(Into::into).collect(), " ")))?;
        }
        Ok(())
    }
}
