//! Generates the gRPC code, with `protox` standing in for `protoc`.

#[cfg(not(feature = "server"))]
fn main() {}

#[cfg(feature = "server")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).open_file("facteur/v1/facteur.proto")?;
    let descriptors = std::path::PathBuf::from(std::env::var("OUT_DIR")?).join("descriptors.bin");
    std::fs::write(descriptors, compiler.encode_file_descriptor_set())?;
    tonic_prost_build::configure()
        .btree_map(".")
        .extern_path(".facteur.v1.ParseBatchRequest", "crate::client::proto::ParseBatchRequest")
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
