//! The tensors of a RoBERTa token classifier. Matrices stay in fp16; vectors are widened to fp32.

use half::f16;
use half::slice::HalfFloatSliceExt;
use safetensors::{Dtype, SafeTensorError, SafeTensors};

use super::config::Config;
use super::shortcuts::Shortcuts;

#[derive(Clone)]
pub struct Weights {
    pub hidden: usize,
    pub heads: usize,
    /// `[vocabulary][hidden]`
    pub token_embeddings: Vec<f16>,
    /// `[position][hidden]`, from a sequence's first token on.
    pub position_embeddings: Vec<f32>,
    /// `[token type][hidden]`
    pub type_embeddings: Vec<f16>,
    pub embedding_norm: Norm,
    pub layers: Vec<Layer>,
    pub classifier: Linear,
    pub shortcuts: Shortcuts,
}

#[derive(Clone)]
pub struct Layer {
    pub query: Linear,
    pub key: Linear,
    pub value: Linear,
    pub attention_output: Linear,
    pub attention_norm: Norm,
    pub expand: Linear,
    pub contract: Linear,
    pub output_norm: Norm,
}

#[derive(Clone)]
pub struct Linear {
    /// `[outputs][inputs]`
    pub weight: Vec<f16>,
    pub bias: Vec<f32>,
}

impl Linear {
    pub fn inputs(&self) -> usize {
        self.weight.len() / self.outputs()
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }
}

#[derive(Clone)]
pub struct Norm {
    pub gain: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

#[derive(Debug, thiserror::Error)]
pub enum WeightsError {
    #[error(transparent)]
    File(#[from] SafeTensorError),
    #[error("it has more layers than config.json says")]
    TooManyLayers,
    #[error("{name} is {found}; save the model in fp16, with model.half()")]
    NotHalf { name: String, found: Dtype },
    #[error("{name} has shape {found:?}, but config.json implies {expected:?}")]
    Shape { name: String, found: Vec<usize>, expected: Vec<usize> },
    #[error("{0} holds an infinite value or a NaN")]
    NotFinite(String),
}

impl Weights {
    /// The same model as `transformers` and the GPU run it: every layer, and nothing rounded to 8 bits.
    pub fn without_shortcuts(&self) -> Self {
        Self { shortcuts: Shortcuts::default(), ..self.clone() }
    }

    pub(super) fn from_safetensors(bytes: &[u8], config: &Config) -> Result<Self, WeightsError> {
        let file = TensorFile { tensors: SafeTensors::deserialize(bytes)?, config };
        let hidden = config.hidden_size;
        let embeddings = |kind: &str, rows| {
            file.tensor(&format!("roberta.embeddings.{kind}_embeddings.weight"), &[rows, hidden])
        };
        let positions = embeddings("position", config.max_position_embeddings)?;
        let layer_after_last =
            format!("roberta.encoder.layer.{}.output.dense.bias", config.num_hidden_layers);
        if file.tensors.tensor(&layer_after_last).is_ok() {
            return Err(WeightsError::TooManyLayers);
        }
        let (_, header) = SafeTensors::read_metadata(bytes)?;
        Ok(Self {
            shortcuts: header.metadata().as_ref().map(Shortcuts::from_metadata).unwrap_or_default(),
            hidden,
            heads: config.num_attention_heads,
            token_embeddings: embeddings("word", config.vocab_size)?,
            position_embeddings: positions[config.first_position() * hidden..].to_f32_vec(),
            type_embeddings: embeddings("token_type", config.type_vocab_size)?,
            embedding_norm: file.norm("roberta.embeddings")?,
            layers: (0..config.num_hidden_layers).map(|index| file.layer(index)).collect::<Result<_, _>>()?,
            classifier: file.linear("classifier", hidden, config.id2label.len())?,
        })
    }
}

struct TensorFile<'a> {
    tensors: SafeTensors<'a>,
    config: &'a Config,
}

impl TensorFile<'_> {
    fn layer(&self, index: usize) -> Result<Layer, WeightsError> {
        let Config { hidden_size: hidden, intermediate_size: wide, .. } = *self.config;
        let name = |part: &str| format!("roberta.encoder.layer.{index}.{part}");
        Ok(Layer {
            query: self.linear(&name("attention.self.query"), hidden, hidden)?,
            key: self.linear(&name("attention.self.key"), hidden, hidden)?,
            value: self.linear(&name("attention.self.value"), hidden, hidden)?,
            attention_output: self.linear(&name("attention.output.dense"), hidden, hidden)?,
            attention_norm: self.norm(&name("attention.output"))?,
            expand: self.linear(&name("intermediate.dense"), hidden, wide)?,
            contract: self.linear(&name("output.dense"), wide, hidden)?,
            output_norm: self.norm(&name("output"))?,
        })
    }

    fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<Linear, WeightsError> {
        Ok(Linear {
            weight: self.tensor(&format!("{name}.weight"), &[outputs, inputs])?,
            bias: self.vector(&format!("{name}.bias"), outputs)?,
        })
    }

    fn norm(&self, parent: &str) -> Result<Norm, WeightsError> {
        Ok(Norm {
            gain: self.vector(&format!("{parent}.LayerNorm.weight"), self.config.hidden_size)?,
            bias: self.vector(&format!("{parent}.LayerNorm.bias"), self.config.hidden_size)?,
            epsilon: self.config.layer_norm_eps,
        })
    }

    fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>, WeightsError> {
        Ok(self.tensor(name, &[length])?.into_iter().map(f16::to_f32).collect())
    }

    fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f16>, WeightsError> {
        let tensor = self.tensors.tensor(name)?;
        if tensor.dtype() != Dtype::F16 {
            return Err(WeightsError::NotHalf { name: name.to_owned(), found: tensor.dtype() });
        }
        if tensor.shape() != shape {
            let found = tensor.shape().to_vec();
            return Err(WeightsError::Shape { name: name.to_owned(), found, expected: shape.to_vec() });
        }
        let values: Vec<_> = tensor.data().as_chunks().0.iter().copied().map(f16::from_le_bytes).collect();
        // With no early exit, this is vectorised.
        if !values.iter().fold(true, |all_finite, value| all_finite & value.is_finite()) {
            return Err(WeightsError::NotFinite(name.to_owned()));
        }
        Ok(values)
    }
}
