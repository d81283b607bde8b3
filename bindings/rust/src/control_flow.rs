//! Loops and branches that work alike eagerly and traced, with gradients of any order.

use crate::callback::{CommonLayout, Lent};
use crate::ffi::{self, Owned, count};
use crate::tree::Flat;
use crate::{DType, Result, Tensor, Tree, current, is_tracing, sys};

/// `while condition(&state) { state = body(state) }`, and then the state.
///
/// `condition` returns a bool scalar. `body` keeps the structure and dtypes; shapes may change.
pub fn while_loop<S: Tree>(
    state: S,
    condition: impl Fn(S::Owned) -> Result<Tensor>,
    body: impl Fn(S::Owned) -> Result<S::Owned>,
) -> Result<S::Owned> {
    Loop::new().run_while(state, condition, body)
}

/// Loops over the first axis of `sequences` with `(carry, y) = body(carry, slices)`. Returns the
/// last carry, and the `y`s stacked along a new first axis.
pub fn scan<C: Tree, X: Tree, Y: Tree>(
    carry: C,
    sequences: X,
    body: impl Fn(C::Owned, X::Owned) -> Result<(C::Owned, Y)>,
) -> Result<(C::Owned, Y::Owned)> {
    Loop::new().scan(carry, sequences, body)
}

/// `then()` if `condition`, a bool scalar, is true, and else `otherwise()`. Only that branch runs,
/// forward and backward. In a trace both are traced, and must agree in structure and dtypes.
pub fn cond<Y: Tree>(
    condition: &Tensor,
    then: impl Fn() -> Result<Y>,
    otherwise: impl Fn() -> Result<Y>,
) -> Result<Y::Owned> {
    // Outside a trace, compiling a branch for one run would only cost time.
    if !is_tracing() && condition.dtype() == DType::Bool && condition.rank() == Some(0) {
        let result = if condition.item()? { then() } else { otherwise() };
        return result?.map_tensors(crate::ops::identity);
    }
    let y = CommonLayout::default();
    let (then, otherwise) = (|_| y.check(&then()?), |_| y.check(&otherwise()?));
    let (then, otherwise) = (Lent::new("then", &then)?, Lent::new("otherwise", &otherwise)?);
    let results = make!(UG_IfVariadic(
        current::context()?,
        condition.as_raw(),
        then.as_ptr(),
        otherwise.as_ptr(),
        std::ptr::null(),
        0,
    ))?;
    y.rebuild::<Y>(results.tensors()?)
}

/// A loop with options.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Loop {
    max_trips: Option<u64>,
    checkpoint_interval: u64,
}

impl Loop {
    /// No limit, and no checkpoints.
    pub fn new() -> Self {
        Self::default()
    }

    /// The loop ends, without an error, after this many trips.
    pub fn max_trips(self, trips: u64) -> Self {
        Self { max_trips: Some(trips), ..self }
    }

    /// For its gradient the loop keeps its state only every `trips` trips, and recomputes the rest.
    /// Memory is least near the square root of the trip count. The body is then always traced.
    pub fn checkpoint_interval(self, trips: u64) -> Self {
        Self { checkpoint_interval: trips, ..self }
    }

    /// As [`while_loop`].
    pub fn run_while<S: Tree>(
        self,
        state: S,
        condition: impl Fn(S::Owned) -> Result<Tensor>,
        body: impl Fn(S::Owned) -> Result<S::Owned>,
    ) -> Result<S::Owned> {
        let Flat { tensors, layout, .. } = Flat::of(&state);
        let condition = |state| Ok(vec![condition(layout.rebuild::<S>(state)?)?]);
        let body = |state| {
            layout.expect("while_loop: the body's result", &body(layout.rebuild::<S>(state)?)?)
        };
        let (condition, body) = (Lent::new("condition", &condition)?, Lent::new("body", &body)?);
        layout.rebuild::<S>(ffi::outputs(layout.len, |outputs| {
            call!(UG_While(
                current::context()?,
                condition.as_ptr(),
                body.as_ptr(),
                ffi::array(&tensors),
                count(tensors.len()),
                outputs,
                self.options()?.as_ptr(),
            ))
        })?)
    }

    /// As [`scan`].
    pub fn scan<C: Tree, X: Tree, Y: Tree>(
        self,
        carry: C,
        sequences: X,
        body: impl Fn(C::Owned, X::Owned) -> Result<(C::Owned, Y)>,
    ) -> Result<(C::Owned, Y::Owned)> {
        let (carry, sequences) = (Flat::of(&carry), Flat::of(&sequences));
        let (c, y) = (&carry.layout, CommonLayout::default());
        let model = |mut tensors: Vec<Tensor>| {
            let slices = sequences.layout.rebuild::<X>(tensors.split_off(c.len))?;
            let (next, result) = body(c.rebuild::<C>(tensors)?, slices)?;
            Ok([c.expect("scan: the body's carry", &next)?, y.check(&result)?].concat())
        };
        let body = Lent::new("body", &model)?;
        let mut results = make!(UG_ScanVariadic(
            current::context()?,
            body.as_ptr(),
            ffi::array(&carry.tensors),
            count(c.len),
            ffi::array(&sequences.tensors),
            count(sequences.tensors.len()),
            self.options()?.as_ptr(),
        ))?
        .tensors()?;
        let stacked = y.rebuild::<Y>(results.split_off(c.len))?;
        Ok((c.rebuild::<C>(results)?, stacked))
    }

    fn options(self) -> Result<Owned<sys::UG_LoopOptions>> {
        let signed = |trips: u64| trips.try_into().unwrap_or(i64::MAX);
        let options = make!(UG_NewLoopOptions())?;
        call!(UG_SetMaxTrips(options.as_ptr(), self.max_trips.map_or(-1, signed)))?;
        call!(UG_SetCheckpointInterval(options.as_ptr(), signed(self.checkpoint_interval)))?;
        Ok(options)
    }
}
