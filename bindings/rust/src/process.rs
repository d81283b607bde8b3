//! What holds for the whole process.

use crate::Result;
use crate::ffi::{c_path, c_string};
use std::path::Path;

/// The library's version, as `MAJOR.MINOR.PATCH`.
pub fn version() -> String {
    get!(string UG_Version())
}

/// Sets how the functions that are made from now on run: `"graphdef"`, the default, traces and
/// compiles them, `"mlir"` does so for a device of a PJRT plug-in, and `"eager"` runs them op by
/// op, which is how one debugs them.
pub fn set_tracing_implementation(name: &str) -> Result<()> {
    call!(UG_SetTracingImplementation(c_string(name)?.as_ptr())).map(drop)
}

/// The name that [`set_tracing_implementation`] has set.
pub fn tracing_implementation() -> String {
    get!(string UG_GetTracingImplementation())
}

/// Limits the bytes that the library's buffers take. What would pass it is `ResourceExhausted`.
pub fn set_memory_limit(bytes: Option<usize>) -> Result<()> {
    call!(UG_SetMemoryLimit(bytes.map_or(0, |bytes| bytes.max(1)))).map(drop)
}

/// Loads a shared object of ops or tracers, for the life of the process. [`Op`](crate::Op) runs its
/// ops, and [`set_tracing_implementation`] selects its tracers.
///
/// # Safety
/// The file's code runs in this process, and must keep the rules of the C API.
pub unsafe fn load_plugin(path: impl AsRef<Path>) -> Result<()> {
    call!(UG_LoadPlugin(c_path(path)?.as_ptr())).map(drop)
}
