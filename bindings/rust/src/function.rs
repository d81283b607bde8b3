//! Functions: closures that are traced and compiled.

use crate::callback::{self, RawFunction, Unexpected, learn, returned};
use crate::ffi::{self, Owned, count};
use crate::tree::{Flat, Layout};
use crate::{Error, Format, GraphDef, OwnedTree, Result, Tensor, Tree, current, ops};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

/// As many as a C function keeps traces.
const MOST_INSTANCES: usize = 64;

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

/// Makes the C function for a layout of the inputs and one of the outputs.
type Maker = dyn Fn(&Layout, &Layout) -> Result<Arc<RawFunction>> + Send + Sync;

struct Shared {
    name: String,
    make: Box<Maker>,
    instances: Mutex<Vec<Arc<Instance>>>,
}

struct Instance {
    key: (Layout, Vec<i64>),
    outputs: Layout,
    function: Arc<RawFunction>,
}

impl<I: OwnedTree, O: OwnedTree> Function<I, O> {
    /// A function that runs as [`set_tracing_implementation`](crate::set_tracing_implementation)
    /// now says. If `O` holds a `Vec`, an `Option` or a map, one more trace finds its structure.
    pub fn new(name: &str, model: impl Fn(I) -> Result<O> + Send + Sync + 'static) -> Self {
        let model = Arc::new(model);
        let forward = Self::maker(name, model.clone());
        let function = Self::from_maker(name, move |i, o| forward(i, o).map(Arc::new));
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
        let (forward, backward) = (Self::maker(name, Arc::new(forward)), Arc::new(backward));
        let (backward_name, mode) = (format!("{name}_gradient"), crate::tracing_implementation());
        Self::from_maker(name, move |inputs, outputs| {
            let (backward, i, o) = (backward.clone(), inputs.clone(), outputs.clone());
            let model = move |mut tensors: Vec<Tensor>| {
                let upstream = o.rebuild::<O>(tensors.split_off(i.len + o.len))?;
                let results = o.rebuild::<O>(tensors.split_off(i.len))?;
                i.expect("the gradient", &backward(i.rebuild::<I>(tensors)?, results, upstream)?)
            };
            let backward = callback::function(&backward_name, &mode, inputs.len, model)?;
            let forward = forward(inputs, outputs)?;
            make!(UG_WithCustomGradient(forward.as_ptr(), backward.as_ptr())).map(Arc::new)
        })
    }

    /// Runs the function in the current context. `inputs` is an `I`, or borrows the parts of one.
    pub fn call(&self, inputs: impl Tree<Owned = I>) -> Result<O> {
        if let Some(model) = &self.direct {
            // As in a trace, a tape tells each input and output from the tensor that it came from.
            return model(inputs.map_tensors(ops::identity)?)?.map_tensors(ops::identity);
        }
        self.instance(&inputs, |function, inputs, outputs| {
            outputs.rebuild::<O>(function.call(inputs)?)
        })
    }

    /// The function as a TensorFlow graph from `input_0`, ... to `output_0`, ..., in the order of
    /// [`Tree::tensors`]. Only the dtypes and shapes of `inputs` count; those of a
    /// [`Graph::parameter`](crate::Graph::parameter) may be unknown.
    pub fn export(&self, inputs: impl Tree<Owned = I>, format: Format) -> Result<GraphDef> {
        self.instance(&inputs, |function, inputs, _| {
            let (array, length) = (ffi::array(inputs), count(inputs.len()));
            GraphDef::new(|notes| {
                make!(UG_ExportFunction(function.as_ptr(), array, length, format.flags(), notes))
            })
        })
    }

    /// The plan that a call with these inputs would run. The text is for people and may change.
    pub fn describe_plan(&self, inputs: impl Tree<Owned = I>) -> Result<String> {
        self.instance(&inputs, |function, inputs, _| {
            let (array, length) = (ffi::array(inputs), count(inputs.len()));
            make!(UG_DescribePlan(current::context()?, function.as_ptr(), array, length))
                .map(Owned::text)
        })
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.shared.name
    }

    fn maker<M>(
        name: &str,
        model: Arc<M>,
    ) -> impl Fn(&Layout, &Layout) -> Result<RawFunction> + use<M, I, O>
    where
        M: Fn(I) -> Result<O> + Send + Sync + 'static,
    {
        let (name, mode) = (name.to_owned(), crate::tracing_implementation());
        move |inputs, outputs| {
            let (model, i, o) = (model.clone(), inputs.clone(), outputs.clone());
            let run = move |tensors| returned(&model(i.rebuild::<I>(tensors)?)?, &o);
            callback::function(&name, &mode, outputs.len, run)
        }
    }

    fn from_maker(
        name: &str,
        make: impl Fn(&Layout, &Layout) -> Result<Arc<RawFunction>> + Send + Sync + 'static,
    ) -> Self {
        let shared =
            Shared { name: name.into(), make: Box::new(make), instances: Mutex::default() };
        Self { shared: Arc::new(shared), direct: None }
    }

    /// Applies `action` to the C function for these inputs, their tensors, and its outputs' layout.
    fn instance<R>(
        &self,
        inputs: &impl Tree,
        action: impl Fn(&RawFunction, &[Tensor], &Layout) -> Result<R>,
    ) -> Result<R> {
        let Flat { tensors, layout, .. } = Flat::of(inputs);
        // The structure of the outputs may follow from dtypes and shapes, unless their type fixes it.
        let key = (layout, if O::LEN.is_some() { Vec::new() } else { signature(&tensors) });
        let known = self.shared.find(&key);
        let guess = known.as_ref().map_or_else(Layout::guess::<O>, |known| known.outputs.clone());
        learn(guess, |outputs| {
            if let Some(known) = known.as_ref().filter(|known| known.outputs == *outputs) {
                return action(&known.function, &tensors, outputs);
            }
            let function = (self.shared.make)(&key.0, outputs)?;
            let result = action(&function, &tensors, outputs)?;
            self.shared.keep(Instance { key: key.clone(), outputs: outputs.clone(), function });
            Ok(result)
        })
    }
}

impl Function {
    pub(crate) fn from_raw(function: RawFunction) -> Self {
        let function = Arc::new(function);
        Self::from_maker(&get!(string UG_FunctionName(function.as_ptr())), move |_, outputs| {
            let layout = Layout::list(function.num_outputs());
            if layout == *outputs {
                Ok(function.clone())
            } else {
                Err(Error::custom(Unexpected(layout)))
            }
        })
    }
}

fn signature(tensors: &[Tensor]) -> Vec<i64> {
    let mut numbers = Vec::new();
    for tensor in tensors.iter().map(Tensor::as_raw) {
        let rank = get!(UG_TensorRank(tensor));
        numbers.extend([get!(UG_TensorType(tensor)), rank].map(i64::from));
        numbers.extend((0..rank).map(|axis| get!(UG_TensorDim(tensor, axis))));
    }
    numbers
}

impl Shared {
    fn find(&self, key: &(Layout, Vec<i64>)) -> Option<Arc<Instance>> {
        let mut instances = self.instances.lock().unwrap_or_else(PoisonError::into_inner);
        let position = instances.iter().position(|instance| instance.key == *key)?;
        instances[..=position].rotate_right(1);
        instances.first().cloned()
    }

    fn keep(&self, instance: Instance) {
        let mut instances = self.instances.lock().unwrap_or_else(PoisonError::into_inner);
        instances.insert(0, Arc::new(instance));
        let oldest = (instances.len() > MOST_INSTANCES).then(|| instances.pop());
        // Dropping it may run a user's destructor, which must not find the lock held.
        drop(instances);
        drop(oldest);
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
