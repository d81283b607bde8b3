//! The crate's tests, as one program, since each costs a link.

mod derivatives;
mod devices;
mod functions;
mod models;
mod storage;
mod tensors;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use unigrad::{Code, Result, Tensor};

/// Runs `test` op by op and then traced, alone, and checks that it leaks no handle. Handles are
/// counted where UNIGRAD_CHECK_HANDLES=1, as under ctest.
fn in_both_modes(test: impl Fn(bool) -> Result<()>) {
    static ALONE: Mutex<()> = Mutex::new(());
    let _alone = ALONE.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: these take no handle.
    let live = || unsafe {
        assert_eq!(unigrad::sys::UG_TakeHandleError(std::ptr::null_mut()), 0);
        unigrad::sys::UG_NumLiveHandles()
    };
    assert!(!unigrad::is_tracing()); // Makes the default context, which stays.
    for mode in ["eager", "graphdef"] {
        unigrad::set_tracing_implementation(mode).unwrap();
        let before = live();
        test(mode == "graphdef").unwrap_or_else(|error| panic!("{mode}: {error:?}"));
        assert_eq!(live(), before, "{mode}: handles leak");
    }
}

fn scalar(value: f64) -> Tensor {
    Tensor::scalar(value).unwrap()
}

fn vector(values: &[f64]) -> Tensor {
    Tensor::vector(values).unwrap()
}

#[track_caller]
fn assert_near(tensor: &Tensor, expected: &[f64]) {
    let actual = tensor.as_slice::<f64>().unwrap();
    let near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-7);
    assert!(near && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, code: Code, text: &str) {
    let error = result.err().expect("an error");
    assert!(error.code() == code && error.message().contains(text), "{error:?}");
}

fn scratch(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name)
}
