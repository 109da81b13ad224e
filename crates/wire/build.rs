//! Compiles the `.proto` files to descriptors, without protoc.

use prost::Message;

fn main() -> anyhow::Result<()> {
    println!("cargo::rerun-if-changed=proto");
    let path = std::path::Path::new(&std::env::var("OUT_DIR")?).join("descriptors");
    Ok(std::fs::write(path, protox::compile(["calls.proto"], ["proto"])?.encode_to_vec())?)
}
