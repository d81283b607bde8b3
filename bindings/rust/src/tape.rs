//! Gradients by tape.

use crate::current::{self, Recorder};
use crate::ffi::{self, count};
use crate::tree::Flat;
use crate::{Function, Result, Tensor, Tree, ops, sys};
use std::ptr;

/// Records the ops that depend on the tensors that it watches.
///
/// A tape sits on the context that is current when it is made. One that is made inside another's
/// [`record`](Tape::record) gives higher derivatives, and one inside a function is traced with it;
/// such a tape can only be used in there.
#[derive(Debug)]
pub struct Tape(Recorder);

impl Tape {
    /// A tape that can be asked for gradients once, and frees its records as it answers.
    pub fn new() -> Result<Self> {
        Self::with_flags(0)
    }

    /// A tape that can be asked any number of times.
    pub fn persistent() -> Result<Self> {
        Self::with_flags(sys::UG_TAPE_PERSISTENT as u32)
    }

    fn with_flags(flags: u32) -> Result<Self> {
        Ok(Self(Recorder::new(make!(UG_NewTape(current::context()?, flags))?, current::owner())))
    }

    /// Makes the tape record what is computed from these tensors from now on.
    pub fn watch(&self, tensors: impl Tree) -> Result<()> {
        let tensors = tensors.tensors();
        let tape = self.0.context()?;
        tensors.iter().try_for_each(|tensor| call!(UG_Watch(tape, tensor.as_raw())).map(drop))
    }

    /// Makes the tape the current context while `body` runs.
    pub fn record<R>(&self, body: impl FnOnce() -> Result<R>) -> Result<R> {
        self.0.check_nesting()?;
        self.0.enter(body)
    }

    /// The gradient of the sum of all elements of `targets` for each source. One that is
    /// unconnected or unwatched gets zeros.
    pub fn gradient<S: Tree>(&self, targets: impl Tree, sources: S) -> Result<S::Owned> {
        self.or_zeros(&targets.tensors(), None, &sources)
    }

    /// The vector-Jacobian product: the same for the sum of `targets` times `seeds`.
    pub fn vjp<T: Tree, S: Tree>(
        &self,
        targets: T,
        seeds: impl Tree<Owned = T::Owned>,
        sources: S,
    ) -> Result<S::Owned> {
        let targets = Flat::of(&targets);
        let seeds = targets.layout.expect("vjp: the tree of seeds", &seeds)?;
        self.or_zeros(&targets.tensors, Some(&seeds), &sources)
    }

    /// As [`Tape::gradient`], in the order of [`Tree::tensors`] and with `None` in place of zeros.
    pub fn optional_gradients(
        &self,
        targets: impl Tree,
        sources: impl Tree,
    ) -> Result<Vec<Option<Tensor>>> {
        self.sweep(&targets.tensors(), None, &sources.tensors())
    }

    /// The derivative of `targets` by `sources`, as a function from their tangents to the targets',
    /// both in the order of [`Tree::tensors`]. It counts as asking for a gradient.
    pub fn linearize(&self, targets: impl Tree, sources: impl Tree) -> Result<Function> {
        self.0.check_nesting()?;
        let (ys, xs) = (targets.tensors(), sources.tensors());
        let (tape, m, n) = (self.0.context()?, count(ys.len()), count(xs.len()));
        make!(UG_Linearize(tape, ffi::array(&ys), m, ffi::array(&xs), n)).map(Function::from_raw)
    }

    fn or_zeros<S: Tree>(
        &self,
        targets: &[Tensor],
        seeds: Option<&[Tensor]>,
        sources: &S,
    ) -> Result<S::Owned> {
        let sources = Flat::of(sources);
        let gradients = self.sweep(targets, seeds, &sources.tensors)?;
        sources.layout.rebuild::<S>(or_zeros(gradients, &sources.tensors)?)
    }

    fn sweep(
        &self,
        targets: &[Tensor],
        seeds: Option<&[Tensor]>,
        sources: &[Tensor],
    ) -> Result<Vec<Option<Tensor>>> {
        self.0.check_nesting()?;
        ffi::optional_outputs(sources.len(), |gradients| {
            call!(UG_Gradient(
                self.0.context()?,
                ffi::array(targets),
                seeds.map_or(ptr::null(), ffi::array),
                count(targets.len()),
                ffi::array(sources),
                count(sources.len()),
                gradients,
            ))
        })
    }
}

/// Replaces each absent derivative by zeros like its tensor.
pub(crate) fn or_zeros(derivatives: Vec<Option<Tensor>>, like: &[Tensor]) -> Result<Vec<Tensor>> {
    let pairs = derivatives.into_iter().zip(like);
    pairs.map(|(derivative, like)| derivative.map_or_else(|| ops::zeros_like(like), Ok)).collect()
}
