//! OpenTelemetry spans: one for each call, with `queue` and `compute` under it. None holds a caller's text.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant, SystemTime};

use anyhow::ensure;
use opentelemetry::trace::{
    Span, SpanContext, SpanKind, Status, TraceContextExt, TraceFlags, TraceState, Tracer, TracerProvider,
};
use opentelemetry::{Context, KeyValue};
use opentelemetry_otlp::WithTonicConfig;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider, SpanData, SpanExporter};
use tonic::Code;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use super::headers::Trace;
use super::method::Method;
use super::scheduler::WrittenAnswers;
use crate::client::proto::{SERVICE_NAME, code_name};

/// A long stream would otherwise flood the collector.
const MAX_TRACED_CHUNKS: usize = 100;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Traces {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
}

impl Traces {
    /// `None` unless the standard `OTEL_*` variables ask for traces.
    pub fn from_environment() -> anyhow::Result<Option<Self>> {
        let endpoint = exporter_setting("ENDPOINT");
        let is_wanted = match variable("OTEL_TRACES_EXPORTER") {
            Some(exporters) => exporters.split(',').any(|exporter| exporter.trim() == "otlp"),
            None => endpoint.is_some(),
        };
        if !is_wanted || variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true"))
        {
            return Ok(None);
        }
        ensure!(
            exporter_setting("PROTOCOL").is_none_or(|protocol| protocol == "grpc"),
            "the only OTLP protocol offered is grpc, which collectors take on port 4317"
        );

        let mut exporter = opentelemetry_otlp::SpanExporter::builder().with_tonic();
        if let Some(url) = endpoint.filter(|url| url.starts_with("https://")) {
            let tls = match exporter_setting("CERTIFICATE") {
                Some(path) => {
                    ClientTlsConfig::new().ca_certificate(Certificate::from_pem(std::fs::read(path)?))
                }
                None => ClientTlsConfig::new().with_native_roots(),
            };
            exporter = exporter.with_channel(Endpoint::from_shared(url)?.tls_config(tls)?.connect_lazy());
        }
        let mut resource = Resource::builder();
        let has_name = variable("OTEL_SERVICE_NAME").is_some()
            || variable("OTEL_RESOURCE_ATTRIBUTES")
                .is_some_and(|attributes| attributes.contains("service.name="));
        if !has_name {
            resource = resource.with_service_name("facteur");
        }
        let provider = SdkTracerProvider::builder()
            .with_resource(resource.build())
            .with_batch_exporter(LoggingExporter(exporter.build()?))
            .build();
        Ok(Some(Self { tracer: provider.tracer("facteur"), provider }))
    }

    /// `None` if the call is not sampled. Probes and reflection never are.
    pub fn start(&self, method: Method, is_grpc: bool, parent: Option<Trace>) -> Option<CallSpan> {
        if matches!(method, Method::Health | Method::Other) {
            return None;
        }
        let context = parent.map_or_else(Context::new, |Trace { id, span_id, is_sampled }| {
            let flags = TraceFlags::default().with_sampled(is_sampled);
            let parent = SpanContext::new(id.into(), span_id.into(), flags, true, TraceState::default());
            Context::new().with_remote_span_context(parent)
        });
        let attributes = [
            KeyValue::new("rpc.system", if is_grpc { "grpc" } else { "http" }),
            KeyValue::new("rpc.service", SERVICE_NAME),
            KeyValue::new("rpc.method", method.name()),
        ];
        let span = (self.tracer.span_builder(format!("{SERVICE_NAME}/{}", method.name())))
            .with_kind(SpanKind::Server)
            .with_attributes(attributes)
            .start_with_context(&self.tracer, &context);
        span.is_recording().then(|| CallSpan {
            tracer: self.tracer.clone(),
            context: context.with_span(span),
            chunks: AtomicUsize::new(0),
        })
    }

    /// Sends the spans that are still buffered.
    pub async fn flush(self) {
        tokio::task::spawn_blocking(move || self.provider.shutdown_with_timeout(FLUSH_TIMEOUT)).await.ok();
    }
}

pub struct CallSpan {
    tracer: SdkTracer,
    context: Context,
    chunks: AtomicUsize,
}

impl CallSpan {
    pub fn add_children(&self, answers: &WrittenAnswers) {
        if self.chunks.fetch_add(1, Ordering::Relaxed) < MAX_TRACED_CHUNKS {
            self.add_child("queue", answers.arrival..answers.computed.start);
            self.add_child("compute", answers.computed.clone());
        }
    }

    fn add_child(&self, name: &'static str, time: Range<Instant>) {
        let start = SystemTime::now() - time.start.elapsed();
        let builder = self.tracer.span_builder(name).with_start_time(start);
        builder
            .start_with_context(&self.tracer, &self.context)
            .end_with_timestamp(start + (time.end - time.start));
    }

    pub fn end(&self, code: Code) {
        let span = self.context.span();
        span.set_attribute(KeyValue::new("rpc.grpc.status_code", code as i64));
        // By convention, a server's span is in error only for the server's own faults.
        if matches!(code, Code::DeadlineExceeded | Code::Internal | Code::Unavailable) {
            span.set_status(Status::error(code_name(code)));
        }
        span.end();
    }
}

/// The library drops spans that it cannot send, and says nothing.
#[derive(Debug)]
struct LoggingExporter(opentelemetry_otlp::SpanExporter);

impl SpanExporter for LoggingExporter {
    async fn export(&self, spans: Vec<SpanData>) -> OTelSdkResult {
        self.0
            .export(spans)
            .await
            .inspect_err(|error| tracing::warn!("cannot export spans by OTLP over gRPC: {error}"))
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.0.set_resource(resource);
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn exporter_setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}
