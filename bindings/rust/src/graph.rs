//! Graphs with named nodes, and sessions that run parts of them.

use crate::current::{self, Owner, Recorder};
use crate::ffi::{self, Owned, Strings, c_path, c_string, count};
use crate::tape::or_zeros;
use crate::tree::Flat;
use crate::{
    Attrs, DType, Format, Function, GraphDef, Loading, Result, Tensor, Tree, callback, sys,
};
use std::path::Path;
use std::ptr;

/// A graph that is built by hand or imported. Every node has a unique name; an output is named
/// `node:1`, and `node` is short for `node:0`.
#[derive(Debug)]
pub struct Graph(Recorder);

impl Graph {
    /// An empty graph.
    pub fn new(name: &str) -> Result<Self> {
        make!(UG_NewTracingContext(c_string(name)?.as_ptr(), ptr::null())).map(Self::wrap)
    }

    /// Reads a frozen TensorFlow GraphDef, binary or text. Its placeholders are the parameters.
    pub fn import(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Self::import_with(bytes, Loading::Widened)
    }

    /// The same, with the choice of keeping the dtypes of its constants.
    pub fn import_with(bytes: impl AsRef<[u8]>, loading: Loading) -> Result<Self> {
        let bytes = bytes.as_ref();
        make!(UG_ImportGraphWithFlags(bytes.as_ptr().cast(), bytes.len(), loading.flags()))
            .map(Self::wrap)
    }

    /// The same for the contents of a file.
    pub fn import_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::import_file_with(path, Loading::Widened)
    }

    /// The same, with the choice of keeping the dtypes of its constants.
    pub fn import_file_with(path: impl AsRef<Path>, loading: Loading) -> Result<Self> {
        make!(UG_ImportGraphFileWithFlags(c_path(path)?.as_ptr(), loading.flags())).map(Self::wrap)
    }

    pub(crate) fn wrap(handle: Owned<sys::UG_Context>) -> Self {
        Self(Recorder::new(handle, Owner::SHARED))
    }

    /// Adds the next input, a placeholder. A size of -1 is unknown.
    pub fn parameter(&self, name: &str, dtype: DType, shape: &[i64]) -> Result<Tensor> {
        let (name, rank) = (c_string(name)?, count(shape.len()));
        make!(UG_AddParameter(self.0.context()?, name.as_ptr(), dtype as i32, shape.as_ptr(), rank))
            .map(Tensor)
    }

    /// Adds the next input, of which not even the rank is known.
    pub fn parameter_of_any_rank(&self, name: &str, dtype: DType) -> Result<Tensor> {
        let name = c_string(name)?;
        make!(UG_AddParameter(self.0.context()?, name.as_ptr(), dtype as i32, ptr::null(), -1))
            .map(Tensor)
    }

    /// Makes the graph the current context while `body` runs, so that its ops become nodes.
    pub fn record<R>(&self, body: impl FnOnce() -> Result<R>) -> Result<R> {
        self.0.enter(body)
    }

    /// Adds an Identity of `tensor` that is called `name`, and returns its output.
    pub fn name_tensor(&self, tensor: &Tensor, name: &str) -> Result<Tensor> {
        make!(UG_NameTensor(self.0.context()?, tensor.as_raw(), c_string(name)?.as_ptr()))
            .map(Tensor)
    }

    /// The tensor of that full name.
    pub fn find_tensor(&self, name: &str) -> Result<Tensor> {
        make!(UG_FindTensor(self.0.context()?, c_string(name)?.as_ptr())).map(Tensor)
    }

    /// The name of a tensor of the graph, such as `layer/MatMul:0`.
    pub fn tensor_name(&self, tensor: &Tensor) -> Result<String> {
        make!(UG_TensorName(self.0.context()?, tensor.as_raw())).map(Owned::text)
    }

    /// Adds nodes for the gradient of the sum of all elements of `ys` by any tensors of the graph.
    /// An unconnected one gets zeros.
    pub fn add_gradients<X: Tree>(&self, ys: impl Tree, xs: X) -> Result<X::Owned> {
        let (ys, Flat { tensors: xs, layout, .. }) = (ys.tensors(), Flat::of(&xs));
        let gradients = ffi::optional_outputs(xs.len(), |gradients| {
            let (graph, seeds) = (self.0.context()?, ptr::null());
            call!(UG_AddGradients(
                graph,
                ffi::array(&ys),
                seeds,
                count(ys.len()),
                ffi::array(&xs),
                count(xs.len()),
                gradients
            ))
        })?;
        layout.rebuild::<X>(self.record(|| or_zeros(gradients, &xs))?)
    }

    /// A function that computes `fetches` from `feeds`, which may be any tensors of the graph.
    pub fn extract(&self, feeds: impl Tree, fetches: impl Tree) -> Result<Function> {
        let (feeds, fetches) = (feeds.tensors(), fetches.tensors());
        let graph = self.0.context()?;
        make!(UG_ExtractFunction(
            graph,
            ffi::array(&feeds),
            count(feeds.len()),
            ffi::array(&fetches),
            count(fetches.len())
        ))
        .map(Function::from_raw)
    }

    /// Ends the trace, and returns a function from the parameters to `outputs`.
    pub fn finalize(self, outputs: impl Tree) -> Result<Function> {
        let outputs = outputs.tensors();
        make!(UG_FinalizeFunction(self.0.context()?, ffi::array(&outputs), count(outputs.len())))
            .map(Function::from_raw)
    }

    /// Every node, under its name, as stock TensorFlow ops.
    pub fn export(&self, format: Format) -> Result<GraphDef> {
        GraphDef::new(|notes| make!(UG_ExportGraph(self.0.context()?, format.flags(), notes)))
    }

    /// A line for each node of an imported graph that cannot run: its op, name and reason, with
    /// tabs between them.
    pub fn unsupported(&self) -> Result<Vec<String>> {
        Ok(make!(UG_ListUnsupported(self.0.context()?))?.text().lines().map(String::from).collect())
    }

    /// The names of the constants of a frozen graph that can be trained.
    pub fn weights(&self) -> Result<Vec<String>> {
        Ok(make!(UG_ListWeights(self.0.context()?))?.text().lines().map(String::from).collect())
    }

    /// One node a line. The text is for people and may change.
    pub fn describe(&self) -> Result<String> {
        make!(UG_DescribeGraph(self.0.context()?)).map(Owned::text)
    }

    /// The nodes as they are now, in an order in which they can run.
    pub fn nodes(&self) -> Result<Vec<Node>> {
        let graph = self.0.context()?;
        (0..call!(UG_NumNodes(graph))?).map(|i| make!(UG_GetNode(graph, i)).map(Node)).collect()
    }

    /// The node of that name.
    pub fn find_node(&self, name: &str) -> Result<Node> {
        make!(UG_FindNode(self.0.context()?, c_string(name)?.as_ptr())).map(Node)
    }
}

/// A node of a [`Graph`], as it was when it was asked for.
#[derive(Debug)]
pub struct Node(Owned<sys::UG_Node>);

impl Node {
    /// Its name.
    pub fn name(&self) -> String {
        get!(string UG_NodeName(self.0.as_ptr()))
    }

    /// Its op, such as `MatMul`.
    pub fn op_type(&self) -> String {
        get!(string UG_NodeOpType(self.0.as_ptr()))
    }

    /// Its device, if it has been placed.
    pub fn device(&self) -> Option<String> {
        Some(get!(string UG_NodeDevice(self.0.as_ptr()))).filter(|device| !device.is_empty())
    }

    /// Its attributes.
    pub fn attrs(&self) -> Attrs<'_> {
        let op = get!(UG_NodeOp(self.0.as_ptr()));
        // SAFETY: the node owns the op.
        unsafe { Attrs::new(op) }
    }

    /// Its inputs, with lists flattened.
    pub fn inputs(&self) -> Vec<Tensor> {
        let node = self.0.as_ptr();
        self.retain((0..get!(UG_NodeNumInputs(node))).map(|i| get!(UG_NodeInput(node, i))))
    }

    /// Its outputs.
    pub fn outputs(&self) -> Vec<Tensor> {
        let node = self.0.as_ptr();
        self.retain((0..get!(UG_NodeNumOutputs(node))).map(|i| get!(UG_NodeOutput(node, i))))
    }

    /// The tensor in an attribute, such as a Const's `value`.
    pub fn attr_tensor(&self, name: &str) -> Result<Tensor> {
        let tensor = call!(UG_NodeAttrTensor(self.0.as_ptr(), c_string(name)?.as_ptr()))?;
        Ok(self.retain([tensor].into_iter()).remove(0))
    }

    /// The nodes of the graph in an attribute, such as a loop's `body`.
    pub fn subgraph(&self, name: &str) -> Result<Vec<Node>> {
        let (node, name) = (self.0.as_ptr(), c_string(name)?);
        let indices = 0..call!(UG_NumSubgraphNodes(node, name.as_ptr()))?;
        indices.map(|i| make!(UG_GetSubgraphNode(node, name.as_ptr(), i)).map(Node)).collect()
    }

    fn retain(&self, tensors: impl Iterator<Item = *mut sys::UG_Tensor>) -> Vec<Tensor> {
        let tensors: Vec<_> = tensors.filter(|tensor| !tensor.is_null()).collect();
        // SAFETY: the node owns the tensors.
        unsafe { callback::tensors(tensors.as_ptr(), count(tensors.len())) }.to_vec()
    }
}

/// Runs parts of a graph, with feeds and fetches by name.
#[derive(Debug)]
pub struct Session(Owned<sys::UG_Session>);

impl Session {
    /// A session for the graph as it is now, which it may outlive.
    pub fn new(graph: &Graph) -> Result<Self> {
        make!(UG_NewSession(graph.0.context()?)).map(Self)
    }

    /// Computes the tensors named in `fetches`, with `feeds` in place of those that they name. Only
    /// the nodes that the fetches need run, as a call in the current context. A fetch of `^node`
    /// runs the node for its effect, and adds nothing to the result.
    pub fn run(&self, feeds: &[(&str, &Tensor)], fetches: &[&str]) -> Result<Vec<Tensor>> {
        let values: Vec<_> = feeds.iter().map(|feed| feed.1.as_raw()).collect();
        let outputs = ffi::optional_outputs(fetches.len(), |outputs| {
            call!(UG_RunSession(
                current::context()?,
                self.0.as_ptr(),
                Strings::new(feeds.iter().map(|feed| feed.0))?.as_ptr(),
                values.as_ptr(),
                count(values.len()),
                Strings::new(fetches)?.as_ptr(),
                outputs,
                count(fetches.len()),
            ))
        })?;
        Ok(outputs.into_iter().flatten().collect())
    }
}
