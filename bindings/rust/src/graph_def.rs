//! Exported graphs.

use crate::ffi::{Buffer, c_path};
use crate::{Result, sys};
use std::path::Path;

/// How a [`GraphDef`] is encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// As in a `.pb` file.
    #[default]
    Binary,
    /// As in a `.pbtxt` file.
    Text,
}

impl Format {
    pub(crate) fn flags(self) -> u32 {
        if self == Self::Text { sys::UG_EXPORT_TEXT as u32 } else { 0 }
    }
}

/// The bytes of a graph that TensorFlow can run.
#[derive(Debug)]
pub struct GraphDef {
    bytes: Buffer,
    notes: String,
}

impl GraphDef {
    /// `export` is lent the place for the notes.
    pub(crate) fn new(
        export: impl FnOnce(*mut *mut sys::UG_Buffer) -> Result<Buffer>,
    ) -> Result<Self> {
        let mut notes = std::ptr::null_mut();
        let bytes = export(&raw mut notes)?;
        // SAFETY: a successful export gives the caller a buffer of notes.
        Ok(Self { bytes, notes: unsafe { Buffer::new(notes) }?.text() })
    }

    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.bytes()
    }

    /// What the export had to leave out, such as each custom gradient.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.notes.lines()
    }

    /// Writes the bytes to a file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        call!(UG_SaveBuffer(c_path(path)?.as_ptr(), self.bytes.as_ptr())).map(drop)
    }
}

impl AsRef<[u8]> for GraphDef {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}
