//! Model directories: a good one opens, and a bad one is refused at load with its cause.

mod common;

use std::fs;

use facteur::{Model, Parser};

/// Why the fixture model is refused once `damage` has changed one of its files.
fn refusal(file: &str, damage: impl FnOnce(&mut Vec<u8>)) -> String {
    let directory = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(common::fixture("odd")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), directory.path().join(entry.file_name())).unwrap();
    }
    let path = directory.path().join(file);
    let mut bytes = fs::read(&path).unwrap();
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
fn a_nan_weight_is_refused() {
    assert!(refusal("model.safetensors", |bytes| *bytes.last_mut().unwrap() = 0x7e).contains("NaN"));
}
