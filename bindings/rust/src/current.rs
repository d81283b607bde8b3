//! The context that ops run in: the innermost one that this thread has entered.
//!
//! A context is entered for the length of a closure, so entries nest, and no task can be suspended
//! inside one. Every context here is unscoped.

use crate::ffi::Owned;
use crate::{Code, Context, Error, Result, sys};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{iter, ptr};

/// Tells apart the tapes, graphs and callbacks, each of which is for one thread at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Owner(u64);

impl Owner {
    /// Of the eager contexts, which all threads may use.
    pub const SHARED: Self = Self(0);

    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy)]
struct Frame {
    context: *mut sys::UG_Context,
    owner: Owner,
    outer: *const Frame,
}

thread_local! {
    static INNERMOST: Cell<*const Frame> = const { Cell::new(ptr::null()) };
}

/// From the innermost outwards.
fn frames() -> impl Iterator<Item = Frame> {
    // SAFETY: the frames in the list are locals of the calls of `enter` that are still running.
    let read = |frame: *const Frame| unsafe { frame.as_ref() }.copied();
    iter::successors(read(INNERMOST.get()), move |frame| read(frame.outer))
}

pub(crate) fn enter<R>(context: *mut sys::UG_Context, owner: Owner, body: impl FnOnce() -> R) -> R {
    struct Leave(*const Frame);
    impl Drop for Leave {
        fn drop(&mut self) {
            INNERMOST.set(self.0);
        }
    }
    let frame = Frame { context, owner, outer: INNERMOST.get() };
    let _leave = Leave(INNERMOST.replace(&frame));
    body()
}

pub(crate) fn context() -> Result<*mut sys::UG_Context> {
    static DEFAULT: OnceLock<Context> = OnceLock::new();
    if let Some(frame) = frames().next() {
        return Ok(frame.context);
    }
    if let Some(default) = DEFAULT.get() {
        return Ok(default.as_ptr());
    }
    let default = Context::new()?;
    Ok(DEFAULT.get_or_init(|| default).as_ptr())
}

pub(crate) fn owner() -> Owner {
    frames().next().map_or(Owner::SHARED, |frame| frame.owner)
}

fn is_entered(owner: Owner) -> bool {
    frames().any(|frame| frame.owner == owner)
}

/// The context of a tape or a graph.
#[derive(Debug)]
pub(crate) struct Recorder {
    handle: Owned<sys::UG_Context>,
    owner: Owner,
    parent: Owner,
}

impl Recorder {
    pub fn new(handle: Owned<sys::UG_Context>, parent: Owner) -> Self {
        Self { handle, owner: Owner::unique(), parent }
    }

    /// The context, with any device and name scope that have been entered on top of it.
    ///
    /// Using a tape uses its parent. This thread has that to itself only while it is inside it,
    /// which is what lets a tape be `Send` whatever its parent is.
    pub fn context(&self) -> Result<*mut sys::UG_Context> {
        if self.parent != Owner::SHARED && !is_entered(self.parent) {
            let message = "a tape that was made inside another tape, a graph or a function \
                           can only be used inside that one";
            return Err(Error::new(Code::FailedPrecondition, message));
        }
        if owner() == self.owner { context() } else { Ok(self.handle.as_ptr()) }
    }

    /// Fails if ops sent here would slip past the tape or trace that the caller is inside.
    pub fn check_nesting(&self) -> Result<()> {
        self.context()?;
        if owner() == self.parent || is_entered(self.owner) {
            return Ok(());
        }
        let message = "the tape was made outside the tape, graph or function that it is used in, \
                       which would miss its ops; make it inside";
        Err(Error::new(Code::FailedPrecondition, message))
    }

    pub fn enter<R>(&self, body: impl FnOnce() -> Result<R>) -> Result<R> {
        enter(self.context()?, self.owner, body)
    }
}
