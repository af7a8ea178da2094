//! Generates the messages, their JSON forms and the gRPC client, with `protox` standing in for `protoc`.

#[cfg(not(feature = "server"))]
fn main() {}

#[cfg(feature = "server")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).open_file("facteur/v1/facteur.proto")?;
    let descriptors = compiler.encode_file_descriptor_set();
    std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("descriptors.bin"), &descriptors)?;
    tonic_prost_build::configure()
        .build_server(false)
        .btree_map(".")
        .compile_fds(compiler.file_descriptor_set())?;
    // With zeros left out, a plain JSON client would find no `start` in the first span.
    pbjson_build::Builder::new()
        .register_descriptors(&descriptors)?
        .emit_fields()
        .btree_map(["."])
        .build(&[".facteur"])?;
    Ok(())
}
