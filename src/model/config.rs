//! The part of a `transformers` configuration that the engine needs.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
pub struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub layer_norm_eps: f32,
    pub bos_token_id: u32,
    pub eos_token_id: u32,
    pub pad_token_id: u32,
    /// What each output stands for: the tags `O`, `B-label` and `I-label`, then any countries, as `C-FR`.
    pub id2label: BTreeMap<usize, String>,
    /// The version of the gazetteer's hints that it takes as token types. With none, every type is 0.
    pub hints: Option<u32>,
    /// Labels that may repeat, and that never change the others or the confidence.
    #[serde(default)]
    pub secondary_labels: Vec<String>,
    /// The countries whose addresses it reads well enough to give a query. With none listed, France.
    pub query_countries: Option<Vec<String>>,
    hidden_act: String,
    #[serde(default)]
    is_decoder: bool,
    position_embedding_type: Option<String>,
}

/// Read first, since other architectures give their sizes other names.
#[derive(Deserialize)]
struct Architecture {
    model_type: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("model_type is {0:?}, and only \"roberta\" is supported")]
    OtherArchitecture(String),
    #[error("{0}")]
    Unmet(&'static str),
}

impl Config {
    pub fn from_json(json: &[u8]) -> Result<Self, ConfigError> {
        let Architecture { model_type } = serde_json::from_slice(json)?;
        if model_type != "roberta" {
            return Err(ConfigError::OtherArchitecture(model_type));
        }
        let config: Self = serde_json::from_slice(json)?;
        match config.requirements().into_iter().find(|(met, _)| !met) {
            Some((_, requirement)) => Err(ConfigError::Unmet(requirement)),
            None => Ok(config),
        }
    }

    fn requirements(&self) -> [(bool, &'static str); 10] {
        let sizes = [self.hidden_size, self.intermediate_size, self.num_hidden_layers, self.type_vocab_size];
        [
            (
                self.hints.is_none_or(|version| matches!(version, 1 | 2)),
                "its hints need a later release of facteur",
            ),
            (!self.is_decoder, "is_decoder must be false"),
            (
                self.position_embedding_type.as_ref().is_none_or(|kind| kind == "absolute"),
                "position_embedding_type must be \"absolute\"",
            ),
            (self.hidden_act == "gelu", "hidden_act must be \"gelu\""),
            (!sizes.contains(&0), "no size may be zero"),
            (
                self.hidden_size.is_multiple_of(self.num_attention_heads),
                "num_attention_heads must divide hidden_size",
            ),
            (
                self.layer_norm_eps > 0.0 && self.layer_norm_eps < 1.0,
                "layer_norm_eps must be between 0 and 1",
            ),
            (self.max_tokens() > 2, "max_position_embeddings leaves no room for text"),
            (
                (self.bos_token_id.max(self.eos_token_id) as usize) < self.vocab_size,
                "a marker's id is past vocab_size",
            ),
            (
                self.id2label.keys().copied().eq(0..self.id2label.len().max(1)),
                "id2label must count up from 0",
            ),
        ]
    }

    /// RoBERTa counts positions from one past the padding id.
    pub fn first_position(&self) -> usize {
        self.pad_token_id as usize + 1
    }

    /// The longest sequence, with its two markers.
    pub fn max_tokens(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position())
    }
}
