//! What the scheduler counts.

use prometheus::{
    Counter, Histogram, IntCounter, IntCounterVec, IntGauge, Registry, exponential_buckets,
    register_counter_with_registry as float_counter, register_histogram_with_registry as histogram,
    register_int_counter_vec_with_registry as counters, register_int_counter_with_registry as counter,
    register_int_gauge_with_registry as gauge,
};

pub struct SchedulerMetrics {
    pub queue_addresses: IntGauge,
    pub queue_wait: Histogram,
    pub queue_lock_seconds: Counter,
    pub batch_addresses: Histogram,
    pub batch_duration: Histogram,
    pub confidence: Histogram,
    pub tokens: IntCounter,
    pub invalid_items: IntCounter,
    pub failed_items: IntCounter,
}

/// From 0.1 ms to 13 s.
pub fn seconds_buckets() -> prometheus::Result<Vec<f64>> {
    exponential_buckets(1e-4, 2.0, 18)
}

impl SchedulerMetrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let seconds = seconds_buckets()?;
        let sizes = exponential_buckets(1.0, 2.0, 13)?;
        let confidences = [0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999];
        let histogram =
            |name: &str, help: &str, buckets: &[f64]| histogram!(name, help, buckets.into(), registry);
        let item_errors: IntCounterVec =
            counters!("facteur_item_errors_total", "Texts that got an error.", &["code"], registry)?;
        Ok(Self {
            queue_addresses: gauge!(
                "facteur_queue_addresses",
                "Addresses waiting or being computed.",
                registry
            )?,
            queue_wait: histogram("facteur_queue_wait_seconds", "From admission to a batch.", &seconds)?,
            queue_lock_seconds: float_counter!(
                "facteur_queue_lock_seconds_total",
                "Time for which the queue was locked.",
                registry
            )?,
            batch_addresses: histogram("facteur_batch_addresses", "Addresses in a forward pass.", &sizes)?,
            batch_duration: histogram("facteur_batch_duration_seconds", "From texts to answers.", &seconds)?,
            confidence: histogram("facteur_confidence", "The confidence of each address.", &confidences)?,
            tokens: counter!("facteur_tokens_total", "The model's tokens that were computed.", registry)?,
            invalid_items: item_errors.with_label_values(&["INVALID_ARGUMENT"]),
            failed_items: item_errors.with_label_values(&["INTERNAL"]),
        })
    }
}
