//! The flags of the commands that parse a file's rows: `parse`, `geocode`, `dedupe` and `match`.

use std::path::Path;

use anyhow::bail;

use super::credentials::Credentials;
use super::engine::Engine;
use super::file_args::{FileArgs, progress_bar, with_commands};
use super::progress::say;
use super::status::Usage;
use super::typed_flags::TypedFlags;
use crate::country::Country;
use crate::files::{
    Answer, FileError, FileJob, JobSettings, NoAnswer, OutputFormat, ReadOptions, ResultOptions,
};
use crate::parser::Backend;

#[derive(clap::Args)]
pub struct JobArgs {
    // First, since clap removes each value from its matches as it fills a field.
    #[command(flatten)]
    typed: TypedFlags,
    #[command(flatten)]
    files: FileArgs,
    /// The country of the addresses that have none in a column, such as BE [default: detected]
    #[arg(long, value_name = "CODE", value_parser = country)]
    country: Option<Country>,
    /// Also give a table a column for each label's normal form
    #[arg(long)]
    normalized: bool,
    /// Also give the lines of the envelope, as La Poste asks for them
    #[arg(long)]
    postal_lines: bool,
    /// Have this running server parse the addresses
    #[arg(long, value_name = "HOST:PORT")]
    server: Option<String>,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    credentials: Credentials,
}

impl JobArgs {
    pub fn output(&self) -> Option<&Path> {
        self.files.output()
    }

    /// `reads_twice` if there will be a pass before the one that writes.
    pub fn open<A: Answer>(&self, reads_twice: bool) -> anyhow::Result<FileJob<A>> {
        self.refuse_idle_flags()?;
        let mut settings = self.files.settings(self.engine.threads());
        settings.options.country = self.country;
        settings.results.with_normalized = self.normalized;
        settings.results.with_postal_lines = self.postal_lines;
        settings.reads_twice = reads_twice;
        let job =
            FileJob::open(settings, |expected_rows| self.backend(expected_rows)).map_err(with_commands)?;
        job.remarks().iter().for_each(say);
        Ok(job)
    }

    /// The second list of `match`, which is only read.
    pub fn open_against(
        &self,
        input: &Path,
        columns: Vec<String>,
        sheet: Option<String>,
    ) -> anyhow::Result<FileJob<NoAnswer>> {
        self.refuse_idle_flags()?;
        let settings = JobSettings {
            addresses: &[],
            input,
            options: ReadOptions { columns, sheet, country: self.country, ..ReadOptions::default() },
            output: None,
            format: Some(OutputFormat::Jsonl),
            results: ResultOptions::default(),
            reads_twice: false,
            threads: self.engine.threads(),
            progress: progress_bar,
        };
        let job =
            FileJob::open(settings, |expected_rows| self.backend(expected_rows)).map_err(|mut error| {
                if let Some(FileError::CloseCall(call)) = error.downcast_mut() {
                    call.flag = if call.flag == "--sheet" { "--against-sheet" } else { "--against-column" };
                    return with_commands(error);
                }
                error
                    .context("in the list of --against, whose flags are --against-column and --against-sheet")
            })?;
        job.remarks().iter().for_each(|remark| say(format_args!("{}: {remark}", job.input_name())));
        Ok(job)
    }

    fn backend(&self, expected_rows: Option<usize>) -> anyhow::Result<Box<dyn Backend>> {
        match &self.server {
            Some(server) => Ok(Box::new(self.credentials.connect(server)?)),
            None => self.engine.backend(expected_rows),
        }
    }

    fn refuse_idle_flags(&self) -> anyhow::Result<()> {
        let (idle, cause) = match self.server {
            Some(_) => (&["model", "device"][..], "with --server, which has its own"),
            None => (&["tls_ca", "tls_cert", "tls_key", "token_file"][..], "without --server"),
        };
        if let Some(flag) = self.typed.0.iter().find(|flag| idle.contains(&flag.as_str())) {
            bail!(Usage(format!("--{} has no effect {cause}", flag.replace('_', "-"))));
        }
        Ok(())
    }
}

fn country(name: &str) -> Result<Country, Usage> {
    let codes = || Country::all().map(Country::code).collect::<Vec<_>>().join(", ");
    Country::from_name(name).ok_or_else(|| Usage(format!("expected one of {}", codes())))
}
