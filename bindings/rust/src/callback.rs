//! Closures as C models and functions.

use crate::current::{self, Owner};
use crate::ffi::{self, Owned, c_string, count};
use crate::tree::{Flat, Layout};
use crate::{Code, Error, Result, Tensor, Tree, failure, sys};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ThreadId};
use std::{error, fmt, mem, slice};

pub(crate) type RawFunction = Owned<sys::UG_Function>;
pub(crate) type Model<'a> = dyn Fn(Vec<Tensor>) -> Result<Vec<Tensor>> + 'a;

/// # Safety
/// `array` holds `length` tensors, none of them NULL, which outlive the result.
pub(crate) unsafe fn tensors<'a>(array: *const *mut sys::UG_Tensor, length: i32) -> &'a [Tensor] {
    if length <= 0 {
        return &[];
    }
    // SAFETY: the caller's promise, and a `Tensor` has the layout of its pointer.
    unsafe { slice::from_raw_parts(array.cast(), length as usize) }
}

/// Runs `body` in a callback's scope, and hands what it returns to the scope and to `outputs`.
///
/// # Safety
/// The other arguments are those that the callback was handed.
pub(crate) unsafe fn answer<T: Into<Option<Tensor>>>(
    scope: *mut sys::UG_Context,
    outputs: *mut *mut sys::UG_Tensor,
    length: i32,
    status: *mut sys::UG_Status,
    body: impl FnOnce() -> Result<Vec<T>>,
) {
    let run = || {
        let context = make!(UG_NewUnscoped(scope))?;
        let results = current::enter(context.as_ptr(), Owner::unique(), body)?;
        if count(results.len()) != length {
            return Err(Error::invalid(format!(
                "the closure returns {} tensors, not {length}",
                results.len()
            )));
        }
        for (i, result) in results.into_iter().enumerate() {
            let Some(tensor) = result.into() else { continue };
            call!(UG_AddToScope(scope, tensor.as_raw()))?;
            // SAFETY: `i` is less than `length`, and the scope now keeps the tensor.
            unsafe { outputs.add(i).write(tensor.as_raw()) };
        }
        Ok(())
    };
    // SAFETY: the caller's promise.
    unsafe { failure::guard(status, run) }
}

/// A `UG_Model` whose `user` points to an `M`.
pub(crate) unsafe extern "C" fn run_model<M: Fn(Vec<Tensor>) -> Result<Vec<Tensor>>>(
    scope: *mut sys::UG_Context,
    inputs: *const *mut sys::UG_Tensor,
    num_inputs: i32,
    outputs: *mut *mut sys::UG_Tensor,
    num_outputs: i32,
    user: *mut c_void,
    status: *mut sys::UG_Status,
) {
    // SAFETY: the library calls a model like this.
    unsafe {
        let (model, inputs) = (&*user.cast::<M>(), tensors(inputs, num_inputs));
        answer(scope, outputs, num_outputs, status, || model(inputs.to_vec()));
    }
}

/// A function that owns its model, and runs it with the named tracing implementation.
pub(crate) fn function<M>(
    name: &str,
    implementation: &str,
    num_outputs: usize,
    model: M,
) -> Result<RawFunction>
where
    M: Fn(Vec<Tensor>) -> Result<Vec<Tensor>> + Send + Sync + 'static,
{
    let (name, implementation) = (c_string(name)?, c_string(implementation)?);
    make!(UG_NewFunctionWithImplementation(
        name.as_ptr(),
        implementation.as_ptr(),
        Some(run_model::<M>),
        count(num_outputs),
        Box::into_raw(Box::new(model)).cast(),
        Some(failure::destroy::<M>),
    ))
}

/// A function over a borrowed model, which need be neither `Send` nor `Sync`. The library may keep
/// the function, but the model runs only on this thread, and only while this value lives.
pub(crate) struct Lent<'a> {
    pub function: RawFunction,
    open: Arc<AtomicBool>,
    model: PhantomData<&'a Model<'a>>,
}

struct Loan {
    model: *const Model<'static>,
    thread: ThreadId,
    open: Arc<AtomicBool>,
}

// SAFETY: `Loan::run` follows the pointer only on the thread that it came from.
unsafe impl Send for Loan {}
// SAFETY: as above.
unsafe impl Sync for Loan {}

impl Loan {
    fn run(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        if thread::current().id() != self.thread || !self.open.load(Ordering::Relaxed) {
            let message = "a borrowed closure was called outside the call that it was given to";
            return Err(Error::new(Code::FailedPrecondition, message));
        }
        // SAFETY: this thread's `Lent` has not been dropped, so its borrow lasts.
        unsafe { (*self.model)(inputs) }
    }
}

impl<'a> Lent<'a> {
    pub fn new(name: &str, num_outputs: usize, model: &'a Model<'a>) -> Result<Self> {
        let open = Arc::new(AtomicBool::new(true));
        // SAFETY: only the lifetime changes, and `open` stands in for it.
        let model = unsafe { mem::transmute::<&'a Model<'a>, *const Model<'static>>(model) };
        let loan = Loan { model, thread: thread::current().id(), open: open.clone() };
        let implementation = crate::tracing_implementation();
        let function =
            function(name, &implementation, num_outputs, move |inputs| loan.run(inputs))?;
        Ok(Self { function, open, model: PhantomData })
    }

    pub fn as_ptr(&self) -> *mut sys::UG_Function {
        self.function.as_ptr()
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        self.open.store(false, Ordering::Relaxed);
    }
}

impl RawFunction {
    pub fn num_outputs(&self) -> usize {
        get!(UG_FunctionNumOutputs(self.as_ptr())).try_into().unwrap_or(0)
    }

    pub fn call_optional(&self, inputs: &[Tensor]) -> Result<Vec<Option<Tensor>>> {
        ffi::optional_outputs(self.num_outputs(), |outputs| self.call_into(inputs, outputs))
    }

    pub fn call(&self, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
        ffi::outputs(self.num_outputs(), |outputs| self.call_into(inputs, outputs))
    }

    fn call_into(&self, inputs: &[Tensor], outputs: *mut *mut sys::UG_Tensor) -> Result<i32> {
        let (array, length) = (ffi::array(inputs), count(inputs.len()));
        call!(UG_Call(
            current::context()?,
            self.as_ptr(),
            array,
            length,
            outputs,
            count(self.num_outputs())
        ))
    }
}

/// A closure returned a tree of this layout, and not of the one that was expected.
#[derive(Debug)]
pub(crate) struct Unexpected(pub Layout);

impl fmt::Display for Unexpected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the closure returns {}", self.0)
    }
}

impl error::Error for Unexpected {}

/// The tensors of a closure's result, for an attempt of [`learn`].
pub(crate) fn returned(result: &impl Tree, expected: &Layout) -> Result<Vec<Tensor>> {
    let flat = Flat::of(result);
    if flat.layout == *expected {
        Ok(flat.tensors)
    } else {
        Err(Error::custom(Unexpected(flat.layout)))
    }
}

/// A C function must declare its number of outputs, which for a `Vec` only the closure knows. So
/// `attempt` gets a guess at the layout, and then if the closure objects, the one that it returned.
pub(crate) fn learn<R>(guess: Layout, mut attempt: impl FnMut(&Layout) -> Result<R>) -> Result<R> {
    let learnt = match attempt(&guess).map_err(Error::downcast::<Unexpected>) {
        Ok(result) => return Ok(result),
        Err(Ok(Unexpected(layout))) => layout,
        Err(Err(error)) => return Err(error),
    };
    attempt(&learnt).map_err(|error| match error.downcast::<Unexpected>() {
        Ok(other) => {
            Error::invalid(format!("results differ in structure: {learnt}, and {}", other.0))
        }
        Err(error) => error,
    })
}
