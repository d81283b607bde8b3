//! Optimizers.

use crate::ffi::{self, Owned, count};
use crate::tree::Flat;
use crate::{Result, Tensor, Tree, current, sys};
use std::ptr;

/// What an [`Optimizer`] carries from one step to the next.
pub type OptimizerState = Vec<Tensor>;

/// An update rule, with the formulas and defaults of PyTorch. It holds only hyperparameters: its
/// state goes in and out as tensors, so a whole training step can be one [`Function`](crate::Function).
#[derive(Debug)]
pub struct Optimizer(Owned<sys::UG_Optimizer>);

impl Optimizer {
    /// Gradient descent.
    pub fn sgd(learning_rate: f64) -> Result<Self> {
        make!(UG_NewSgd(learning_rate)).map(Self)
    }

    /// Adam, with betas 0.9 and 0.999 and epsilon 1e-8.
    pub fn adam(learning_rate: f64) -> Result<Self> {
        make!(UG_NewAdam(learning_rate)).map(Self)
    }

    /// Adam whose weight decay, at first 0.01, shrinks the parameters and bypasses the moments.
    pub fn adamw(learning_rate: f64) -> Result<Self> {
        make!(UG_NewAdamW(learning_rate)).map(Self)
    }

    /// For any optimizer.
    pub fn weight_decay(self, decay: f64) -> Result<Self> {
        call!(UG_SetWeightDecay(self.0.as_ptr(), decay)).and(Ok(self))
    }

    /// For SGD.
    pub fn momentum(self, momentum: f64) -> Result<Self> {
        call!(UG_SetMomentum(self.0.as_ptr(), momentum, 0)).and(Ok(self))
    }

    /// For SGD: momentum that looks ahead.
    pub fn nesterov_momentum(self, momentum: f64) -> Result<Self> {
        call!(UG_SetMomentum(self.0.as_ptr(), momentum, 1)).and(Ok(self))
    }

    /// For Adam and AdamW.
    pub fn betas(self, beta1: f64, beta2: f64) -> Result<Self> {
        call!(UG_SetAdamBetas(self.0.as_ptr(), beta1, beta2)).and(Ok(self))
    }

    /// For Adam and AdamW.
    pub fn epsilon(self, epsilon: f64) -> Result<Self> {
        call!(UG_SetAdamEpsilon(self.0.as_ptr(), epsilon)).and(Ok(self))
    }

    /// It reaches the functions that have been traced with this optimizer too.
    pub fn set_learning_rate(&mut self, learning_rate: f64) -> Result<()> {
        call!(UG_SetLearningRate(self.0.as_ptr(), learning_rate)).map(drop)
    }

    /// The state before the first step.
    pub fn init(&self, parameters: impl Tree) -> Result<OptimizerState> {
        let parameters = parameters.tensors();
        let (array, length) = (ffi::array(&parameters), count(parameters.len()));
        let size = get!(UG_OptimizerStateSize(self.0.as_ptr(), length));
        ffi::outputs(size.try_into().unwrap_or(0), |state| {
            call!(UG_InitOptimizerState(
                current::context()?,
                self.0.as_ptr(),
                array,
                length,
                state,
                size
            ))
        })
    }

    /// Takes one step, and returns the new parameters and the new state.
    pub fn apply<P: Tree>(
        &self,
        parameters: P,
        gradients: impl Tree<Owned = P::Owned>,
        state: &[Tensor],
    ) -> Result<(P::Owned, OptimizerState)> {
        self.step(ptr::null_mut(), &parameters, &gradients, state)
    }

    /// The same at the rate of a float scalar, such as a schedule that is made of ops.
    pub fn apply_at_rate<P: Tree>(
        &self,
        learning_rate: &Tensor,
        parameters: P,
        gradients: impl Tree<Owned = P::Owned>,
        state: &[Tensor],
    ) -> Result<(P::Owned, OptimizerState)> {
        self.step(learning_rate.as_raw(), &parameters, &gradients, state)
    }

    fn step<P: Tree>(
        &self,
        rate: *mut sys::UG_Tensor,
        parameters: &P,
        gradients: &impl Tree,
        state: &[Tensor],
    ) -> Result<(P::Owned, OptimizerState)> {
        let Flat { tensors, layout, .. } = Flat::of(parameters);
        let gradients = layout.expect("the tree of gradients", gradients)?;
        let mut results = ffi::outputs(tensors.len() + state.len(), |outputs| {
            call!(UG_ApplyGradients(
                current::context()?,
                self.0.as_ptr(),
                rate,
                ffi::array(&tensors),
                ffi::array(&gradients),
                count(tensors.len()),
                ffi::array(state),
                count(state.len()),
                outputs,
                outputs.add(tensors.len()),
            ))
        })?;
        let state = results.split_off(tensors.len());
        Ok((layout.rebuild::<P>(results)?, state))
    }
}
