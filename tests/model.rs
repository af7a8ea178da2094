//! Model directories: a good one opens, and a bad one is refused at load with its cause.

mod common;

use std::fs;

use facteur::{Model, Parser};

/// Why the fixture model is refused once `damage` has changed one of its files.
fn refusal(file: &str, damage: impl FnOnce(&mut Vec<u8>)) -> String {
    let directory = common::copy_of(&common::fixture("odd"));
    let path = directory.path().join(file);
    let mut bytes = fs::read(&path).unwrap_or_default();
    damage(&mut bytes);
    fs::write(path, bytes).unwrap();
    Model::from_directory(directory.path()).and_then(|model| Parser::new(&model)).err().unwrap().to_string()
}

#[test]
fn labels_and_limits_come_from_the_models_own_files() {
    let parser = Parser::new(&Model::from_directory(&common::fixture("odd")).unwrap()).unwrap();
    assert_eq!(parser.info().labels, ["street", "city"]);
    assert_eq!(parser.info().max_tokens, 129);
    assert_eq!(parser.parse(common::EXAMPLE).unwrap().tokens.len(), 10);
}

#[test]
fn files_that_disagree_are_refused() {
    for (file, pointer, value, cause) in [
        ("config.json", "/hidden_size", "24", "has shape"),
        ("config.json", "/num_attention_heads", "0", "must divide"),
        ("config.json", "/num_hidden_layers", "1", "more layers"),
        ("config.json", "/num_hidden_layers", "1000000000000", "layer.2"),
        ("config.json", "/model_type", "\"bert\"", "\"bert\""),
        ("config.json", "/is_decoder", "true", "is_decoder"),
        ("config.json", "/hidden_act", "\"relu\"", "gelu"),
        ("config.json", "/eos_token_id", "301", "marker"),
        ("config.json", "/pad_token_id", "200", "no room"),
        ("config.json", "/id2label/3", "\"I-town\"", "I-city"),
        ("tokenizer.json", "/normalizer", "null", "fold"),
        ("tokenizer.json", "/model/vocab/a", "301", "vocab_size"),
    ] {
        let message = refusal(file, |bytes| {
            let mut json: serde_json::Value = serde_json::from_slice(bytes).unwrap();
            *json.pointer_mut(pointer).unwrap() = value.parse().unwrap();
            *bytes = json.to_string().into();
        });
        assert!(message.contains(cause), "{pointer}: {message}");
    }
}

#[test]
fn truncated_files_are_refused_by_name() {
    for file in ["config.json", "model.safetensors", "tokenizer.json"] {
        assert!(refusal(file, |bytes| bytes.truncate(bytes.len() / 2)).starts_with(file));
    }
}

#[test]
fn another_models_tokenizer_is_refused() {
    let directory = common::copy_of(&common::fixture("../../models/small"));
    fs::copy(common::fixture("odd/tokenizer.json"), directory.path().join("tokenizer.json")).unwrap();
    let model = Model::from_directory(directory.path()).unwrap();
    assert!(Parser::new(&model).err().unwrap().to_string().starts_with("tokenizer.json"));
}

#[test]
fn a_missing_file_is_named() {
    let directory = common::copy_of(&common::fixture("odd"));
    fs::remove_file(directory.path().join("model.safetensors")).unwrap();
    assert!(Model::from_directory(directory.path()).err().unwrap().to_string().contains("model.safetensors"));
}

#[test]
fn optional_files_are_checked_too() {
    for (file, content) in [
        ("calibration.json", &br#"{"slope": -1, "offset": 0}"#[..]),
        ("calibration.json", b"{"),
        ("communes.txt", b"Cr\xe9teil"),
    ] {
        assert!(refusal(file, |bytes| *bytes = content.into()).starts_with(file));
    }
}

#[test]
fn a_nan_weight_is_refused() {
    assert!(refusal("model.safetensors", |bytes| *bytes.last_mut().unwrap() = 0x7e).contains("NaN"));
}
