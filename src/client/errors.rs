//! Explains a failed call, and tells which failures are worth a retry.

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use anyhow::anyhow;
use backon::{ConstantBuilder, Retryable};
use tonic::{Code, Status};

use super::proto::code_name;

pub fn cannot_use(server: &str) -> String {
    format!("cannot use the server at {server}")
}

/// A failed call, for a person.
pub fn explain(status: Status) -> anyhow::Error {
    match (status.source(), status.code()) {
        (Some(cause), _) => explain_transport(cause),
        (_, Code::Unauthenticated) => anyhow!("it needs its token; pass --token-file, or set FACTEUR_TOKEN"),
        (_, code) => anyhow!("{} ({})", status.message(), code_name(code)),
    }
}

pub fn explain_transport(error: &(dyn Error + 'static)) -> anyhow::Error {
    let cause = successors(Some(error), |&cause| cause.source()).last().unwrap_or(error);
    anyhow!("{cause}; check that it runs there, and that the --tls flags match its own")
}

/// Makes a call, and makes it again if it met a connection that the server was closing, and so was
/// never begun. Most gRPC libraries do this by themselves; tonic does not.
pub async fn retry_after_goaway<Response, Call: Future<Output = Result<Response, Status>>>(
    call: impl FnMut() -> Call,
) -> Result<Response, Status> {
    let at_once = ConstantBuilder::new().with_delay(Duration::ZERO).with_max_times(3);
    call.retry(at_once).sleep(tokio::time::sleep).when(was_never_begun).await
}

pub fn was_never_begun(status: &Status) -> bool {
    successors(status.source(), |&cause| cause.source()).any(|cause| {
        cause.downcast_ref().is_some_and(hyper::Error::is_canceled)
            || cause.downcast_ref().is_some_and(h2::Error::is_go_away)
    })
}
