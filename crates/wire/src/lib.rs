//! Argo CD's types, defined once in `proto/`. Their protobuf, JSON and CRD forms all come from there.

mod codec;
mod crd;

use std::sync::LazyLock;

pub use codec::{decode, encode, set_text};
pub use crd::crds;
use prost_reflect::{DescriptorPool, MessageDescriptor};

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(&include_bytes!(concat!(env!("OUT_DIR"), "/descriptors"))[..]).unwrap_or_default()
});

fn descriptor(name: &str) -> Result<MessageDescriptor, String> {
    POOL.get_message_by_name(&format!("argo.{name}")).ok_or_else(|| format!("there is no message {name}"))
}

fn is_inline(field: &prost_reflect::FieldDescriptor) -> bool {
    field.name().starts_with("inline_")
}
