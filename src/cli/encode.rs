//! `facteur encode`: writes a model's inputs, for `transformers`.

use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use serde_json::json;

use super::engine::load_on_cpu;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur encode --model base '4 allée des Lilas Rennes'")]
pub struct EncodeArgs {
    /// The texts [default: each line of standard input]
    #[arg(value_name = "TEXT")]
    texts: Vec<String>,
    /// `small` or `base`, which are built in, or a model directory
    #[arg(long, env = "FACTEUR_MODEL", default_value = "small", value_name = "small|base|DIR")]
    model: PathBuf,
}

pub fn run(args: EncodeArgs) -> anyhow::Result<ExitCode> {
    let parser = load_on_cpu(&args.model)?;
    let texts: Box<dyn Iterator<Item = io::Result<String>>> = if args.texts.is_empty() {
        Box::new(io::stdin().lock().lines())
    } else {
        Box::new(args.texts.into_iter().map(Ok))
    };
    let mut output = io::stdout().lock();
    for (number, text) in (1..).zip(texts) {
        let text = text.with_context(|| format!("cannot read text {number}"))?;
        let encoded =
            parser.encode((&text).into(), None).with_context(|| format!("cannot encode text {number}"))?;
        writeln!(output, "{}", json!({"input_ids": encoded.ids(), "token_type_ids": encoded.types()}))?;
    }
    Ok(ExitCode::SUCCESS)
}
