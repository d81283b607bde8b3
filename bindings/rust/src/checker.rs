//! Checking gradients against finite differences.
//!
//! A closure runs many times, at points near the given one, so it must be pure. The current context
//! must not be tracing.

use crate::callback::{self, CommonLayout, Lent, Model};
use crate::ffi::{self, Owned, count};
use crate::tree::Flat;
use crate::{Result, Tensor, Tree, current, sys};
use std::fmt;

/// Compares the derivatives of every float tensor that `f` returns, by every float tensor of `x`,
/// with finite differences. A wrong gradient is told by the report, and is not an error. What
/// float32 leaves in doubt is checked again in float64, so `f` may be called on that.
pub fn check_gradients<X: Tree, Y: Tree>(
    f: impl Fn(X::Owned) -> Result<Y>,
    x: X,
) -> Result<Report> {
    Checker::new().check(f, x)
}

/// The gradient at `x` of the sum of what `f` returns, by central differences.
pub fn numerical_gradient<X: Tree>(
    f: impl Fn(X::Owned) -> Result<Tensor>,
    x: X,
) -> Result<X::Owned> {
    let Flat { tensors, layout, .. } = Flat::of(&x);
    let model: &Model = &|tensors| Ok(vec![f(layout.rebuild::<X>(tensors)?)?]);
    let (inputs, length) = (ffi::array(&tensors), count(tensors.len()));
    // The library runs the model on this thread, and does not keep it.
    let user = (&raw const model).cast_mut().cast();
    let gradient = |i| {
        let run = callback::run_model::<&Model>;
        make!(UG_NumericalGradient(current::context()?, Some(run), user, inputs, length, i, 0))
            .map(Tensor)
    };
    layout.rebuild::<X>((0..length).map(gradient).collect::<Result<_>>()?)
}

c_enum! {
    /// Which derivatives a check compares.
    pub enum Method {
        /// The full Jacobian up to 256 input and 256 output elements, and projections beyond.
        Automatic = UG_CHECK_AUTOMATIC,
        /// Every output element by every input element.
        FullJacobian = UG_CHECK_FULL_JACOBIAN,
        /// Random sums of the outputs along random directions.
        Projections = UG_CHECK_PROJECTIONS,
    }
}

c_enum! {
    /// What one comparison found.
    pub enum Outcome {
        /// The two derivatives agree.
        Agrees = UG_CHECK_AGREES,
        /// Nothing contradicts the tape, but rounding or an infinity could hide an error of 1%.
        /// This does not pass.
        Inconclusive = UG_CHECK_INCONCLUSIVE,
        /// The function has a kink or a jump, and so no derivative.
        Kink = UG_CHECK_KINK,
        /// The output itself is NaN.
        NanOutput = UG_CHECK_NAN_OUTPUT,
        /// The tape is wrong.
        Mismatch = UG_CHECK_MISMATCH,
    }
}

/// A check with options.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Checker {
    order: Option<usize>,
    method: Option<Method>,
    projections: Option<usize>,
    seed: i64,
    tolerance: Option<(f64, f64)>,
    skipped: Vec<usize>,
}

impl Checker {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// 1, the default, or 2 to check second derivatives as well.
    pub fn order(self, order: usize) -> Self {
        Self { order: Some(order), ..self }
    }

    /// The default is [`Method::Automatic`].
    pub fn method(self, method: Method) -> Self {
        Self { method: Some(method), ..self }
    }

    /// How many projections each input gets. The default is 4.
    pub fn projections(self, projections: usize) -> Self {
        Self { projections: Some(projections), ..self }
    }

    /// Fixes the projections and upstream gradients. The default is 0.
    pub fn seed(self, seed: i64) -> Self {
        Self { seed, ..self }
    }

    /// Two derivatives may differ by `relative * |numerical| + absolute`, on top of the uncertainty
    /// that the checker measures. The defaults are 1e-3, or 1e-6 if all is float64, and 0.
    pub fn tolerance(self, relative: f64, absolute: f64) -> Self {
        Self { tolerance: Some((relative, absolute)), ..self }
    }

    /// Holds constant the input at this position in [`Tree::tensors`].
    pub fn skip_input(mut self, input: usize) -> Self {
        self.skipped.push(input);
        self
    }

    /// As [`check_gradients`].
    pub fn check<X: Tree, Y: Tree>(
        &self,
        f: impl Fn(X::Owned) -> Result<Y>,
        x: X,
    ) -> Result<Report> {
        let Flat { tensors, layout, .. } = Flat::of(&x);
        let (inputs, length, options) =
            (ffi::array(&tensors), count(tensors.len()), self.options()?);
        let y = CommonLayout::default();
        let model = |tensors| y.check(&f(layout.rebuild::<X>(tensors)?)?);
        let function = Lent::new("checked", &model)?;
        make!(UG_CheckGradients(
            current::context()?,
            function.as_ptr(),
            inputs,
            length,
            options.as_ptr()
        ))
        .map(Report)
    }

    fn options(&self) -> Result<Owned<sys::UG_CheckOptions>> {
        let options = make!(UG_NewCheckOptions())?;
        call!(UG_SetCheckSeed(options.as_ptr(), self.seed))?;
        if let Some(order) = self.order {
            call!(UG_SetCheckOrder(options.as_ptr(), count(order)))?;
        }
        if let Some(method) = self.method {
            call!(UG_SetCheckMethod(options.as_ptr(), method as i32))?;
        }
        if let Some(projections) = self.projections {
            call!(UG_SetCheckProjections(options.as_ptr(), count(projections)))?;
        }
        if let Some((relative, absolute)) = self.tolerance {
            call!(UG_SetCheckTolerance(options.as_ptr(), relative, absolute))?;
        }
        for &input in &self.skipped {
            call!(UG_SkipCheckOfInput(options.as_ptr(), count(input)))?;
        }
        Ok(options)
    }
}

/// The result of a check. It displays as one line with the counts and the worst comparison.
#[must_use]
pub struct Report(Owned<sys::UG_CheckReport>);

/// One derivative, by the tape and by finite differences.
///
/// Tensors count as in [`Tree::tensors`], and elements in row-major order. At order 2, output `i`
/// is the gradient of input `i`, and the upstream gradients are numbered after the inputs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The verdict.
    pub outcome: Outcome,
    /// The order of the derivative.
    pub order: usize,
    /// The input that it is taken by.
    pub input: usize,
    /// Its element; `None` for a projection.
    pub input_element: Option<usize>,
    /// The output that it is taken of; `None` for a projection of several.
    pub output: Option<usize>,
    /// Its element; `None` for a projection.
    pub output_element: Option<usize>,
    /// The tape's value.
    pub analytic: f64,
    /// The value by finite differences.
    pub numerical: f64,
    /// The distance between the two.
    pub error: f64,
    /// The bound on the numerical value's own error.
    pub uncertainty: f64,
}

impl Report {
    /// True if every comparison agrees or is at a kink.
    pub fn passed(&self) -> bool {
        get!(UG_CheckPassed(self.0.as_ptr())) != 0
    }

    /// How many comparisons had this outcome.
    pub fn count(&self, outcome: Outcome) -> usize {
        get!(UG_CheckCount(self.0.as_ptr(), outcome as i32)).try_into().unwrap_or(0)
    }

    /// The worst comparison, if there was any to make.
    pub fn worst(&self) -> Option<Comparison> {
        let report = self.0.as_ptr();
        Some(Comparison {
            outcome: Outcome::from_raw(get!(UG_CheckWorstOutcome(report)))?,
            order: get!(UG_CheckWorstOrder(report)).try_into().ok()?,
            input: get!(UG_CheckWorstInput(report)).try_into().ok()?,
            input_element: get!(UG_CheckWorstInputElement(report)).try_into().ok(),
            output: get!(UG_CheckWorstOutput(report)).try_into().ok(),
            output_element: get!(UG_CheckWorstOutputElement(report)).try_into().ok(),
            analytic: get!(UG_CheckWorstAnalytic(report)),
            numerical: get!(UG_CheckWorstNumerical(report)),
            error: get!(UG_CheckWorstError(report)),
            uncertainty: get!(UG_CheckWorstUncertainty(report)),
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&get!(string UG_CheckSummary(self.0.as_ptr())))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
