//! Models from files.

use crate::{assert_fails, assert_near, in_both_modes, scratch, vector};
use unigrad::*;

/// y = x * w, with the elements in the order of `order`.
const PRODUCT: &str = r#"
  node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_DOUBLE } }
         attr { key: "shape" value { shape { dim { size: -1 } } } } }
  node { name: "w" op: "Const" attr { key: "value" value { tensor {
         dtype: DT_DOUBLE tensor_shape { dim { size: 2 } } double_val: [2, 3] } } } }
  node { name: "order" op: "Const" attr { key: "value" value { tensor {
         dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: [1, 0] } } } }
  node { name: "product" op: "Mul" input: ["x", "w"] }
  node { name: "y" op: "Gather" input: ["product", "order"] }"#;

#[test]
fn a_model_is_listed_run_differentiated_and_saved() {
    in_both_modes(|_| {
        let path = scratch("product.pbtxt");
        std::fs::write(&path, PRODUCT).unwrap();
        let model = LoadedModel::open(&path)?;
        assert_eq!(model.format(), "GraphDef");
        assert_eq!(model.weight_names(), ["w", "order"]);
        assert_eq!(model.trainable_names(), ["w"]);
        assert_eq!(model.signatures()[0].name(), "serving_default");
        assert_fails(model.signature("train"), Code::NotFound, "serving_default");

        let (serve, x) = (model.default_signature()?, vector(&[1.0, 10.0]));
        let input = serve.inputs().remove(0);
        assert_eq!((input.name.as_str(), input.tensor.as_str()), ("x", "x:0"));
        assert_eq!((input.dtype, input.shape), (Some(DType::Float64), Some(vec![-1])));
        assert_near(&serve.call(&[("x", &x)])?["y"], &[30.0, 2.0]);
        assert_near(&serve.run(&[("x", &x)], &["product"])?[0], &[2.0, 30.0]);
        assert_fails(serve.call(&[]), Code::InvalidArgument, "input 'x'");
        assert_eq!(serve.to_graph(&[])?.find_node("w")?.op_type(), "Const");

        let pure = serve.extract(&["x", "w"], &["y"])?;
        let slope = grad(|w| pure.call(vec![&x, &w])?[0].sum_all(), model.weight("w")?)?;
        model.set_weight("w", &slope)?;
        assert_fails(model.set_weight("w", &vector(&[1.0])), Code::InvalidArgument, "'w' is");
        model.save(&path)?;
        assert_near(&LoadedModel::open(&path)?.weight("w")?, &[1.0, 10.0]);
        Ok(())
    });
}
