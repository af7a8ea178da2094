//! All of a model but its weights, in the form in which the parser uses it.

use std::sync::Arc;

use super::outputs::Outputs;
use super::records::LabelNames;
use crate::country::Country;
use crate::country::france::Communes;
use crate::country::gazetteer::{Gazetteer, HINT_TYPES};
use crate::model::files::{CONFIG, GAZETTEER, TOKENIZER};
use crate::model::{Calibration, Model, ModelError};
use crate::tagging::Tokenizer;

pub struct LoadedModel {
    pub tokenizer: Tokenizer,
    pub gazetteer: Arc<Gazetteer>,
    /// `None` if it takes no hints.
    pub hints_version: Option<u32>,
    pub outputs: Outputs,
    pub label_names: Arc<Vec<LabelNames>>,
    /// Each label's place in alphabetical order.
    pub label_ranks: Vec<usize>,
    /// Only a model that takes no hints has this list.
    pub communes: Option<Communes>,
    pub query_countries: Vec<Country>,
    pub calibration: Calibration,
}

#[derive(Debug, thiserror::Error)]
#[error("with hints, type_vocab_size must be {HINT_TYPES}")]
struct WrongHintTypes;

impl LoadedModel {
    pub fn new(model: &Model) -> Result<Self, ModelError> {
        let config = &model.config;
        if config.hints.is_some() && config.type_vocab_size != HINT_TYPES {
            return Err(ModelError::in_file(CONFIG)(WrongHintTypes));
        }
        let tokenizer =
            Tokenizer::new(&model.tokenizer_json, config).map_err(ModelError::in_file(TOKENIZER))?;
        let gazetteer = match &model.gazetteer {
            Some(file) => {
                Gazetteer::from_file(file.clone().into()).map_err(ModelError::in_file(GAZETTEER))?.into()
            }
            None => Gazetteer::built_in().clone(),
        };
        let outputs = Outputs::new(config).map_err(ModelError::in_file(CONFIG))?;
        let names = outputs.tags.labels.iter().map(|label| label.name.as_str());
        Ok(Self {
            tokenizer,
            gazetteer,
            hints_version: config.hints,
            label_names: Arc::new(names.clone().map(LabelNames::new).collect()),
            label_ranks: names
                .clone()
                .map(|name| names.clone().filter(|&other| other < name).count())
                .collect(),
            outputs,
            communes: (!model.communes.is_empty()).then(|| Communes::new(&model.communes)),
            query_countries: match &config.query_countries {
                Some(codes) => codes.iter().filter_map(|code| Country::from_code(code)).collect(),
                None => vec![Country::FRANCE],
            },
            calibration: model.calibration,
        })
    }
}
