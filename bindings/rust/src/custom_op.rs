//! New ops, written in Rust.

use crate::callback::{answer, tensors};
use crate::ffi::{c_string, count};
use crate::{Attr, Attrs, Code, DType, Error, Result, Tensor, failure, sys};
use std::ffi::c_void;

/// What is known of a tensor without its elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    /// The type of the elements.
    pub dtype: DType,
    /// `None` if the rank is unknown. A size of -1 is unknown.
    pub shape: Option<Vec<i64>>,
}

/// An op with a kernel of its own. Its methods may run on any thread, and at the same time.
pub trait CustomOp: Send + Sync + 'static {
    /// The number of inputs; `None` for any number.
    const INPUTS: Option<usize>;
    /// The number of outputs.
    const OUTPUTS: usize = 1;
    /// Whether it has effects or hidden state. If not, it may be folded, merged, moved or dropped.
    const STATEFUL: bool = false;
    /// Whether it also takes stacks of its inputs, so that [`vmap`](crate::vmap) runs it only once.
    const STACKED: bool = false;

    /// The names of its attributes, and their defaults.
    fn attrs(&self) -> Vec<(&str, Attr)> {
        Vec::new()
    }

    /// Refuses bad inputs, and describes each output. It runs while tracing, and before `compute`.
    fn infer(&self, attrs: Attrs<'_>, inputs: &[Spec]) -> Result<Vec<Spec>>;

    /// Computes the outputs, from the inputs' elements or with other ops.
    fn compute(&self, attrs: Attrs<'_>, inputs: &[Tensor]) -> Result<Vec<Tensor>>;

    /// A gradient like each input, or `None`, made with ops: the tensors may be traced. By default,
    /// asking for a gradient through the op is an error.
    #[allow(unused_variables)]
    fn gradient(
        &self,
        attrs: Attrs<'_>,
        inputs: &[Tensor],
        outputs: &[Tensor],
        upstream: &[Tensor],
    ) -> Result<Vec<Option<Tensor>>> {
        let message = format!("the op {} has no gradient", std::any::type_name::<Self>());
        Err(Error::new(Code::Unimplemented, message))
    }
}

/// Adds an op to the registry for the life of the process. [`Op`](crate::Op) then runs it by name.
pub fn register_op<C: CustomOp>(name: &str, op: C) -> Result<()> {
    let attrs: Vec<_> =
        op.attrs().into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    let definition = make!(UG_NewOpDefinition(
        c_string(name)?.as_ptr(),
        C::INPUTS.map_or(-1, count),
        count(C::OUTPUTS),
        Box::into_raw(Box::new(op)).cast(),
        Some(failure::destroy::<C>),
    ))?;
    for (name, value) in &attrs {
        pass_attr!(
            definition.as_ptr(),
            name,
            value,
            [
                UG_DeclareAttrBool,
                UG_DeclareAttrInt,
                UG_DeclareAttrFloat,
                UG_DeclareAttrString,
                UG_DeclareAttrType,
                UG_DeclareAttrIntList
            ]
        )?;
    }
    call!(UG_SetOpStateful(definition.as_ptr(), C::STATEFUL.into()))?;
    call!(UG_SetOpStacked(definition.as_ptr(), C::STACKED.into()))?;
    call!(UG_SetShapeRule(definition.as_ptr(), Some(shape_rule::<C>)))?;
    call!(UG_SetKernel(definition.as_ptr(), Some(kernel::<C>)))?;
    call!(UG_SetGradientRule(definition.as_ptr(), Some(gradient_rule::<C>)))?;
    call!(UG_RegisterOp(definition.as_ptr())).map(drop)
}

unsafe extern "C" fn shape_rule<C: CustomOp>(
    inference: *mut sys::UG_Inference,
    op: *const sys::UG_Op,
    num_inputs: i32,
    user: *mut c_void,
    status: *mut sys::UG_Status,
) {
    let input = |i| {
        let rank = get!(UG_InferenceInputRank(inference, i));
        let sizes = (0..rank).map(|axis| get!(UG_InferenceInputDim(inference, i, axis)));
        let dtype = DType::of(get!(UG_InferenceInputType(inference, i)));
        Spec { dtype, shape: (rank >= 0).then(|| sizes.collect()) }
    };
    let output = |(i, Spec { dtype, shape }): (i32, Spec)| {
        let rank = shape.as_ref().map_or(-1, |shape| count(shape.len()));
        call!(UG_InferOutput(inference, i, dtype as i32, shape.unwrap_or_default().as_ptr(), rank))
            .map(drop)
    };
    // SAFETY: the library calls a rule like this, with the `user` of `register_op::<C>`.
    unsafe {
        failure::guard(status, || {
            let inputs: Vec<_> = (0..num_inputs).map(input).collect();
            (0..).zip(C::infer(&*user.cast(), Attrs::new(op), &inputs)?).try_for_each(output)
        });
    }
}

unsafe extern "C" fn kernel<C: CustomOp>(
    scope: *mut sys::UG_Context,
    op: *const sys::UG_Op,
    inputs: *const *mut sys::UG_Tensor,
    num_inputs: i32,
    outputs: *mut *mut sys::UG_Tensor,
    num_outputs: i32,
    user: *mut c_void,
    status: *mut sys::UG_Status,
) {
    // SAFETY: as for `shape_rule`.
    unsafe {
        let compute = || C::compute(&*user.cast(), Attrs::new(op), tensors(inputs, num_inputs));
        answer(scope, outputs, num_outputs, status, compute);
    }
}

unsafe extern "C" fn gradient_rule<C: CustomOp>(
    scope: *mut sys::UG_Context,
    op: *const sys::UG_Op,
    inputs: *const *mut sys::UG_Tensor,
    _wanted: *const i32,
    num_inputs: i32,
    outputs: *const *mut sys::UG_Tensor,
    upstream: *const *mut sys::UG_Tensor,
    num_outputs: i32,
    gradients: *mut *mut sys::UG_Tensor,
    user: *mut c_void,
    status: *mut sys::UG_Status,
) {
    // SAFETY: as for `shape_rule`.
    unsafe {
        let (outputs, upstream) = (tensors(outputs, num_outputs), tensors(upstream, num_outputs));
        answer(scope, gradients, num_inputs, status, || {
            C::gradient(
                &*user.cast(),
                Attrs::new(op),
                tensors(inputs, num_inputs),
                outputs,
                upstream,
            )
        });
    }
}
