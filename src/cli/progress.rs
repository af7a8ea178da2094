//! What a long run tells the user, on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: f64 = 1e6;

/// Unlike `eprintln!`, it does not panic if nobody is listening.
pub fn say(line: impl Display) {
    writeln!(io::stderr(), "{line}").ok();
}

/// Drawn only on a terminal, and cleared when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    unit: &'static str,
    done: AtomicU64,
    /// It shows a count alone until the share done is known.
    first_share: Once,
}

impl Progress {
    pub fn new(unit: &'static str, is_hidden: bool) -> Self {
        let bar = if is_hidden { ProgressBar::hidden() } else { ProgressBar::new(STEPS as u64) };
        Self {
            bar: bar.with_finish(ProgressFinish::AndClear).with_style(style("{msg}")),
            unit,
            done: 0.into(),
            first_share: Once::new(),
        }
    }

    /// `share` gives how far along the work is, from 0 to 1, if that can be told.
    pub fn advance(&self, count: usize, share: impl FnOnce() -> Option<f64>) {
        if self.bar.is_hidden() {
            return;
        }
        let done = self.done.fetch_add(count as u64, Ordering::Relaxed) + count as u64;
        if let Some(share) = share() {
            self.first_share.call_once(|| self.bar.set_style(style("{wide_bar} {msg}, {eta} left")));
            self.bar.set_position((share * STEPS) as u64);
        }
        self.bar.set_message(format!("{} {}", HumanCount(done), self.unit));
    }

    pub fn say(&self, line: impl Display) {
        self.bar.suspend(|| say(line));
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}
