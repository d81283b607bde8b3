//! Closures as C models and functions.

use crate::current::{self, Owner};
use crate::ffi::{self, Owned, c_string, count};
use crate::tree::{Flat, Layout};
use crate::{Code, Error, Result, Tensor, Tree, failure, sys};
use std::cell::OnceCell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ThreadId};
use std::{mem, ptr, slice};

pub(crate) type RawFunction = Owned<sys::UG_Function>;
pub(crate) type Model<'a> = dyn Fn(Vec<Tensor>) -> Result<Vec<Tensor>> + 'a;
/// From the inputs, the outputs and their upstream gradients to the gradients of the inputs.
pub(crate) type Backward = Box<dyn Fn(Vec<Tensor>) -> Result<Vec<Tensor>> + Send + Sync>;

/// What a variadic model returns.
pub(crate) struct Reply {
    pub outputs: Vec<Tensor>,
    /// The library hands it back with each run of this trace.
    pub layout: Option<Layout>,
    /// Of a function with a custom gradient.
    pub backward: Option<Backward>,
    /// Whether that is a rule for forward mode instead.
    pub for_tangents: bool,
}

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

/// A `UG_VariadicModel` whose `user` points to an `M`, which takes the key and the inputs.
unsafe extern "C" fn run_variadic<M: Fn(&[u8], Vec<Tensor>) -> Result<Reply>>(
    scope: *mut sys::UG_Context,
    inputs: *const *mut sys::UG_Tensor,
    num_inputs: i32,
    key: *const c_void,
    key_bytes: usize,
    results: *mut sys::UG_Results,
    user: *mut c_void,
    status: *mut sys::UG_Status,
) {
    // SAFETY: the library calls a model like this.
    let (model, inputs, key) = unsafe {
        let key = if key_bytes == 0 { &[] } else { slice::from_raw_parts(key.cast(), key_bytes) };
        (&*user.cast::<M>(), tensors(inputs, num_inputs), key)
    };
    let run = || {
        let Reply { outputs, layout, backward, for_tangents } = model(key, inputs.to_vec())?;
        call!(UG_SetResults(results, ffi::array(&outputs), count(outputs.len())))?;
        if let Some(layout) = layout {
            call!(UG_SetResultsNote(results, boxed(layout), Some(failure::destroy::<Layout>)))?;
        }
        if let Some(backward) = backward {
            let (run, destroy) = (run_model::<Backward>, failure::destroy::<Backward>);
            if for_tangents {
                call!(UG_SetResultsJvp(results, Some(run), boxed(backward), Some(destroy)))?;
            } else {
                call!(UG_SetResultsGradient(results, Some(run), boxed(backward), Some(destroy)))?;
            }
        }
        Ok(Vec::<Tensor>::new())
    };
    // SAFETY: as above, and there is no output to write.
    unsafe { answer(scope, ptr::null_mut(), 0, status, run) }
}

fn boxed<T>(value: T) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

/// Whether each reply of a model has a backward function.
#[derive(Clone, Copy)]
pub(crate) enum Gradient {
    Ordinary,
    Custom,
}

/// A function that owns its model, and runs it with the named tracing implementation.
pub(crate) fn function<M>(
    name: &str,
    implementation: &str,
    gradient: Gradient,
    model: M,
) -> Result<RawFunction>
where
    M: Fn(&[u8], Vec<Tensor>) -> Result<Reply> + Send + Sync + 'static,
{
    let (name, implementation) = (c_string(name)?, c_string(implementation)?);
    let (name, implementation) = (name.as_ptr(), implementation.as_ptr());
    let (run, destroy) = (run_variadic::<M>, failure::destroy::<M>);
    match gradient {
        Gradient::Ordinary => {
            make!(UG_NewVariadicFunction(
                name,
                implementation,
                Some(run),
                boxed(model),
                Some(destroy)
            ))
        }
        Gradient::Custom => {
            make!(UG_NewCustomGradientFunction(
                name,
                implementation,
                Some(run),
                boxed(model),
                Some(destroy)
            ))
        }
    }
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
    pub fn new(name: &str, model: &'a Model<'a>) -> Result<Self> {
        Self::with_implementation(name, &crate::tracing_implementation(), model)
    }

    pub fn with_implementation(
        name: &str,
        implementation: &str,
        model: &'a Model<'a>,
    ) -> Result<Self> {
        let open = Arc::new(AtomicBool::new(true));
        // SAFETY: only the lifetime changes, and `open` stands in for it.
        let model = unsafe { mem::transmute::<&'a Model<'a>, *const Model<'static>>(model) };
        let loan = Loan { model, thread: thread::current().id(), open: open.clone() };
        let function = function(name, implementation, Gradient::Ordinary, move |_, inputs| {
            Ok(Reply {
                outputs: loan.run(inputs)?,
                layout: None,
                backward: None,
                for_tangents: false,
            })
        })?;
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
    pub fn call(&self, inputs: &[Tensor]) -> Result<Results> {
        let (array, length) = (ffi::array(inputs), count(inputs.len()));
        make!(UG_CallVariadic(current::context()?, self.as_ptr(), array, length))
    }

    pub fn call_taking(&self, inputs: Vec<Tensor>) -> Result<Results> {
        let (context, status) = (current::context()?, ffi::Status::new()?);
        let length = count(inputs.len());
        let taken = Vec::from_iter(0..length);
        let handles = Vec::from_iter(inputs.into_iter().map(Tensor::into_raw));
        // SAFETY: the call takes the references that `inputs` had, and its results are new.
        let results = unsafe {
            Owned::new(sys::UG_CallVariadicTaking(
                context,
                self.as_ptr(),
                handles.as_ptr(),
                length,
                taken.as_ptr(),
                length,
                status.as_ptr(),
            ))
        };
        status.check().and(results)
    }
}

pub(crate) type Results = Owned<sys::UG_Results>;

impl Results {
    pub fn optional_tensors(&self) -> Result<Vec<Option<Tensor>>> {
        ffi::optional_outputs(self.len(), |outputs| self.write(outputs))
    }

    pub fn tensors(&self) -> Result<Vec<Tensor>> {
        ffi::outputs(self.len(), |outputs| self.write(outputs))
    }

    /// Laid out as the model's [`Reply`] said, or else as a list.
    pub fn tree<T: Tree>(&self) -> Result<T::Owned> {
        let tensors = self.tensors()?;
        match self.layout() {
            Some(layout) => layout.rebuild::<T>(tensors),
            None => Layout::list(tensors.len()).rebuild::<T>(tensors),
        }
    }

    /// That of the model's [`Reply`], if it had one.
    pub fn layout(&self) -> Option<&Layout> {
        let note = get!(UG_ResultsNote(self.as_ptr()));
        // SAFETY: the crate's functions leave no other note, and the results keep it.
        unsafe { note.cast::<Layout>().as_ref() }
    }

    fn len(&self) -> usize {
        get!(UG_NumResults(self.as_ptr())).try_into().unwrap_or(0)
    }

    fn write(&self, outputs: *mut *mut sys::UG_Tensor) -> Result<i32> {
        call!(UG_GetResults(current::context()?, self.as_ptr(), outputs, count(self.len())))
    }
}

/// The layout that all results of some closures must share, which the first of them sets.
#[derive(Default)]
pub(crate) struct CommonLayout(OnceCell<Layout>);

impl CommonLayout {
    /// The tensors of one such result.
    pub fn check(&self, result: &impl Tree) -> Result<Vec<Tensor>> {
        let Flat { tensors, layout, .. } = Flat::of(result);
        let first = self.0.get_or_init(|| layout.clone());
        if *first != layout {
            return Err(Error::invalid(format!(
                "results differ in structure: {first}, and {layout}"
            )));
        }
        Ok(tensors)
    }

    pub fn rebuild<T: Tree>(&self, tensors: Vec<Tensor>) -> Result<T::Owned> {
        let unknown = || Error::new(Code::Internal, "the closure has not run");
        self.0.get().ok_or_else(unknown)?.rebuild::<T>(tensors)
    }
}
