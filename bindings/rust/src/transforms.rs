//! Derivatives and batches of closures at a point. They nest, and inside a `Function` they are
//! traced with it. The point is a tree of tensors; whatever else a closure needs, it borrows.

use crate::callback::{CommonLayout, Lent, RawFunction};
use crate::ffi::{self, Owned, Status, count};
use crate::tape::or_zeros;
use crate::tree::Flat;
use crate::{Code, Error, Function, OwnedTree, Result, Tape, Tensor, Tree, current, ops, sys};
use std::cell::Cell;
use std::ptr;

/// The gradient at `x` of the sum of what `f` returns.
pub fn grad<X: Tree>(f: impl FnOnce(X::Owned) -> Result<Tensor>, x: X) -> Result<X::Owned> {
    Ok(value_and_grad(f, x)?.1)
}

/// What `f` returns at `x`, and the gradient of its sum.
pub fn value_and_grad<X: Tree>(
    f: impl FnOnce(X::Owned) -> Result<Tensor>,
    x: X,
) -> Result<(Tensor, X::Owned)> {
    let ((value, ()), gradient) = value_and_grad_with_aux(|x| Ok((f(x)?, ())), x)?;
    Ok((value, gradient))
}

/// The same for an `f` that also returns something that is not differentiated.
pub fn value_and_grad_with_aux<X: Tree, A>(
    f: impl FnOnce(X::Owned) -> Result<(Tensor, A)>,
    x: X,
) -> Result<((Tensor, A), X::Owned)> {
    let x = Flat::of(&x);
    if x.tensors.is_empty() {
        return Ok((f(x.layout.rebuild::<X>(Vec::new())?)?, x.layout.rebuild::<X>(Vec::new())?));
    }
    let not_once = || Error::new(Code::Internal, "grad: the closure has not run exactly once");
    let (f, result) = (Cell::new(Some(f)), Cell::new(None));
    let model = |tensors| {
        let (value, aux) = f.take().ok_or_else(not_once)?(x.layout.rebuild::<X>(tensors)?)?;
        result.set(Some((value.clone(), aux)));
        Ok(vec![value])
    };
    // Op by op in the current context, where the result stays valid and outer tapes have seen it.
    let function = Lent::with_implementation("closure", "eager", &model)?;
    let gradients = transformed(sys::UG_NewGradientFunction, &function, &x)?.call(&x.tensors)?;
    Ok((result.take().ok_or_else(not_once)?, x.layout.rebuild::<X>(gradients.tensors()?)?))
}

/// What `f` returns at `x`, and its derivative along `tangent`: the Jacobian-vector product.
pub fn jvp<X: Tree, Y: Tree>(
    f: impl Fn(X::Owned) -> Result<Y>,
    x: X,
    tangent: impl Tree<Owned = X::Owned>,
) -> Result<(Y::Owned, Y::Owned)> {
    let x = Flat::of(&x);
    let tangent = x.layout.expect("jvp: the tangent", &tangent)?;
    let y = CommonLayout::default();
    let mut values = apply::<X, Y>(sys::UG_NewJvp, &f, &x, &tangent, &y)?;
    let tangents = values.split_off(values.len() / 2);
    let values: Vec<_> = values.into_iter().flatten().collect();
    let tangents = or_zeros(tangents, &values)?;
    Ok((y.rebuild::<Y>(values)?, y.rebuild::<Y>(tangents)?))
}

/// For each tensor of `x`, the derivative of what `f` returns, whose shape is the result's followed
/// by the tensor's. It takes one batch of passes, in the cheaper direction.
pub fn jacobian<X: Tree>(f: impl Fn(X::Owned) -> Result<Tensor>, x: X) -> Result<X::Owned> {
    per_argument::<X>("jacobian", sys::UG_NewJacobian, &f, &Flat::of(&x), &[])
}

/// As [`jacobian`], in forward mode, which keeps no tape.
pub fn jacfwd<X: Tree>(f: impl Fn(X::Owned) -> Result<Tensor>, x: X) -> Result<X::Owned> {
    per_argument::<X>("jacfwd", sys::UG_NewJacobianForward, &f, &Flat::of(&x), &[])
}

/// As [`jacobian`], in reverse mode.
pub fn jacrev<X: Tree>(f: impl Fn(X::Owned) -> Result<Tensor>, x: X) -> Result<X::Owned> {
    per_argument::<X>("jacrev", sys::UG_NewJacobianReverse, &f, &Flat::of(&x), &[])
}

/// The second derivatives at `x` of the sum of what `f` returns, in the shape of `x` twice over.
pub fn hessian(f: impl Fn(Tensor) -> Result<Tensor>, x: &Tensor) -> Result<Tensor> {
    jacfwd(|x| grad(&f, x), x)
}

/// The Hessian at `x` of the sum of what `f` returns, times `vector`.
pub fn hvp<X: Tree>(
    f: impl Fn(X::Owned) -> Result<Tensor>,
    x: X,
    vector: impl Tree<Owned = X::Owned>,
) -> Result<X::Owned> {
    let x = Flat::of(&x);
    per_argument::<X>("hvp", sys::UG_NewHvp, &f, &x, &x.layout.expect("hvp: the vector", &vector)?)
}

/// What `f` returns for each example along the first axis of the tensors of `x`, stacked. It runs
/// once, on tensors that stand for an example. What all examples share, it borrows.
pub fn vmap<X: Tree, Y: Tree>(f: impl Fn(X::Owned) -> Result<Y>, x: X) -> Result<Y::Owned> {
    let y = CommonLayout::default();
    let results = apply::<X, Y>(sys::UG_NewVmap, &f, &Flat::of(&x), &[], &y)?;
    y.rebuild::<Y>(results.into_iter().flatten().collect())
}

/// What `f` returns at `x`, a tree of floats, and a function from a tangent like `x` to one like
/// that, which does not run `f` again.
pub fn linearize<X: OwnedTree, Y: OwnedTree>(
    f: impl FnOnce(X) -> Result<Y>,
    x: impl Tree<Owned = X>,
) -> Result<(Y, Function<X, Y>)> {
    let (tape, point) = (Tape::new()?, x.map_tensors(ops::identity)?);
    tape.watch(&point)?;
    let sources = Flat::of(&point);
    let value = tape.record(|| f(point))?;
    let targets = Flat::of(&value);
    let map = tape.linearize(&targets.tensors, &sources.tensors)?;
    let (x, y) = (sources.layout, targets.layout);
    let linear = move |tangent: X| y.rebuild::<Y>(map.call(x.expect("the tangent", &tangent)?)?);
    Ok((value, Function::new("linearized", linear)))
}

/// `solution`, at which `f` returns a like tree of zeros, with the derivatives that follow from that
/// equation. They are by what `f` borrows, and factorise its Jacobian J.
pub fn implicit_root<X: Tree>(
    f: impl Fn(X::Owned) -> Result<X::Owned>,
    solution: X,
) -> Result<X::Owned> {
    root::<X>(&f, &Flat::of(&solution), ptr::null_mut())
}

/// The same with `solve(solution, b)`, which returns the x with Jx = b and is linear in b.
pub fn implicit_root_with<X: Tree>(
    f: impl Fn(X::Owned) -> Result<X::Owned>,
    solution: X,
    solve: impl Fn(X::Owned, X::Owned) -> Result<X::Owned>,
) -> Result<X::Owned> {
    let x = Flat::of(&solution);
    let model = |mut tensors: Vec<Tensor>| {
        let b = x.layout.rebuild::<X>(tensors.split_off(x.tensors.len()))?;
        x.layout.expect("the result of solve", &solve(x.layout.rebuild::<X>(tensors)?, b)?)
    };
    let solver = Lent::new("solve", &model)?;
    root::<X>(&f, &x, solver.as_ptr())
}

/// Repeats `x = f(x)` until no element moves by more than `tolerance` times the largest or 1; a
/// tolerance of 0 stands for about a hundred rounding errors. The result is NaN if that takes more
/// than `max_steps`. Its derivatives are by what `f` borrows, and keep no history.
pub fn fixed_point<X: Tree>(
    f: impl Fn(X::Owned) -> Result<X::Owned>,
    initial: X,
    tolerance: f64,
    max_steps: i64,
) -> Result<X::Owned> {
    let x = Flat::of(&initial);
    let model = |tensors| x.layout.expect("the result", &f(x.layout.rebuild::<X>(tensors)?)?);
    let step = Lent::new("step", &model)?;
    let (array, length) = (ffi::array(&x.tensors), count(x.tensors.len()));
    x.layout.rebuild::<X>(ffi::outputs(x.tensors.len(), |outputs| {
        let context = current::context()?;
        call!(UG_FixedPoint(context, step.as_ptr(), array, length, outputs, tolerance, max_steps))
    })?)
}

fn root<X: Tree>(
    f: &impl Fn(X::Owned) -> Result<X::Owned>,
    x: &Flat,
    solver: *mut sys::UG_Function,
) -> Result<X::Owned> {
    let model = |tensors| x.layout.expect("the residual", &f(x.layout.rebuild::<X>(tensors)?)?);
    let residual = Lent::new("residual", &model)?;
    let (array, length) = (ffi::array(&x.tensors), count(x.tensors.len()));
    x.layout.rebuild::<X>(ffi::outputs(x.tensors.len(), |outputs| {
        call!(UG_ImplicitRoot(
            current::context()?,
            residual.as_ptr(),
            solver,
            array,
            length,
            outputs
        ))
    })?)
}

type Transform = unsafe extern "C" fn(
    *mut sys::UG_Function,
    *const i32,
    i32,
    *mut sys::UG_Status,
) -> *mut sys::UG_Function;

fn per_argument<X: Tree>(
    name: &str,
    transform: Transform,
    f: &impl Fn(X::Owned) -> Result<Tensor>,
    x: &Flat,
    extra: &[Tensor],
) -> Result<X::Owned> {
    let results = apply::<X, Tensor>(transform, f, x, extra, &CommonLayout::default())?;
    let results = results.into_iter().collect::<Option<_>>();
    let not_float = || Error::invalid(format!("{name}: the result is not a float"));
    x.layout.rebuild::<X>(results.ok_or_else(not_float)?)
}

/// Transforms `f` by all its arguments, and calls the result with `x` and `extra`.
fn apply<X: Tree, Y: Tree>(
    transform: Transform,
    f: &impl Fn(X::Owned) -> Result<Y>,
    x: &Flat,
    extra: &[Tensor],
    y: &CommonLayout,
) -> Result<Vec<Option<Tensor>>> {
    let model = |tensors| y.check(&f(x.layout.rebuild::<X>(tensors)?)?);
    let function = Lent::new("closure", &model)?;
    transformed(transform, &function, x)?.call(&[&x.tensors, extra].concat())?.optional_tensors()
}

fn transformed(transform: Transform, function: &Lent, x: &Flat) -> Result<RawFunction> {
    let arguments = Vec::from_iter(0..count(x.tensors.len()));
    let status = Status::new()?;
    // SAFETY: each transform borrows a function and an array, and returns a new function.
    let derivative: Result<RawFunction> = unsafe {
        Owned::new(transform(
            function.as_ptr(),
            arguments.as_ptr(),
            count(arguments.len()),
            status.as_ptr(),
        ))
    };
    status.check().and(derivative)
}
