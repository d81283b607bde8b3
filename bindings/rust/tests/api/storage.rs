//! Graphs, sessions, files and plug-ins.

use crate::{assert_fails, assert_near, in_both_modes, scalar, scratch, vector};
use unigrad::*;

#[test]
fn sixteen_bit_floats_load_widened_or_as_stored() {
    in_both_modes(|_| {
        let (x, path) = ((Tensor::scalar(Float16(0x3c00))? * 3)?, scratch("half.npy"));
        x.save_npy(&path)?;
        assert_eq!(Tensor::load_npy(&path)?.item::<f32>()?, 3.0);
        assert_eq!(Tensor::load_npy_with(&path, Loading::AsStored)?.item::<Float16>()?.0, 0x4200);
        assert_eq!(ops::cast(&x, DType::Bfloat16)?.item::<Bfloat16>()?, Bfloat16(0x4040));
        Ok(())
    });
}

#[test]
fn complex_elements_are_pairs_of_floats() {
    in_both_modes(|_| {
        let z = Tensor::scalar(unigrad::Complex { re: 1.0_f32, im: 2.0 })?;
        assert!(z.dtype().is_complex());
        let square = z.square()?.item::<unigrad::Complex<f32>>()?;
        assert_eq!((square.re, square.im), (-3.0, 4.0));
        let spectrum = ops::rfft2d(&ops::fill(&[2, 3], &ops::imag(&z)?)?, &[2, 3])?;
        assert_eq!(ops::real(&spectrum)?.as_slice::<f32>()?, [12.0, 0.0, 0.0, 0.0]);
        Ok(())
    });
}

#[test]
fn a_named_graph_survives_a_file_and_runs_in_a_session() {
    in_both_modes(|_| {
        let graph = Graph::new("g")?;
        let x = graph.parameter("x", DType::Float64, &[-1])?;
        let y = graph.record(|| with_name_scope("net", || graph.name_tensor(&x.square()?, "y")))?;
        assert_eq!(graph.tensor_name(&y)?, "net/y:0");
        graph.name_tensor(&graph.add_gradients(&y, &x)?, "slope")?;
        graph.export(Format::Text)?.save(scratch("g.pbtxt"))?;

        let imported = Graph::import_file(scratch("g.pbtxt"))?;
        assert!(imported.unsupported()?.is_empty());
        assert!(imported.weights()?.is_empty());
        assert_eq!(imported.find_node("net/Square")?.inputs()[0].shape(), [-1]);
        let (session, input) = (Session::new(&imported)?, vector(&[1.0, 3.0]));
        let results = session.run(&[("x", &input)], &["net/y", "^slope", "slope:0"])?;
        assert_near(&ops::concat_v2(results, 0)?, &[1.0, 9.0, 2.0, 6.0]);
        assert_fails(session.run(&[], &["slop"]), Code::NotFound, "slope");

        let part = imported.extract(imported.find_tensor("x")?, imported.find_tensor("slope")?)?;
        assert_near(&part.call(vec![&input])?[0], &[2.0, 6.0]);
        assert_near(&graph.finalize(&y)?.call(vec![&input])?[0], &[1.0, 9.0]);
        assert_fails(Graph::import("node {"), Code::InvalidArgument, "");
        Ok(())
    });
}

#[test]
fn a_function_exports_with_notes() {
    in_both_modes(|_| {
        let f = Function::with_gradient("f", |x: Tensor| Ok(vec![(x * 2)?]), |x, _, _| Ok(x));
        let exported = f.export(scalar(0.0), Format::Binary)?;
        assert_eq!(exported.notes().count(), 1);
        let session = Session::new(&Graph::import(exported)?)?;
        assert_near(&session.run(&[("input_0", &scalar(4.0))], &["output_0"])?[0], &[8.0]);
        assert!(f.describe_plan(scalar(0.0))?.contains("Mul"));
        Ok(())
    });
}

#[test]
fn weights_are_saved_by_their_paths() {
    tree! {
        struct Net { layers: Vec<Tensor>, bias: Tensor }
    }
    in_both_modes(|_| {
        let net = Net { layers: vec![vector(&[1.0, 2.0])], bias: scalar(3.0) };
        save_tensors(scratch("net.safetensors"), &net, &[("epoch", "7")])?;
        let file = TensorFile::open(scratch("net.safetensors"))?;
        assert_eq!(Vec::from_iter(file.load_all()?.into_keys()), ["bias", "layers.0"]);
        assert_eq!(file.metadata()["epoch"], "7");
        assert_near(&file.load_like(&net)?.layers[0], &[1.0, 2.0]);
        let other = Net { bias: vector(&[0.0]), ..net };
        assert_fails(
            file.load_like(&other),
            Code::InvalidArgument,
            "'bias' is float64[], not float64[1]",
        );

        other.layers[0].save_npy(scratch("w.npy"))?;
        assert_near(&Tensor::load_npy(scratch("w.npy"))?, &[1.0, 2.0]);
        assert_fails(Tensor::load_npy(scratch("absent.npy")), Code::NotFound, "absent.npy");
        Ok(())
    });
}

#[test]
fn keys_that_spell_one_path_are_saved_apart() {
    in_both_modes(|_| {
        let entry = |outer: &str, inner: &str, x| {
            (outer.to_string(), std::collections::BTreeMap::from([(inner.to_string(), scalar(x))]))
        };
        let both =
            std::collections::BTreeMap::from([entry("a.b", "c", 1.0), entry("a", "b.c", 2.0)]);
        save_tensors(scratch("keys.safetensors"), &both, &[])?;
        let loaded = TensorFile::open(scratch("keys.safetensors"))?.load_like(&both)?;
        assert_near(&loaded["a.b"]["c"], &[1.0]);
        assert_near(&loaded["a"]["b.c"], &[2.0]);
        Ok(())
    });
}

#[test]
fn a_full_disk_has_its_errno() {
    let expected = std::fs::write("/dev/full", "x").unwrap_err().raw_os_error();
    assert_eq!(scalar(1.0).save_npy("/dev/full").unwrap_err().raw_os_error(), expected);
}

#[test]
fn a_plugin_adds_an_op() {
    in_both_modes(|_| {
        // SAFETY: there is no such file.
        assert_fails(unsafe { load_plugin(scratch("absent.so")) }, Code::NotFound, "absent.so");
        // Only CMake builds the example plug-in, so only ctest can name it.
        let Some(path) = std::env::var_os("UNIGRAD_EXAMPLE_PLUGIN") else { return Ok(()) };
        // SAFETY: it is the project's own.
        unsafe { load_plugin(path) }?;
        let sinc = Function::new("sinc", |x: Tensor| Op::new("Sinc")?.run(x));
        assert_near(&sinc.call(scalar(0.0))?[0], &[1.0]);
        Ok(())
    });
}
