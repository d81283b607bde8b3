//! Tapes, transforms, custom gradients, the checker and optimizers.

use crate::{assert_fails, assert_near, in_both_modes, scalar, vector};
use unigrad::checker::Outcome;
use unigrad::*;

#[test]
fn tapes_nest_and_tell_unconnected_sources() {
    let derivatives = |x: Tensor| {
        let (outer, unused) = (Tape::persistent()?, x.zeros_like()?);
        outer.watch((&x, &unused))?;
        let first = outer.record(|| {
            let inner = Tape::new()?;
            inner.watch(&x)?;
            inner.gradient(inner.record(|| x.pow(3))?, &x)
        })?;
        assert!(outer.optional_gradients(&first, &unused)?[0].is_none());
        let scaled = outer.vjp(&first, scalar(10.0), &x)?;
        ops::pack((&first, outer.gradient(&first, (&x, &unused))?, scaled), 0)
    };
    in_both_modes(|_| {
        assert_near(&Function::new("f", derivatives).call(scalar(3.0))?, &[27.0, 18.0, 0.0, 180.0]);
        Ok(())
    });
}

#[test]
fn a_tape_moves_between_threads_but_not_out_of_its_parent() {
    in_both_modes(|_| {
        let (tape, x) = (Tape::new()?, scalar(3.0));
        tape.watch(&x)?;
        let (y, nested) = tape.record(|| Ok((x.square()?, Tape::new()?)))?;
        assert_fails(nested.watch(&x), Code::FailedPrecondition, "inside that one");
        let other = Tape::new()?;
        assert_fails(
            tape.record(|| other.record(|| x.sin())),
            Code::FailedPrecondition,
            "make it inside",
        );
        assert_near(&std::thread::spawn(move || tape.gradient(y, x)).join().unwrap()?, &[6.0]);
        Ok(())
    });
}

#[test]
fn transforms_give_the_textbook_derivatives() {
    fn cubes(x: Tensor) -> Result<Tensor> {
        x.pow(3)
    }
    fn halved(x: Tensor) -> Result<Tensor> {
        Function::with_jvp("halved", cubes, |x, _, v| x.square() * (v * 1.5)?).call(x)
    }
    type Row = (fn(Tensor) -> Result<Tensor>, &'static [f64]);
    let rows: [Row; 15] = [
        (|x| grad(|x| grad(cubes, x), x), &[6.0, 12.0]),
        (|x| grad(|a| a * &x, &x), &[1.0, 2.0]),
        (|x| Ok(grad(|(a, b)| a * b.square(), (&x, &x))?.1), &[2.0, 8.0]),
        (|x| Ok(jvp(|x| Ok(vec![cubes(x)?]), &x, &x)?.1.remove(0)), &[3.0, 24.0]),
        (|x| jacobian(cubes, x), &[3.0, 0.0, 0.0, 12.0]),
        (|x| hessian(cubes, &x), &[6.0, 0.0, 0.0, 12.0]),
        (|x| hvp(cubes, &x, &x), &[6.0, 24.0]),
        (|x| vmap(|a| grad(cubes, a)? * &x, &x), &[3.0, 6.0, 12.0, 24.0]),
        (|x| jacfwd(halved, x), &[1.5, 0.0, 0.0, 6.0]),
        (|x| jacrev(halved, x), &[1.5, 0.0, 0.0, 6.0]),
        (|x| linearize(cubes, &x)?.1.call(&x), &[3.0, 24.0]),
        (|x| grad(|a| implicit_root(|y| y - a.square(), a.square()?), x), &[2.0, 4.0]),
        (|x| grad(|a| implicit_root_with(|y| -y - &a, (-&a)?, |_, b| -b), x), &[-1.0, -1.0]),
        (|x| grad(|a| fixed_point(|y| y / 2.0 + &a, &a, 0.0, 100), x), &[2.0, 2.0]),
        (|x| Ok(jvp(|a| vmap(cubes, a), &x, &x)?.1), &[3.0, 24.0]),
    ];
    in_both_modes(|_| {
        for (model, expected) in rows {
            assert_near(&model(vector(&[1.0, 2.0]))?, expected);
            assert_near(&Function::new("f", model).call(vector(&[1.0, 2.0]))?, expected);
        }
        assert_fails(grad(cubes, Tensor::scalar(1)?), Code::InvalidArgument, "int32");
        Ok(())
    });
}

#[test]
fn a_tape_sees_the_tensors_that_a_function_captures() {
    in_both_modes(|_| {
        let slope =
            grad(|w| Function::new("f", move |x: Tensor| x * &w).call(scalar(5.0)), scalar(2.0));
        assert_near(&slope?, &[5.0]);
        Ok(())
    });
}

#[test]
fn the_checker_finds_a_wrong_custom_gradient() {
    in_both_modes(|_| {
        let (x, n) = (vector(&[1.0, 2.0]), Tensor::scalar(2)?);
        let times = |error: f64| {
            let forward = |(x, n): (Tensor, Tensor)| x * n.cast(DType::Float64);
            Function::with_gradient("times", forward, move |(_, n), _, upstream| {
                Ok(((upstream * (n.cast(DType::Float64)? + error))?, n.zeros_like()?))
            })
        };
        let (right, wrong) = (times(0.0), times(1.0));
        assert!(Checker::new().order(2).check(|input| right.call(input), (&x, &n))?.passed());
        let report = check_gradients(|input| wrong.call(input), (&x, &n))?;
        let worst = report.worst().unwrap();
        assert!(!report.passed() && report.count(Outcome::Mismatch) == 2, "{report}");
        assert_eq!((worst.input, worst.analytic, worst.numerical.round()), (0, 3.0, 2.0));
        assert_near(&numerical_gradient(|x| wrong.call((x, &n)), &x)?, &[2.0, 2.0]);
        Ok(())
    });
}

#[test]
fn optimizers_take_their_documented_steps() {
    in_both_modes(|_| {
        let rows = [
            (Optimizer::sgd(0.1)?, 0.6),
            (Optimizer::sgd(0.1)?.momentum(0.5)?, 0.5),
            (Optimizer::sgd(0.1)?.nesterov_momentum(0.5)?, 0.35),
            (Optimizer::adam(0.1)?.betas(0.5, 0.5)?.epsilon(2.0)?, 0.9),
            (Optimizer::adamw(0.1)?.weight_decay(1.0)?, 0.62),
        ];
        for (optimizer, expected) in rows {
            let (mut w, rate) = (scalar(1.0), scalar(0.1));
            let mut state = optimizer.init(&w)?;
            (w, state) = optimizer.apply(&w, scalar(2.0), &state)?;
            let step = Function::new("step", move |(w, state): (Tensor, OptimizerState)| {
                optimizer.apply_at_rate(&rate, w, scalar(2.0), &state)
            });
            assert_near(&step.call((w, state))?.0, &[expected]);
        }
        assert_fails(Optimizer::adam(0.1)?.momentum(0.9), Code::InvalidArgument, "");
        Ok(())
    });
}

#[test]
fn initializers_are_seeded_and_scaled() {
    in_both_modes(|_| {
        let variance = |x: Tensor| x.square()?.mean_all()?.to_f64();
        let draw = |seed| init::he_normal(DType::Float64, &[50, 200], seed);
        assert!((variance(draw(1)?)? - 0.04).abs() < 0.003);
        assert_eq!(variance((draw(1) - draw(1)?)?)?, 0.0);
        assert!(variance((draw(1) - draw(2)?)?)? > 0.0);
        Ok(())
    });
}
