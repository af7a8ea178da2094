//! `facteur calibrate`: fits a model directory's confidence to labelled rows.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::eval::{confidence_summary, percent};
use crate::model::Calibration;
use crate::training::calibrate::{FOLDS, ParseOutcome, fit};
use crate::training::labelled::LabelledRow;
use crate::training::score::CONFIDENT;
use crate::{Model, Parser};

const BANDS: [f32; 6] = [0.0, 0.5, 0.9, 0.99, 0.999, 1.0];

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur calibrate my-model checked.jsonl")]
pub struct CalibrateArgs {
    /// The model directory, whose calibration.json is replaced
    #[arg(value_name = "DIR")]
    model: PathBuf,
    /// Labelled rows that the model was not trained on, as `eval` reads them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(args: CalibrateArgs) -> anyhow::Result<ExitCode> {
    ensure!(
        args.model.is_dir(),
        "{} is no directory; to calibrate a built-in model, copy its own from models/",
        args.model.display()
    );
    let parser = Model::from_directory(&args.model).and_then(|model| Parser::new(&model.uncalibrated()));
    let parser = parser.with_context(|| format!("cannot load the model {}", args.model.display()))?;
    let mut rows = Vec::new();
    for path in &args.files {
        rows.extend(LabelledRow::read_all(path)?);
    }
    let fit = fit(&parser, &rows)?;
    let path = args.model.join(Calibration::FILE);
    std::fs::write(&path, serde_json::to_string(&fit.calibration)? + "\n")
        .with_context(|| format!("cannot write {}", path.display()))?;
    Model::write_checksums(&args.model)?;
    write_bands(&mut io::stdout().lock(), &fit.cross_validated)?;
    Ok(super::status::finished(fit.failed_rows))
}

fn write_bands(output: &mut impl Write, outcomes: &[ParseOutcome]) -> io::Result<()> {
    writeln!(output, "Cross-validated in {FOLDS} folds:")?;
    writeln!(output, "  confidence          rows    claimed      right")?;
    for &[low, high] in BANDS.array_windows() {
        let band = outcomes
            .iter()
            .filter(|(confidence, _)| *confidence >= low && (*confidence < high || high == 1.0));
        let rows = band.clone().count();
        let right = band.clone().filter(|(_, is_right)| *is_right).count();
        let claimed = percent(band.map(|&(confidence, _)| f64::from(confidence)).sum(), rows);
        let range = format!("{low} to {high}");
        let right = percent(right as f64, rows);
        writeln!(output, "  {range:15}{rows:>9}  {claimed:>9}  {right:>9}")?;
    }
    let kept = outcomes.iter().filter(|(confidence, _)| *confidence >= CONFIDENT);
    let rows = kept.clone().count();
    let right = kept.filter(|(_, is_right)| *is_right).count();
    writeln!(output, "  {}", confidence_summary(outcomes.len(), rows, right))
}
