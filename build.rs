//! Generates the messages, their JSON forms, the client and the service, with `protox` standing in for `protoc`.

#[cfg(not(feature = "server"))]
fn main() {}

#[cfg(feature = "server")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let output = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).open_file("facteur/v1/facteur.proto")?;
    let descriptors = compiler.encode_file_descriptor_set();
    std::fs::write(output.join("descriptors.bin"), &descriptors)?;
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
    Ok(generate_service(compiler.file_descriptor_set(), &output.join("server"))?)
}

/// The service has the client's messages, but for two kinds. Requests with texts have bytes for strings, so that one
/// text that is not UTF-8 can fail alone. Responses are `EncodedResponse`, since the compute threads encode them.
#[cfg(feature = "server")]
fn generate_service(
    mut descriptors: tonic_prost_build::FileDescriptorSet,
    output: &std::path::Path,
) -> std::io::Result<()> {
    use protox::prost_reflect::prost_types::field_descriptor_proto::Type;

    const WITH_TEXTS: [&str; 5] =
        ["ParseRequest", "ParseBatchRequest", "ParseStreamRequest", "GeocodeRequest", "Hints"];

    let mut builder = tonic_prost_build::configure();
    for file in &mut descriptors.file {
        let enums = file.enum_type.iter().map(|enumeration| enumeration.name());
        let names = file.message_type.iter().map(|message| message.name()).chain(enums);
        for name in names.filter(|name| !WITH_TEXTS.contains(name)) {
            let mut path = format!("crate::client::proto::{name}");
            if name.ends_with("Response") {
                path = format!("crate::server::codec::EncodedResponse<{path}>");
            }
            builder = builder.extern_path(format!(".facteur.v1.{name}"), path);
        }
        for message in file.message_type.iter_mut().filter(|message| WITH_TEXTS.contains(&message.name())) {
            for field in message.field.iter_mut().filter(|field| field.r#type() == Type::String) {
                field.set_type(Type::Bytes);
            }
        }
    }
    std::fs::create_dir_all(output)?;
    builder
        .build_client(false)
        .codec_path("crate::server::codec::Codec")
        .out_dir(output)
        .compile_fds(descriptors)
}
