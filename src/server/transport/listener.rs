//! Accepts connections, up to a limit.

use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// Accepting fails when file descriptors run out. Without a pause, the loop would spin.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(200);

/// Runs `serve` on each connection until `closing`, then waits for them all to end.
pub async fn accept<Served: Future<Output = ()> + Send + 'static>(
    listener: TcpListener,
    limit: usize,
    closing: &CancellationToken,
    serve: impl Fn(TcpStream) -> Served,
    on_refusal: impl Fn(),
) {
    let open = TaskTracker::new();
    while let Some(accepted) = closing.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((socket, _)) if open.len() < limit => {
                open.spawn(serve(socket));
            }
            Ok((_, peer)) => {
                tracing::debug!(%peer, "closed a connection: {limit} are already open");
                on_refusal();
            }
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
            }
        }
    }
    drop(listener);
    open.close();
    open.wait().await;
}
