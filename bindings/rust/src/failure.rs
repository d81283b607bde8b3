//! Carries a closure's error or panic through the library.
//!
//! A status holds only a code and a message, and a callback may run on another thread than the call
//! that it serves. So the failure waits in a table, and its ticket travels in the message.

use crate::{Code, Error, Result, sys};
use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::{CString, c_void};
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

enum Failure {
    Error(Error),
    Panic(Box<dyn Any + Send>),
}

const TICKET: &str = " [Rust failure ";
/// Where several callbacks of one run fail, only one is reported. The others are dropped in time.
const MOST_WAITING: usize = 1024;

static WAITING: Mutex<BTreeMap<u64, Failure>> = Mutex::new(BTreeMap::new());
static NEXT_TICKET: AtomicU64 = AtomicU64::new(0);

/// Runs the body of a callback, and fails `status` if it fails or panics.
///
/// # Safety
/// `status` is the one that the callback was handed.
pub(crate) unsafe fn guard(status: *mut sys::UG_Status, body: impl FnOnce() -> Result<()>) {
    let failure = match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return,
        Ok(Err(error)) => Failure::Error(error),
        Err(payload) => Failure::Panic(payload),
    };
    let (code, message) = match &failure {
        Failure::Error(error) => (error.code(), error.message().replace('\0', " ")),
        Failure::Panic(_) => (Code::Aborted, "a closure panicked".into()),
    };
    let ticket = NEXT_TICKET.fetch_add(1, Ordering::Relaxed);
    let message = CString::new(format!("{message}{TICKET}{ticket}]")).unwrap_or_default();
    // SAFETY: the caller's promise.
    unsafe { sys::UG_SetStatus(status, code as i32, message.as_ptr()) };

    let mut waiting = WAITING.lock().unwrap_or_else(PoisonError::into_inner);
    waiting.insert(ticket, failure);
    let oldest = (waiting.len() > MOST_WAITING).then(|| waiting.pop_first());
    drop(waiting);
    drop_quietly(oldest);
}

/// The error that a failed status stands for. Resumes a panic.
pub(crate) fn recover(code: Code, message: String) -> Error {
    let failure = message.rsplit_once(TICKET).and_then(|(_, rest)| {
        let ticket: u64 = rest.split_once(']')?.0.parse().ok()?;
        WAITING.lock().unwrap_or_else(PoisonError::into_inner).remove(&ticket)
    });
    match failure {
        Some(Failure::Error(error)) => error,
        Some(Failure::Panic(payload)) => panic::resume_unwind(payload),
        None => Error::new(code, message),
    }
}

/// The destructor of a `user` pointer.
///
/// # Safety
/// `user` came from `Box::<T>::into_raw`, and is not used again.
pub(crate) unsafe extern "C" fn destroy<T: Send>(user: *mut c_void) {
    // SAFETY: the caller's promise.
    drop_quietly(unsafe { Box::from_raw(user.cast::<T>()) });
}

/// A destructor has no status. The panic hook reports its panic, which then goes no further.
fn drop_quietly<T>(value: T) {
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| drop(value))) {
        mem::forget(payload); // Dropping it could panic again.
    }
}
