//! Functions: closures that are traced and compiled.

use crate::callback::{self, Gradient, RawFunction, Reply};
use crate::ffi::{self, Owned, count};
use crate::tree::{Flat, Layout};
use crate::{Code, Error, Format, GraphDef, OwnedTree, Result, Tensor, Tree, current, ops};
use std::fmt;
use std::sync::Arc;

/// A closure from a tree of tensors to another, traced at its first call with each signature
/// (structure, dtypes and shapes, never values) and then run as a compiled graph.
///
/// What the closure captures is read when it is traced. A captured tensor is a hidden input, so a
/// tape that watches it differentiates through the call. Clones share their traces.
pub struct Function<I = Vec<Tensor>, O = Vec<Tensor>> {
    shared: Arc<Shared>,
    /// Set where the function is to run op by op.
    direct: Option<Arc<dyn Fn(I) -> Result<O> + Send + Sync>>,
}

struct Shared {
    name: String,
    /// Making one cannot fail, so the code and message of an error wait for its first use.
    function: std::result::Result<RawFunction, (Code, String)>,
}

impl<I: OwnedTree, O: OwnedTree> Function<I, O> {
    /// A function that runs as [`set_tracing_implementation`](crate::set_tracing_implementation)
    /// now says.
    pub fn new(name: &str, model: impl Fn(I) -> Result<O> + Send + Sync + 'static) -> Self {
        let model = Arc::new(model);
        let shared = model.clone();
        let function = Self::from_model(name, Gradient::Ordinary, move |key, tensors| {
            let inputs = Layout::from_key(key, tensors.len()).rebuild::<I>(tensors)?;
            let Flat { tensors, layout, .. } = Flat::of(&shared(inputs)?);
            Ok(Reply {
                outputs: tensors,
                layout: Some(layout),
                backward: None,
                for_tangents: false,
            })
        });
        let op_by_op = crate::tracing_implementation() == "eager";
        Self { direct: op_by_op.then_some(model), ..function }
    }

    /// A function that computes `forward`, and whose gradient is
    /// `backward(inputs, outputs, upstream gradients)`. That returns a gradient like each input,
    /// with zeros for one that has none. Higher derivatives are those of `backward`.
    pub fn with_gradient(
        name: &str,
        forward: impl Fn(I) -> Result<O> + Send + Sync + 'static,
        backward: impl Fn(I, O, O) -> Result<I> + Send + Sync + 'static,
    ) -> Self {
        let backward = Arc::new(backward);
        Self::custom(name, move |inputs| {
            let backward = backward.clone();
            Ok((forward(inputs)?, move |i, o, upstream| backward(i, o, upstream)))
        })
    }

    /// The same with a gradient that may use what the function has computed: `forward` returns its
    /// outputs, and a closure from their upstream gradients to a gradient like each input.
    pub fn with_residuals<B: Fn(O) -> Result<I> + Send + Sync + 'static>(
        name: &str,
        forward: impl Fn(I) -> Result<(O, B)> + Send + Sync + 'static,
    ) -> Self {
        Self::custom(name, move |inputs| {
            let (outputs, backward) = forward(inputs)?;
            Ok((outputs, move |_, _, upstream| backward(upstream)))
        })
    }

    /// A function that computes `forward`, and whose derivative in both modes is that of
    /// `rule(inputs, outputs, tangents of the inputs)`. That returns a tangent like each output, and
    /// is linear in those that it is given.
    pub fn with_jvp(
        name: &str,
        forward: impl Fn(I) -> Result<O> + Send + Sync + 'static,
        rule: impl Fn(I, O, I) -> Result<O> + Send + Sync + 'static,
    ) -> Self {
        let rule = Arc::new(rule);
        Self::from_model(name, Gradient::Custom, move |key, tensors| {
            let i = Layout::from_key(key, tensors.len());
            let Flat { tensors: outputs, layout: o, .. } =
                Flat::of(&forward(i.rebuild::<I>(tensors)?)?);
            let (layout, rule) = (Some(o.clone()), rule.clone());
            let push = move |mut tensors: Vec<Tensor>| {
                let tangents = i.rebuild::<I>(tensors.split_off(i.len + o.len))?;
                let results = o.rebuild::<O>(tensors.split_off(i.len))?;
                o.expect("the tangent", &rule(i.rebuild::<I>(tensors)?, results, tangents)?)
            };
            Ok(Reply { outputs, layout, backward: Some(Box::new(push)), for_tangents: true })
        })
    }

    /// Runs the function in the current context. `inputs` is an `I`, or borrows the parts of one.
    pub fn call(&self, inputs: impl Tree<Owned = I>) -> Result<O> {
        if let Some(model) = &self.direct {
            // As in a trace, a tape tells each input and output from the tensor that it came from.
            return model(inputs.map_tensors(ops::identity)?)?.map_tensors(ops::identity);
        }
        self.using(inputs, |function, inputs| function.call(&inputs)?.tree::<O>())
    }

    /// The same, but the results may reuse the memory of the tensors that are moved in, where no
    /// clone of one is left. Those that `inputs` borrows stay as they are.
    pub fn call_taking(&self, inputs: impl Tree<Owned = I>) -> Result<O> {
        if self.direct.is_some() {
            return self.call(inputs);
        }
        self.using(inputs, |function, inputs| function.call_taking(inputs)?.tree::<O>())
    }

    /// The function as a TensorFlow graph from `input_0`, ... to `output_0`, ..., in the order of
    /// [`Tree::tensors`]. Only the dtypes and shapes of `inputs` count; those of a
    /// [`Graph::parameter`](crate::Graph::parameter) may be unknown.
    pub fn export(&self, inputs: impl Tree<Owned = I>, format: Format) -> Result<GraphDef> {
        self.using(inputs, |function, inputs| {
            let (array, length) = (ffi::array(&inputs), count(inputs.len()));
            GraphDef::new(|notes| {
                make!(UG_ExportFunction(function.as_ptr(), array, length, format.flags(), notes))
            })
        })
    }

    /// The function as the text of a StableHLO module, whose `@main` takes and returns tensors in
    /// the order of [`Tree::tensors`]. Only the dtypes and shapes of `inputs` count. This needs no
    /// plug-in.
    pub fn export_stablehlo(&self, inputs: impl Tree<Owned = I>) -> Result<String> {
        self.using(inputs, |function, inputs| {
            let (array, length) = (ffi::array(&inputs), count(inputs.len()));
            make!(UG_ExportStableHlo(function.as_ptr(), array, length)).map(Owned::text)
        })
    }

    /// The function as the bytes of an ONNX file, with inputs and outputs as in
    /// [`export`](Self::export). Only the dtypes and shapes of `inputs` count; those of a
    /// [`Graph::parameter`](crate::Graph::parameter) may be unknown.
    pub fn export_onnx(&self, inputs: impl Tree<Owned = I>) -> Result<Vec<u8>> {
        self.using(inputs, |function, inputs| {
            let (array, length) = (ffi::array(&inputs), count(inputs.len()));
            make!(UG_ExportOnnx(function.as_ptr(), array, length)).map(|file| file.bytes().to_vec())
        })
    }

    /// The plan that a call with these inputs would run. The text is for people and may change.
    pub fn describe_plan(&self, inputs: impl Tree<Owned = I>) -> Result<String> {
        self.using(inputs, |function, inputs| {
            let (array, length) = (ffi::array(&inputs), count(inputs.len()));
            make!(UG_DescribePlan(current::context()?, function.as_ptr(), array, length))
                .map(Owned::text)
        })
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.shared.name
    }

    fn custom<B: Fn(I, O, O) -> Result<I> + Send + Sync + 'static>(
        name: &str,
        forward: impl Fn(I) -> Result<(O, B)> + Send + Sync + 'static,
    ) -> Self {
        Self::from_model(name, Gradient::Custom, move |key, tensors| {
            let i = Layout::from_key(key, tensors.len());
            let (outputs, rule) = forward(i.rebuild::<I>(tensors)?)?;
            let Flat { tensors: outputs, layout: o, .. } = Flat::of(&outputs);
            let layout = Some(o.clone());
            let backward = move |mut tensors: Vec<Tensor>| {
                let upstream = o.rebuild::<O>(tensors.split_off(i.len + o.len))?;
                let results = o.rebuild::<O>(tensors.split_off(i.len))?;
                i.expect("the gradient", &rule(i.rebuild::<I>(tensors)?, results, upstream)?)
            };
            Ok(Reply { outputs, layout, backward: Some(Box::new(backward)), for_tangents: false })
        })
    }

    fn from_model(
        name: &str,
        gradient: Gradient,
        model: impl Fn(&[u8], Vec<Tensor>) -> Result<Reply> + Send + Sync + 'static,
    ) -> Self {
        let function = callback::function(name, &crate::tracing_implementation(), gradient, model)
            .map_err(|error| (error.code(), error.message().to_owned()));
        Self { shared: Arc::new(Shared { name: name.into(), function }), direct: None }
    }

    /// Applies `action` to the C function for the structure of these inputs, and to their tensors.
    fn using<R>(
        &self,
        inputs: impl Tree,
        action: impl FnOnce(&RawFunction, Vec<Tensor>) -> Result<R>,
    ) -> Result<R> {
        let function = self.shared.function.as_ref();
        let function = function.map_err(|(code, message)| Error::new(*code, message.clone()))?;
        let Flat { tensors, layout, .. } = Flat::of(&inputs);
        drop(inputs); // `tensors` may then have the only references.
        let key = layout.to_key();
        if key.is_empty() {
            return action(function, tensors);
        }
        action(&make!(UG_WithKey(function.as_ptr(), key.as_ptr().cast(), key.len()))?, tensors)
    }
}

impl Function {
    pub(crate) fn from_raw(function: RawFunction) -> Self {
        let name = get!(string UG_FunctionName(function.as_ptr()));
        Self { shared: Arc::new(Shared { name, function: Ok(function) }), direct: None }
    }
}

impl<I, O> Clone for Function<I, O> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), direct: self.direct.clone() }
    }
}

impl<I, O> fmt::Debug for Function<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Function").field(&self.shared.name).finish()
    }
}
