//! Functions, control flow, failures in closures, and threads.

use crate::{assert_fails, assert_near, in_both_modes, scalar, vector};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{fmt, thread};
use unigrad::*;

#[test]
fn a_function_is_traced_once_for_each_signature_and_drops_its_closure() {
    in_both_modes(|traced| {
        let runs = Arc::new(AtomicUsize::new(0));
        let counter = runs.clone();
        let f = Function::new("f", move |(x, y): (Tensor, Tensor)| {
            counter.fetch_add(1, Relaxed);
            x * y
        });
        set_tracing_implementation(if traced { "eager" } else { "graphdef" })?; // Too late for `f`.
        for x in [scalar(1.0), scalar(2.0), vector(&[3.0])] {
            assert_near(&f.call((&x, &x))?, &[x.to_f64()?.powi(2)]);
        }
        assert_eq!(runs.load(Relaxed), if traced { 2 } else { 3 });
        drop(f);
        assert_eq!(Arc::strong_count(&runs), 1);
        Ok(())
    });
}

#[test]
fn the_structure_of_results_may_follow_from_shapes() {
    in_both_modes(|_| {
        let f = Function::new("f", |x: Tensor| Ok((ops::unpack(&x, x.shape()[0], 0)?, x)));
        for length in [2, 3, 2, 1] {
            assert_eq!(f.call(vector(&vec![1.0; length]))?.0.len(), length);
        }
        Ok(())
    });
}

#[test]
fn a_closure_runs_once_whatever_it_returns() {
    in_both_modes(|_| {
        let runs = Arc::new(AtomicUsize::new(0));
        let counter = runs.clone();
        let f = Function::new("f", move |x: Tensor| {
            let twice = |y: Tensor| {
                counter.fetch_add(1, Relaxed);
                Ok(vec![y.square()?, y])
            };
            let step = |carry: Tensor, y: Tensor| {
                let then = || Ok(jvp(twice, &y, &y)?.1);
                Ok((carry, cond(&y.greater(0)?, then, || Ok(vec![y.clone(), y.clone()]))?))
            };
            Ok(scan(&x, &x, step)?.1)
        });
        assert_near(&f.call(vector(&[3.0]))?[0], &[18.0]);
        assert_eq!(runs.load(Relaxed), 1);
        Ok(())
    });
}

#[test]
fn each_structure_of_the_arguments_has_its_own_trace() {
    type Named = std::collections::BTreeMap<String, Vec<Tensor>>;
    in_both_modes(|traced| {
        let runs = Arc::new(AtomicUsize::new(0));
        let counter = runs.clone();
        let f = Function::new("f", move |named: Named| {
            counter.fetch_add(1, Relaxed);
            Ok(named)
        });
        let paths = |named: &Named| Vec::from_iter(named.named_tensors().into_iter().map(|x| x.0));
        for entries in [&[("a", 2)][..], &[("b", 2)], &[("a", 1), ("", 1)], &[("a", 2)]] {
            let named: Named =
                entries.iter().map(|&(key, n)| (key.into(), vec![scalar(1.0); n])).collect();
            assert_eq!(paths(&f.call(&named)?), paths(&named));
        }
        assert_eq!(runs.load(Relaxed), if traced { 3 } else { 4 });
        Ok(())
    });
}

#[test]
fn a_custom_gradient_uses_its_residuals() {
    in_both_modes(|_| {
        let runs = Arc::new(AtomicUsize::new(0));
        let counter = runs.clone();
        let exp = Function::with_residuals("exp", move |x: Tensor| {
            counter.fetch_add(1, Relaxed);
            let e = x.exp()?;
            Ok((e.clone(), move |upstream: Tensor| (upstream * &e)? * 2))
        });
        let both = value_and_grad(|x| grad(|x| exp.call(x), x), scalar(0.0))?;
        assert_near(&ops::pack(both, 0)?, &[2.0, 2.0]);
        assert_eq!(runs.load(Relaxed), 1);
        Ok(())
    });
}

#[test]
fn loops_branches_and_scans_have_gradients() {
    fn cube(options: Loop, x: Tensor) -> Result<Tensor> {
        let start = (Tensor::scalar(0)?, x.ones_like()?);
        Ok(options.run_while(start, |(i, _)| i.less(3), |(i, y)| Ok(((i + 1)?, (y * &x)?)))?.1)
    }
    type Row = (fn(Tensor) -> Result<Tensor>, [f64; 2]);
    let rows: [Row; 6] = [
        (|x| cube(Loop::new(), x), [8.0, 12.0]),
        (|x| cube(Loop::new().checkpoint_interval(2), x), [8.0, 12.0]),
        (|x| cube(Loop::new().max_trips(2), x), [4.0, 4.0]),
        (|x| cond(&x.greater(0)?, || &x * 3, || (-&x)?.sqrt()), [6.0, 3.0]),
        (
            |x| ops::add_n(cond(&x.less(0)?, || Ok(vec![x.log()?]), || Ok(vec![x.square()?]))?),
            [4.0, 4.0],
        ),
        (
            |x| {
                let body = |sum: Tensor, k: Tensor| Ok(((&sum + &x * k)?, vec![sum]));
                let (last, sums) = scan(&x, vector(&[1.0, 2.0]), body)?;
                last + sums[0].sum_all()
            },
            [14.0, 7.0],
        ),
    ];
    in_both_modes(|_| {
        for (model, expected) in rows {
            let f = Function::new("f", move |x: Tensor| value_and_grad(model, x));
            assert_near(&ops::pack(f.call(scalar(2.0))?, 0)?, &expected);
            assert_near(&ops::pack(value_and_grad(model, scalar(2.0))?, 0)?, &expected);
        }
        Ok(())
    });
}

#[test]
fn bodies_and_branches_must_agree_in_structure() {
    in_both_modes(|_| {
        let grown = while_loop(vec![scalar(1.0)], |x| x[0].less(2), |x| Ok([&x[..], &x].concat()));
        assert_fails(grown, Code::InvalidArgument, "the body's result has 2 tensors");
        let x = scalar(1.0);
        let uneven = Graph::new("g")?.record(|| cond(&x.less(2)?, || Ok(Some(&x)), || Ok(None)));
        assert_fails(uneven, Code::InvalidArgument, "differ in structure");
        Ok(())
    });
}

type Fail = fn() -> Result<Tensor>;

/// Each runs `fail` somewhere inside the library.
const PLACES: [fn(Fail) -> Result<Tensor>; 4] = [
    |fail| Function::new("f", move |_: Tensor| fail()).call(scalar(1.0)),
    |fail| {
        let nested = move |x: Tensor| while_loop(x, |x| x.less(2), |_| fail());
        Function::new("f", nested).call(scalar(1.0))
    },
    |fail| {
        let f = Function::with_gradient("f", |x: Tensor| Ok(x), move |_, _, _| fail());
        grad(|x| f.call(x), scalar(1.0))
    },
    |fail| numerical_gradient(|_| fail(), scalar(1.0)),
];

#[test]
fn errors_and_panics_come_out_as_themselves() {
    in_both_modes(|_| {
        for place in PLACES {
            let error = place(|| Err(Error::custom(fmt::Error))).unwrap_err();
            assert_eq!(error.downcast::<fmt::Error>().ok(), Some(fmt::Error));
            let error = place(|| Err(Error::new(Code::DataLoss, "a\0b"))).unwrap_err();
            assert_eq!((error.code(), error.message()), (Code::DataLoss, "a\0b"));
            let panic = panic::catch_unwind(|| place(|| panic::resume_unwind(Box::new(7))));
            assert_eq!(panic.unwrap_err().downcast_ref(), Some(&7));
            assert!(!is_tracing());
        }
        Ok(())
    });
}

#[test]
fn a_panic_in_a_destructor_stops_at_the_boundary() {
    struct Bomb([f32; 1]);
    impl AsRef<[f32]> for Bomb {
        fn as_ref(&self) -> &[f32] {
            &self.0
        }
    }
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic::resume_unwind(Box::new(()));
        }
    }
    in_both_modes(|_| {
        assert_eq!(Tensor::adopt(Bomb([2.0]), &[])?.to_f64()?, 2.0);
        Ok(())
    });
}

#[test]
fn a_custom_op_computes_differentiates_and_panics_from_another_thread() {
    struct Scale;
    impl CustomOp for Scale {
        const INPUTS: Option<usize> = Some(1);
        fn attrs(&self) -> Vec<(&str, Attr)> {
            vec![("factor", 1.0.into())]
        }
        fn infer(&self, _: Attrs, inputs: &[Spec]) -> Result<Vec<Spec>> {
            Ok(inputs.to_vec())
        }
        fn compute(&self, attrs: Attrs, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
            let (x, factor) = (inputs[0].item::<f64>()?, attrs.float("factor")?);
            if x < 0.0 {
                panic::resume_unwind(Box::new("negative"));
            }
            Ok(vec![Tensor::scalar(x * factor)?])
        }
        fn gradient(
            &self,
            attrs: Attrs,
            _: &[Tensor],
            _: &[Tensor],
            upstream: &[Tensor],
        ) -> Result<Vec<Option<Tensor>>> {
            Ok(vec![Some((&upstream[0] * attrs.float("factor")?)?)])
        }
    }
    in_both_modes(|traced| {
        assert_eq!(register_op("RustScale", Scale).is_err(), traced); // The second time.
        let scale = |x: Tensor| Ok(Op::new("RustScale")?.attr("factor", 3.0)?.run(x)?.remove(0));
        let f =
            Function::new("f", move |x: Tensor| with_device("/cpu:1", || value_and_grad(scale, x)));
        Context::builder().devices(2).build()?.run(|| {
            assert_near(&ops::pack(f.call(scalar(2.0))?, 0)?, &[6.0, 3.0]);
            let panic = panic::catch_unwind(AssertUnwindSafe(|| f.call(scalar(-1.0))));
            assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"negative"));
            Ok(())
        })
    });
}

#[test]
fn threads_share_a_function() {
    in_both_modes(|_| {
        let f = &Function::new("f", |x: Tensor| grad(|x| &x * &x, x));
        thread::scope(|threads| {
            for x in [1.0, 2.0, 3.0] {
                threads.spawn(move || assert_near(&f.call(scalar(x)).unwrap(), &[2.0 * x]));
            }
        });
        Ok(())
    });
}

#[test]
fn a_context_stops_checks_and_profiles_what_runs_in_it() {
    in_both_modes(|_| {
        let forever = || while_loop(scalar(0.0), |x| x.less(1), Ok);
        let (context, stop) = (Context::new()?, Cancellation::new()?);
        let late = context.with_deadline(Duration::from_millis(5))?.run(forever);
        assert_fails(late, Code::DeadlineExceeded, "");
        let cancellable = context.with_cancellation(&stop)?;
        let worker = thread::spawn(move || cancellable.run(forever));
        stop.cancel();
        assert_fails(worker.join().unwrap(), Code::Cancelled, "");

        let strict = Context::builder().check_numerics(true).build()?;
        assert_fails(strict.run(|| scalar(-1.0).log()), Code::InvalidArgument, "Log");
        let metadata = RunMetadata::new()?;
        context.with_run_metadata(&metadata)?.run(|| scalar(1.0).sin()?.sin())?;
        assert!(metadata.nodes().iter().any(|node| node.op_type == "Sin" && node.executions == 2));
        Ok(())
    });
}
