//! Listing devices, and moving tensors between them.

use crate::{Result, Tree, current, ops, with_device};

/// A place where ops run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// Such as `/cpu:0`, `/gpu:0` or `/xla:0`.
    pub name: String,
    /// `host`, or what the PJRT plug-in calls it.
    pub kind: String,
}

/// Those of the current context: the host's, and then those of its PJRT plug-in, if it has one.
pub fn devices() -> Result<Vec<Device>> {
    let text = make!(UG_ListDevices(current::context()?))?.text();
    let lines = text.lines().filter_map(|line| line.split_once('\t'));
    Ok(lines.map(|(name, kind)| Device { name: name.into(), kind: kind.into() }).collect())
}

/// The tree with its tensors on a device; `/cpu:0` is the host. Gradients flow through it.
pub fn to_device<T: Tree>(tree: T, device: &str) -> Result<T::Owned> {
    with_device(device, || tree.map_tensors(ops::identity))
}

/// The bytes of tensors that the process has copied to the devices of PJRT plug-ins.
pub fn bytes_to_devices() -> u64 {
    get!(UG_BytesToDevices()).unsigned_abs()
}

/// The bytes of tensors that the process has copied back from them.
pub fn bytes_from_devices() -> u64 {
    get!(UG_BytesFromDevices()).unsigned_abs()
}
