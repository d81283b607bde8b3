//! Tensors, ops and trees.

use crate::{assert_fails, assert_near, in_both_modes, scalar, vector};
use std::collections::BTreeMap;
use std::sync::Arc;
use unigrad::Code::{InvalidArgument, NotFound};
use unigrad::*;

#[test]
fn elements_come_back_only_as_their_own_type() {
    in_both_modes(|_| {
        let x = Tensor::matrix(&[[1, 2, 3], [4, 5, 6]])?;
        assert_eq!((x.dtype(), x.shape(), x.size()), (DType::Int32, vec![2, 3], Some(6)));
        assert_eq!(x.as_slice::<i32>()?, [1, 2, 3, 4, 5, 6]);
        assert_eq!(x.greater(4)?.to_vec::<bool>()?[3..], [false, true, true]);
        assert_eq!(Tensor::vector::<u8>(&[])?.as_slice::<u8>()?, []);
        assert_eq!(vector(&[1.0, 2.5]).to_string(), "float64[2] [1, 2.5]");
        assert_fails(x.as_slice::<i64>(), InvalidArgument, "int32, not int64");
        assert_fails(x.item::<i32>(), InvalidArgument, "[2, 3]");
        assert_fails(Tensor::new(&[1.0], &[2]), InvalidArgument, "bytes");
        let traced = Graph::new("g")?.parameter("x", DType::Float32, &[-1])?;
        assert!(traced.is_traced() && traced.size().is_none());
        assert_fails(traced.as_slice::<f32>(), InvalidArgument, "trace");
        Ok(())
    });
}

#[test]
fn every_integer_has_a_dtype_and_bitwise_operators() {
    in_both_modes(|_| {
        let x = Tensor::vector(&[-128i8, 5])?;
        assert_eq!(((&x >> 1)? & 0x7E)?.as_slice::<i8>()?, [0x40, 2]);
        assert_eq!(((&x << 1)? | (&x ^ !&x))?.as_slice::<i8>()?, [-1, -1]);
        assert_eq!((Tensor::scalar(1u64)? + (u64::MAX - 1))?.item::<u64>()?, u64::MAX);
        assert_fails(&x + 128, InvalidArgument, "int8 cannot hold 128");
        Ok(())
    });
}

#[test]
fn adopted_elements_are_shared_and_dropped_once() {
    in_both_modes(|_| {
        let owner: Arc<[f64]> = Arc::new([1.0, 2.0]);
        let x = Tensor::adopt(owner.clone(), &[2])?;
        // SAFETY: the managed tensor is ours to give.
        let y = unsafe { Tensor::from_dlpack(x.to_dlpack()?) }?;
        drop(x);
        assert_eq!((y.as_slice::<f64>()?.as_ptr(), Arc::strong_count(&owner)), (owner.as_ptr(), 2));
        drop(y);
        assert_fails(Tensor::adopt(owner.clone(), &[3]), InvalidArgument, "bytes");
        assert_eq!(Arc::strong_count(&owner), 1);
        Ok(())
    });
}

#[test]
fn operators_and_methods_compute_what_they_say() {
    type Row = (fn(Tensor) -> Result<Tensor>, &'static [f64]);
    let rows: [Row; 14] = [
        (|x| (&x * &x)? + 1, &[2.0, 5.0, 10.0, 17.0]),
        (|x| (12.0 / &x) - &x, &[11.0, 4.0, 1.0, -1.0]),
        (|x| (1 - (-&x)?)? * x.sign(), &[2.0, 3.0, 4.0, 5.0]),
        (|x| (x.less(2)? | !x.less(4)?)?.select(&x, 0), &[1.0, 0.0, 0.0, 4.0]),
        (|x| x.clamp(2, 3.5)?.pow(2), &[4.0, 4.0, 9.0, 12.25]),
        (|x| x.matmul(&x.t()?)?.sum(&[0]), &[16.0, 36.0]),
        (|x| x.expand_dims(0)?.matmul(&x)?.max_all(), &[22.0]),
        (|x| x.get(-1), &[3.0, 4.0]),
        (|x| x.gather(1, 0), &[1.0, 3.0]),
        (|x| x.slice(-1, 1..), &[2.0, 4.0]),
        (|x| x.slice(-2, ..=-1)?.slice(0, ..1), &[1.0, 2.0]),
        (|x| ops::concat_v2(ops::split(&x, 1, 2)?, 0), &[1.0, 3.0, 2.0, 4.0]),
        (|x| ops::top_k_v2(&x, 1).map(|[values, _]| values), &[2.0, 4.0]),
        (|x| ops::pad(&x.get(0)?, &[[1, 0]]), &[0.0, 1.0, 2.0]),
    ];
    in_both_modes(|_| {
        let x = Tensor::matrix(&[[1.0, 2.0], [3.0, 4.0]])?;
        for (model, expected) in rows {
            assert_near(&Function::new("row", model).call(&x)?, expected);
        }
        Ok(())
    });
}

#[test]
fn numbers_take_the_tensors_dtype_or_are_refused() {
    in_both_modes(|_| {
        assert_eq!((Tensor::scalar(1f32)? * 0.5)?.item::<f32>()?, 0.5);
        assert_eq!((Tensor::scalar(0i64)? + i64::MAX)?.item::<i64>()?, i64::MAX);
        assert_fails(Tensor::scalar(1)? * 0.5, InvalidArgument, "0.5");
        assert_fails(Tensor::scalar(1f32)? + scalar(1.0), InvalidArgument, "AddV2");
        Ok(())
    });
}

#[test]
fn bad_arguments_are_errors() {
    in_both_modes(|_| {
        let x = vector(&[1.0, 2.0]);
        assert_fails(x.slice(1, ..), InvalidArgument, "no axis 1");
        assert_fails(ops::split(&x, 0, -1), InvalidArgument, "Split");
        assert_fails(ops::unpack(&x, i64::MAX, 0), InvalidArgument, "Unpack");
        assert_fails(ops::einsum(&x, "i\0"), InvalidArgument, "NUL");
        assert_fails(Op::new("Nothing"), NotFound, "Nothing");
        assert_fails(Context::builder().threads(usize::MAX).build(), InvalidArgument, "outside");
        assert_fails(set_tracing_implementation("jit"), InvalidArgument, "graphdef");
        Ok(())
    });
}

#[test]
fn an_op_runs_by_name_with_attributes() {
    in_both_modes(|_| {
        let parts = Op::new("Unpack")?.attr("num", 3)?.run(vector(&[1.0, 2.0, 3.0]))?;
        assert_near(&Op::new("AddN")?.run(&parts)?[0], &[6.0]);
        Ok(())
    });
}

#[test]
fn trees_keep_their_structure_and_name_their_tensors() {
    in_both_modes(|_| {
        let map = BTreeMap::from([("k".to_owned(), vec![scalar(1.0), scalar(2.0)])]);
        let tree = (&map, [None, Some(scalar(3.0))]);
        let names = Vec::from_iter(tree.named_tensors().into_iter().map(|pair| pair.0));
        assert_eq!(names, ["0.k.0", "0.k.1", "1.1"]);
        let (map, [none, some]) = tree.zip_tensors(&tree, |a, b| a * b)?;
        assert!(none.is_none());
        assert_near(&ops::pack((&map["k"], some), 0)?, &[1.0, 4.0, 9.0]);
        assert_fails(map["k"].zip_tensors(&map["k"][..1], |a, b| a + b), InvalidArgument, "[1]");
        Ok(())
    });
}

#[test]
fn windows_slide_along_one_axis() {
    in_both_modes(|_| {
        let signal = Tensor::new(&[1.0, 2.0, 3.0, 4.0], &[1, 4, 1])?;
        let filter = Tensor::new(&[1.0, 10.0], &[2, 1, 1])?;
        let down = ops::conv_nd(&signal, &filter, &[2], "VALID", &[], &[])?;
        let up = ops::conv_transpose_nd(&down, &filter, &[2], "VALID", &[], &[], &[], 1)?;
        let peaks = ops::max_pool_nd(&up, &[2], &[2], "VALID", &[])?;
        assert_eq!(peaks.to_vec::<f64>()?, [210.0, 430.0]);
        Ok(())
    });
}
