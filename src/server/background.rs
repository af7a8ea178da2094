//! Threads for requests that are compressed or large. Unpacking one can take tens of milliseconds, and on a network
//! thread that would hold up every other call.

use std::io;

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

/// The runtime is `None` only inside `drop`.
pub struct Background(Option<Runtime>);

impl Background {
    pub fn start(threads: usize) -> io::Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(threads)
            .thread_name("background")
            .enable_time()
            .build()?;
        Ok(Self(Some(runtime)))
    }

    pub fn spawn<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        self.0.as_ref().expect("it has not been dropped").spawn(future)
    }
}

impl Drop for Background {
    /// A plain drop waits for the threads, which a task of another runtime may not do.
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
