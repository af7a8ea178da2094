//! The `facteur` command.

/// Answers are many small strings, often freed by another thread than made them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    facteur::internal::run(std::env::args_os())
}
