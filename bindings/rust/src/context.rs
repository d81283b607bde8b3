//! Eager contexts, and what can be put on top of the current context.

use crate::current::{self, Owner};
use crate::ffi::{Owned, c_path, c_string, count};
use crate::{Result, RunMetadata, sys};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// Runs each op at once. There is a default one; make another for its options or a deadline.
/// Clones share their threads and compiled plans.
#[derive(Clone, Debug)]
pub struct Context(Arc<Eager>);

#[derive(Debug)]
struct Eager(Owned<sys::UG_Context>);

// SAFETY: an eager context may be shared between threads, and so may a wrapper of one.
unsafe impl Sync for Eager {}

impl Context {
    /// A context with the default options.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts from the default options.
    pub fn builder() -> ContextBuilder {
        ContextBuilder {
            threads: 0,
            devices: 1,
            check_numerics: false,
            optimize: true,
            pjrt_plugin: None,
            program_cache: None,
            tensor_float_32: false,
        }
    }

    /// Makes this the current context while `body` runs. A tape or trace that is around the call
    /// does not see its ops: make those inside.
    pub fn run<R>(&self, body: impl FnOnce() -> Result<R>) -> Result<R> {
        current::enter(self.as_ptr(), Owner::SHARED, body)
    }

    /// A context in which everything fails with `DeadlineExceeded` once `timeout` has passed.
    pub fn with_deadline(&self, timeout: Duration) -> Result<Self> {
        make!(UG_WithDeadline(self.as_ptr(), timeout.as_secs_f64())).map(Self::wrap)
    }

    /// A context in which everything fails with `Cancelled` once that is requested.
    pub fn with_cancellation(&self, cancellation: &Cancellation) -> Result<Self> {
        make!(UG_WithCancellation(self.as_ptr(), cancellation.0.as_ptr())).map(Self::wrap)
    }

    /// A context that adds all that runs in it to `metadata`. Graphs then run op by op.
    pub fn with_run_metadata(&self, metadata: &RunMetadata) -> Result<Self> {
        make!(UG_WithRunMetadata(self.as_ptr(), metadata.0.as_ptr())).map(Self::wrap)
    }

    fn wrap(handle: Owned<sys::UG_Context>) -> Self {
        Self(Arc::new(Eager(handle)))
    }

    pub(crate) fn as_ptr(&self) -> *mut sys::UG_Context {
        self.0.0.as_ptr()
    }
}

/// The options of a [`Context`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ContextBuilder {
    threads: usize,
    devices: usize,
    check_numerics: bool,
    optimize: bool,
    pjrt_plugin: Option<PathBuf>,
    program_cache: Option<PathBuf>,
    tensor_float_32: bool,
}

impl ContextBuilder {
    /// How many threads one op may use, counting the caller's. The default, 0, is one for each CPU.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// How many devices there are, `/cpu:0` and up. The default is 1.
    pub fn devices(self, devices: usize) -> Self {
        Self { devices, ..self }
    }

    /// Whether the first op whose result holds a NaN or an infinity fails. Off by default.
    pub fn check_numerics(self, check_numerics: bool) -> Self {
        Self { check_numerics, ..self }
    }

    /// Whether traced functions are compiled. On by default.
    pub fn optimize(self, optimize: bool) -> Self {
        Self { optimize, ..self }
    }

    /// The shared library that `"mlir"` functions run on, which is loaded when it is first needed.
    /// By default `UNIGRAD_PJRT_PLUGIN` names it.
    ///
    /// # Safety
    /// The file's code runs in this process, and must keep the rules of PJRT's C API.
    pub unsafe fn pjrt_plugin(self, path: impl Into<PathBuf>) -> Self {
        Self { pjrt_plugin: Some(path.into()), ..self }
    }

    /// A folder that keeps the plug-in's compiled programs for later processes, or `""` for none.
    /// By default `UNIGRAD_PROGRAM_CACHE` names it.
    ///
    /// # Safety
    /// Its entries are machine code, so only those whom you trust may be able to write there.
    pub unsafe fn program_cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { program_cache: Some(folder.into()), ..self }
    }

    /// Whether a GPU may round the operands of float32 products to 11 bits. Off by default.
    pub fn tensor_float_32(self, tensor_float_32: bool) -> Self {
        Self { tensor_float_32, ..self }
    }

    /// Makes the context.
    pub fn build(self) -> Result<Context> {
        let options = make!(UG_NewContextOptions())?;
        call!(UG_SetThreadCount(options.as_ptr(), count(self.threads)))?;
        call!(UG_SetDeviceCount(options.as_ptr(), count(self.devices)))?;
        call!(UG_SetCheckNumerics(options.as_ptr(), self.check_numerics.into()))?;
        call!(UG_SetOptimization(options.as_ptr(), self.optimize.into()))?;
        call!(UG_SetTensorFloat32(options.as_ptr(), self.tensor_float_32.into()))?;
        if let Some(path) = &self.pjrt_plugin {
            call!(UG_SetPjrtPlugin(options.as_ptr(), c_path(path)?.as_ptr()))?;
        }
        if let Some(folder) = &self.program_cache {
            call!(UG_SetProgramCache(options.as_ptr(), c_path(folder)?.as_ptr()))?;
        }
        make!(UG_NewEagerContext(options.as_ptr())).map(Context::wrap)
    }
}

/// A request to stop, which any thread may make. Clones share the request.
#[derive(Clone, Debug)]
pub struct Cancellation(Arc<Owned<sys::UG_Cancellation>>);

impl Cancellation {
    /// A request that has not been made.
    pub fn new() -> Result<Self> {
        Ok(Self(Arc::new(make!(UG_NewCancellation())?)))
    }

    /// Makes the request, for good. A run in progress stops at its next op or trip of a loop.
    pub fn cancel(&self) {
        get!(UG_Cancel(self.0.as_ptr()));
    }
}

/// Places the ops of `body` on a device, such as `/cpu:1` or `/gpu:0`.
pub fn with_device<R>(device: &str, body: impl FnOnce() -> Result<R>) -> Result<R> {
    let context = make!(UG_WithDevice(current::context()?, c_string(device)?.as_ptr()))?;
    current::enter(context.as_ptr(), current::owner(), body)
}

/// Puts `name/` in front of the names of the nodes that `body` traces.
pub fn with_name_scope<R>(name: &str, body: impl FnOnce() -> Result<R>) -> Result<R> {
    let context = make!(UG_WithNameScope(current::context()?, c_string(name)?.as_ptr()))?;
    current::enter(context.as_ptr(), current::owner(), body)
}

/// Lends `body` the current context, for C functions that this crate does not wrap. The tensors
/// that they return are the caller's, for [`Tensor::from_raw`](crate::Tensor::from_raw).
pub fn with_raw_context<R>(body: impl FnOnce(*mut sys::UG_Context) -> Result<R>) -> Result<R> {
    body(current::context()?)
}

/// Whether ops now go into a graph, so that their results have no elements to read.
pub fn is_tracing() -> bool {
    current::context().is_ok_and(|context| get!(UG_IsTracing(context)) != 0)
}
