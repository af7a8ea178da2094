//! What the scheduler counts.

use prometheus::{
    Histogram, IntGauge, Registry, exponential_buckets, register_histogram_with_registry as histogram,
    register_int_gauge_with_registry as gauge,
};

pub struct Metrics {
    pub queue_addresses: IntGauge,
    pub queue_wait: Histogram,
    pub batch_addresses: Histogram,
    pub batch_duration: Histogram,
    pub confidence: Histogram,
}

/// From 0.1 ms to 13 s.
pub fn seconds_buckets() -> prometheus::Result<Vec<f64>> {
    exponential_buckets(1e-4, 2.0, 18)
}

impl Metrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let (seconds, sizes) = (seconds_buckets()?, exponential_buckets(1.0, 2.0, 13)?);
        let confidences = vec![0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999];
        let histogram =
            |name: &str, help: &str, buckets: &[f64]| histogram!(name, help, buckets.into(), registry);
        Ok(Self {
            queue_addresses: gauge!(
                "facteur_queue_addresses",
                "Addresses waiting or being computed.",
                registry
            )?,
            queue_wait: histogram("facteur_queue_wait_seconds", "From admission to a batch.", &seconds)?,
            batch_addresses: histogram("facteur_batch_addresses", "Addresses in a forward pass.", &sizes)?,
            batch_duration: histogram("facteur_batch_duration_seconds", "From texts to answers.", &seconds)?,
            confidence: histogram("facteur_confidence", "The confidence of each address.", &confidences)?,
        })
    }
}
