//! Reads the server's files again, while it serves.

use std::sync::Arc;

use anyhow::{Context, ensure};

use super::metrics::ServerMetrics;
use super::scheduler::{Pipeline, Scheduler};
use super::security::{BearerToken, Security, Tls};
use crate::geocode::Geocoder;
use crate::parser::Parser;

/// Loads what the server reads from files. It is asked again at each reload.
pub trait ServerFiles: Send + Sync {
    fn parser(&self) -> anyhow::Result<Parser>;

    fn geocoder(&self) -> anyhow::Result<Option<Geocoder>> {
        Ok(None)
    }

    fn tls(&self) -> anyhow::Result<Option<Tls>> {
        Ok(None)
    }

    fn token(&self) -> anyhow::Result<Option<BearerToken>> {
        Ok(None)
    }
}

/// Loads the parser, and checks it on one address.
pub fn load_parser(files: &dyn ServerFiles) -> anyhow::Result<Arc<Parser>> {
    let parser = files.parser()?;
    parser.parse("1 rue de la Paix 75002 Paris").context("the model failed its warm-up")?;
    Ok(Arc::new(parser))
}

pub struct Reloader {
    pub files: Box<dyn ServerFiles>,
    pub scheduler: Arc<Scheduler>,
    pub security: Arc<Security>,
    pub metrics: Arc<ServerMetrics>,
}

impl Reloader {
    /// Each part is replaced alone, so that a bad model does not hold back a renewed certificate.
    pub fn reload(&self) {
        let outcomes = [
            ("token", self.reload_token()),
            ("certificate", self.reload_tls()),
            ("model", self.reload_model()),
            ("index", self.reload_index()),
        ];
        let mut result = "ok";
        for (part, outcome) in outcomes {
            if let Err(error) = outcome {
                tracing::error!("the new {part} is refused, and the old one goes on serving: {error:#}");
                result = "failed";
            }
        }
        let pipeline = self.scheduler.pipeline.load();
        let model = pipeline.parser.info();
        tracing::info!(
            result,
            model = model.name,
            weights = model.weights_sha256,
            device = model.device,
            "reloaded"
        );
        self.security.warn_of_expiry();
        self.metrics.reloads.with_label_values(&[result]).inc();
    }

    fn reload_token(&self) -> anyhow::Result<()> {
        self.security.token.store(self.files.token()?.map(Arc::new));
        Ok(())
    }

    fn reload_tls(&self) -> anyhow::Result<()> {
        let tls = self.files.tls()?;
        ensure!(!tls.as_ref().is_some_and(Tls::has_expired), "it has expired");
        self.security.tls.store(tls.map(Arc::new));
        Ok(())
    }

    fn reload_model(&self) -> anyhow::Result<()> {
        let parser = load_parser(&*self.files)?;
        self.replace(|pipeline| pipeline.parser = parser);
        Ok(())
    }

    fn reload_index(&self) -> anyhow::Result<()> {
        let geocoder = self.files.geocoder()?.map(Arc::new);
        self.replace(|pipeline| pipeline.geocoder = geocoder);
        Ok(())
    }

    /// Reloads run one at a time, so nothing can change the pipeline in between.
    fn replace(&self, change: impl FnOnce(&mut Pipeline)) {
        let mut pipeline = Pipeline::clone(&self.scheduler.pipeline.load());
        change(&mut pipeline);
        self.scheduler.pipeline.store(Arc::new(pipeline));
    }
}
