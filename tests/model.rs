//! Model directories: a good one opens, and a bad one is refused at load with its cause.

mod common;

use std::fs;
use std::path::Path;

use facteur::{Model, ModelError, Parser};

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
    let directory = common::copy_of(&common::fixture("format-1"));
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
        ("gazetteer.safetensors", b"{"),
        ("communes.txt", b"Cr\xe9teil"),
    ] {
        assert!(refusal(file, |bytes| *bytes = content.into()).starts_with(file));
    }
}

#[test]
fn a_nan_weight_is_refused() {
    assert!(refusal("model.safetensors", |bytes| *bytes.last_mut().unwrap() = 0x7e).contains("NaN"));
}

#[test]
fn checksums_catch_damage_that_would_otherwise_load() {
    type Damage = fn(&mut Vec<u8>);
    let zero_the_end: Damage = |bytes| bytes.iter_mut().rev().take(64 << 10).for_each(|byte| *byte = 0);
    let change_heads: Damage =
        |bytes| *bytes = String::from_utf8_lossy(bytes).replace("heads\": 4", "heads\": 2").into();
    let cut: Damage = |bytes| bytes.truncate(28);
    for (file, damage) in
        [("model.safetensors", zero_the_end), ("config.json", change_heads), ("communes.txt", cut)]
    {
        let directory = common::copy_of(&common::fixture("format-1"));
        Model::write_checksums(directory.path()).unwrap();
        let mut bytes = fs::read(directory.path().join(file)).unwrap();
        damage(&mut bytes);
        fs::write(directory.path().join(file), bytes).unwrap();
        let message = Model::from_directory(directory.path()).err().unwrap().to_string();
        assert!(message.starts_with(file) && message.contains("facteur checksum"), "{message}");

        assert_eq!(common::run(&["checksum", directory.path().to_str().unwrap()], b"").status, 0);
        assert!(Model::from_directory(directory.path()).is_ok());
    }
}

#[test]
fn a_lost_file_and_a_cut_list_of_checksums_are_damage_too() {
    for damage in [
        |path: &Path| fs::remove_file(path.join("calibration.json")),
        |path: &Path| fs::write(path.join("SHA256SUMS"), ""),
    ] {
        let directory = common::copy_of(&common::fixture("format-1"));
        Model::write_checksums(directory.path()).unwrap();
        damage(directory.path()).unwrap();
        assert!(matches!(Model::from_directory(directory.path()), Err(ModelError::Damaged { .. })));
    }
}

#[test]
fn the_built_in_models_have_their_checksums() {
    for name in ["small", "base"] {
        let directory = common::fixture("../../models").join(name);
        assert!(directory.join("SHA256SUMS").is_file());
        Model::from_directory(&directory).unwrap();
    }
}

/// The directory is `small` as released in 0.1, and the answers were recorded by that release.
#[test]
fn a_directory_of_format_1_gives_the_answers_that_it_gave() {
    let parser = Parser::new(&Model::from_directory(&common::fixture("format-1")).unwrap()).unwrap();
    for row in common::fixture_rows::<serde_json::Value>("format-1.jsonl") {
        let address = parser.parse(row["text"].as_str().unwrap()).unwrap();
        assert_eq!(serde_json::json!(address.fields), row["fields"]);
        common::assert_close(&[address.confidence], &[row["confidence"].as_f64().unwrap() as f32], 0.01);
    }
}

#[test]
fn the_library_calls_of_release_0_1_still_work() {
    use facteur::{Address, ModelError, ModelInfo, ParseError, Span, TextError, Token};

    let models: [Result<Model, ModelError>; 3] =
        [Model::small(), Model::base(), Model::from_directory(&common::fixture("format-1"))];
    for model in models {
        let parser = Parser::new(&model.unwrap()).unwrap();
        let ModelInfo { name, weights_sha256, labels, device, max_characters, max_tokens, .. } =
            parser.info();
        assert!(!name.is_empty() && labels.len() >= 8 && device.starts_with("cpu"));
        assert_eq!([weights_sha256.len(), *max_characters, *max_tokens], [64, 1000, 512]);

        let Address { tokens, spans, fields, normalized, query, confidence, .. } =
            parser.parse("4 allée des Lilas 29200 Brest").unwrap();
        assert_eq!(tokens[0], Token { tag: "B-numero".into(), start: 0, end: 1 });
        let Span { label, text, start, end, byte_start, byte_end, confidence: _ } = &spans[1];
        assert_eq!([*start, *end, *byte_start, *byte_end], [2, 17, 2, 18]);
        assert_eq!([&fields[label], &normalized[label]], [text, "allee des lilas"]);
        assert!(query == "4 allee des lilas 29200 brest" && confidence > 0.9);
        assert_eq!(
            parser.parse_batch(&["x".repeat(1001)]),
            [Err(ParseError::Text(TextError::TooManyCharacters))]
        );
    }
}
