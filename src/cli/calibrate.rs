//! `facteur calibrate`: fits a model directory's confidence to labelled rows.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::files::records;
use crate::model::Calibration;
use crate::training::labelled::LabelledRow;
use crate::training::score::{CONFIDENT, Score, confidence_summary, percent};
use crate::{Model, Parser};

const FOLDS: usize = 5;
const BANDS: [f32; 6] = [0.0, 0.5, 0.9, 0.99, 0.999, 1.0];
const TOO_FEW_ERRORS: &str =
    "the rows do not show how confidence and errors go together; add more, hard ones too";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur calibrate my-model checked.jsonl")]
pub struct Args {
    /// The model directory, whose calibration.json is replaced
    #[arg(value_name = "DIR")]
    model: PathBuf,
    /// Labelled rows that the model was not trained on, as `eval` reads them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// A confidence, and whether the full parse was right.
type Outcome = (f32, bool);

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        args.model.is_dir(),
        "{} is no directory; to calibrate a built-in model, copy its own from models/",
        args.model.display()
    );
    let parser = Model::from_directory(&args.model).and_then(|model| Parser::new(&model.uncalibrated()));
    let parser = parser.with_context(|| format!("cannot load the model {}", args.model.display()))?;
    let (mut outcomes, mut failed_rows) = (Vec::new(), 0);
    for path in &args.files {
        for row in records::<LabelledRow>(path)? {
            match parser.parse(&row.text) {
                Ok(address) => {
                    let wrong_labels = Score::default().add(&row.fields, &address.fields, address.confidence);
                    outcomes.push((address.confidence, wrong_labels.is_empty()));
                }
                Err(_) => failed_rows += 1,
            }
        }
    }
    let held_out = cross_validated(&outcomes).context(TOO_FEW_ERRORS)?;
    let calibration = Calibration::fit(&outcomes).context(TOO_FEW_ERRORS)?;
    let path = args.model.join(Calibration::FILE);
    std::fs::write(&path, serde_json::to_string(&calibration)? + "\n")
        .with_context(|| format!("cannot write {}", path.display()))?;
    write_bands(&mut io::stdout().lock(), &held_out)?;
    Ok(super::finished(failed_rows))
}

/// Each outcome, calibrated by a fit that did not see it.
fn cross_validated(outcomes: &[Outcome]) -> Option<Vec<Outcome>> {
    let fit_without = |fold: usize| {
        let others = outcomes.iter().enumerate().filter(|(row, _)| row % FOLDS != fold);
        Calibration::fit(&others.map(|(_, &outcome)| outcome).collect::<Vec<_>>())
    };
    let fits: Vec<_> = (0..FOLDS).map(fit_without).collect::<Option<_>>()?;
    let paired = outcomes.iter().zip(fits.iter().cycle());
    Some(paired.map(|(&(probability, is_right), fit)| (fit.apply(probability), is_right)).collect())
}

fn write_bands(output: &mut impl Write, outcomes: &[Outcome]) -> io::Result<()> {
    writeln!(output, "Cross-validated in {FOLDS} folds:")?;
    writeln!(output, "  confidence          rows    claimed      right")?;
    for &[low, high] in BANDS.array_windows() {
        let band = outcomes
            .iter()
            .filter(|(confidence, _)| *confidence >= low && (*confidence < high || high == 1.0));
        let (rows, right) = (band.clone().count(), band.clone().filter(|(_, is_right)| *is_right).count());
        let claimed = percent(band.map(|&(confidence, _)| f64::from(confidence)).sum(), rows);
        let (range, right) = (format!("{low} to {high}"), percent(right as f64, rows));
        writeln!(output, "  {range:15}{rows:>9}  {claimed:>9}  {right:>9}")?;
    }
    let kept = outcomes.iter().filter(|(confidence, _)| *confidence >= CONFIDENT);
    let (rows, right) = (kept.clone().count(), kept.filter(|(_, is_right)| *is_right).count());
    writeln!(output, "  {}", confidence_summary(outcomes.len(), rows, right))
}
