"""Optimizers over nests of parameters, with the formulas and defaults of PyTorch."""

from typing import Any

from unigrad import tree
from unigrad._context import current
from unigrad._library import NULL, Handle, lib
from unigrad._operands import asarray, floating, handles, new_handles, operand
from unigrad._status import call, create
from unigrad._tensor import ArrayLike, Tensor, wrap


class Optimizer:
    """Holds only hyperparameters. The state goes in and out, so a step can be a `function`."""

    def __init__(self, make: Any, learning_rate: float, weight_decay: float, *others: Any) -> None:
        self._handle: Handle = create(make, lib.UG_DeleteOptimizer, learning_rate)
        self._arguments = (learning_rate, *others, weight_decay)
        call(lib.UG_SetWeightDecay, self._handle, weight_decay)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._arguments}"

    def init(self, params: Any) -> list[Tensor]:
        """The state before the first step."""
        weights = [operand(leaf) for leaf in tree.leaves(params)]
        state = new_handles(lib.UG_OptimizerStateSize(self._handle, len(weights)))
        call(
            lib.UG_InitOptimizerState, current(), self._handle, *handles(weights), state, len(state)
        )
        return [wrap(handle) for handle in state]

    def step(
        self, params: Any, grads: Any, state: list[Tensor], learning_rate: ArrayLike | None = None
    ) -> tuple[Any, list[Tensor]]:
        """The parameters and the state after one step. A gradient of None counts as zeros.

        `learning_rate` replaces the optimizer's own. It may be traced, as for a schedule.
        """
        leaves, structure = tree.flatten(params)
        weights = [operand(leaf) for leaf in leaves]
        given = zip(tree.leaves_like(structure, grads, "grads"), weights, strict=True)
        gradients = [None if g is None else asarray(g, w.dtype) for g, w in given]
        before = [operand(x) for x in state]
        rate = None if learning_rate is None else floating(learning_rate)
        moved, after = new_handles(len(weights)), new_handles(len(before))
        call(
            lib.UG_ApplyGradients,
            current(),
            self._handle,
            NULL if rate is None else rate._handle,
            handles(weights)[0],
            *handles(gradients),
            *handles(before),
            moved,
            after,
        )
        updated = [wrap(handle, w._weak) for handle, w in zip(moved, weights, strict=True)]
        return tree.unflatten(structure, updated), [wrap(handle) for handle in after]


class SGD(Optimizer):
    """Gradient descent, with momentum if that is not 0."""

    def __init__(
        self,
        learning_rate: float,
        momentum: float = 0.0,
        nesterov: bool = False,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(lib.UG_NewSgd, learning_rate, weight_decay, momentum, nesterov)
        call(lib.UG_SetMomentum, self._handle, momentum, bool(nesterov))


class Adam(Optimizer):
    """Adam. Weight decay is added to the gradient."""

    _make = lib.UG_NewAdam

    def __init__(
        self,
        learning_rate: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(self._make, learning_rate, weight_decay, betas, eps)
        call(lib.UG_SetAdamBetas, self._handle, *betas)
        call(lib.UG_SetAdamEpsilon, self._handle, eps)


class AdamW(Adam):
    """Adam whose weight decay shrinks the parameters, and bypasses the moments."""

    _make = lib.UG_NewAdamW

    def __init__(
        self,
        learning_rate: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        super().__init__(learning_rate, betas, eps, weight_decay)
