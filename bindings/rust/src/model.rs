//! Models from files: frozen GraphDefs, SavedModels and ONNX.

use crate::ffi::{self, Owned, Strings, c_path, c_string, count};
use crate::{DType, Function, Graph, Result, Tensor, current, sys};
use std::collections::BTreeMap;
use std::path::Path;
use std::ptr;

/// Weights, and signatures that compute with them. Threads may share it.
#[derive(Debug)]
pub struct LoadedModel(Owned<sys::UG_LoadedModel>);

impl LoadedModel {
    /// Reads a file, or a SavedModel's folder, and tells its format from its content. Of a
    /// SavedModel's graphs it takes the only one, or else the one tagged `serve`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with_tags(path, &[])
    }

    /// The same for the graph that has these tags.
    pub fn open_with_tags(path: impl AsRef<Path>, tags: &[&str]) -> Result<Self> {
        let (path, names) = (c_path(path)?, Strings::new(tags)?);
        make!(UG_LoadModel(path.as_ptr(), names.as_ptr(), count(tags.len()))).map(Self)
    }

    /// `GraphDef`, `SavedModel` or `ONNX`.
    pub fn format(&self) -> String {
        get!(string UG_ModelFormat(self.0.as_ptr()))
    }

    /// All its signatures.
    pub fn signatures(&self) -> Vec<Signature<'_>> {
        (0..get!(UG_ModelNumSignatures(self.0.as_ptr()))).map(|i| self.at(i)).collect()
    }

    /// The signature of that name.
    pub fn signature(&self, name: &str) -> Result<Signature<'_>> {
        call!(UG_FindSignature(self.0.as_ptr(), c_string(name)?.as_ptr())).map(|i| self.at(i))
    }

    /// `serving_default`, or else the only one.
    pub fn default_signature(&self) -> Result<Signature<'_>> {
        call!(UG_FindSignature(self.0.as_ptr(), ptr::null())).map(|i| self.at(i))
    }

    fn at(&self, index: i32) -> Signature<'_> {
        Signature { model: self, index }
    }

    /// The names of all weights.
    pub fn weight_names(&self) -> Vec<String> {
        self.names(|_| true)
    }

    /// The same without the statistics of normalisations, masks and shapes.
    pub fn trainable_names(&self) -> Vec<String> {
        self.names(|&i| get!(UG_ModelWeightIsTrainable(self.0.as_ptr(), i)) != 0)
    }

    fn names(&self, chosen: impl Fn(&i32) -> bool) -> Vec<String> {
        let indices = (0..get!(UG_ModelNumWeights(self.0.as_ptr()))).filter(chosen);
        indices.map(|i| get!(string UG_ModelWeightName(self.0.as_ptr(), i))).collect()
    }

    /// The value that a weight has now, in its stored dtype.
    pub fn weight(&self, name: &str) -> Result<Tensor> {
        let (context, name) = (current::context()?, c_string(name)?);
        make!(UG_GetModelWeight(context, self.0.as_ptr(), name.as_ptr())).map(Tensor)
    }

    /// Gives a weight a new value, of its dtype and shape.
    pub fn set_weight(&self, name: &str, value: &Tensor) -> Result<()> {
        let name = c_string(name)?;
        call!(UG_SetModelWeight(self.0.as_ptr(), name.as_ptr(), value.as_raw())).map(drop)
    }

    /// Writes the model in the format that it came in, with the weights as they are now.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        call!(UG_SaveModel(self.0.as_ptr(), c_path(path)?.as_ptr())).map(drop)
    }
}

/// An input or output of a [`Signature`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Endpoint {
    /// Its name in the signature.
    pub name: String,
    /// Its name in the graph.
    pub tensor: String,
    /// `None` for one that unigrad lacks, such as strings.
    pub dtype: Option<DType>,
    /// An open size is -1. `None` if the rank is open.
    pub shape: Option<Vec<i64>>,
}

impl Endpoint {
    /// `spec` is NULL, or belongs to a model that is borrowed.
    fn new(name: String, tensor: String, spec: *const sys::UG_Tensor) -> Self {
        let spec = Some(spec).filter(|spec| !spec.is_null());
        let shape = spec.and_then(|spec| {
            let rank = get!(UG_TensorRank(spec));
            (rank >= 0).then(|| (0..rank).map(|axis| get!(UG_TensorDim(spec, axis))).collect())
        });
        let dtype = spec.and_then(|spec| DType::from_raw(get!(UG_TensorType(spec))));
        Self { name, tensor, dtype, shape }
    }
}

/// One computation of a [`LoadedModel`]. It takes the names of its own inputs and outputs, or else
/// those of any weights and tensors of the model.
#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    model: &'a LoadedModel,
    index: i32,
}

impl Signature<'_> {
    fn raw(&self) -> (*mut sys::UG_LoadedModel, i32) {
        (self.model.0.as_ptr(), self.index)
    }

    /// Its name.
    pub fn name(&self) -> String {
        let (model, index) = self.raw();
        get!(string UG_ModelSignatureName(model, index))
    }

    /// Its inputs.
    pub fn inputs(&self) -> Vec<Endpoint> {
        let (model, index) = self.raw();
        let input = |i| {
            Endpoint::new(
                get!(string UG_ModelInputName(model, index, i)),
                get!(string UG_ModelInputTensorName(model, index, i)),
                get!(UG_ModelInputSpec(model, index, i)),
            )
        };
        (0..get!(UG_ModelNumInputs(model, index))).map(input).collect()
    }

    /// Its outputs.
    pub fn outputs(&self) -> Vec<Endpoint> {
        let (model, index) = self.raw();
        let output = |i| {
            Endpoint::new(
                get!(string UG_ModelOutputName(model, index, i)),
                get!(string UG_ModelOutputTensorName(model, index, i)),
                get!(UG_ModelOutputSpec(model, index, i)),
            )
        };
        (0..get!(UG_ModelNumOutputs(model, index))).map(output).collect()
    }

    /// As [`Session::run`](crate::Session::run), and the model keeps what the run writes to its
    /// variables. A run that writes cannot be traced.
    pub fn run(&self, feeds: &[(&str, &Tensor)], fetches: &[&str]) -> Result<Vec<Tensor>> {
        Ok(self.fetch(feeds, fetches)?.into_iter().flatten().collect())
    }

    /// The same for all outputs.
    pub fn call(&self, feeds: &[(&str, &Tensor)]) -> Result<BTreeMap<String, Tensor>> {
        let names: Vec<_> = self.outputs().into_iter().map(|output| output.name).collect();
        let values = self.fetch(feeds, &names)?;
        Ok(names.into_iter().zip(values).filter_map(|(name, x)| Some((name, x?))).collect())
    }

    fn fetch(
        &self,
        feeds: &[(&str, &Tensor)],
        fetches: &[impl AsRef<str>],
    ) -> Result<Vec<Option<Tensor>>> {
        let (model, index) = self.raw();
        let values: Vec<_> = feeds.iter().map(|feed| feed.1.as_raw()).collect();
        ffi::optional_outputs(fetches.len(), |outputs| {
            call!(UG_RunModel(
                current::context()?,
                model,
                index,
                Strings::new(feeds.iter().map(|feed| feed.0))?.as_ptr(),
                values.as_ptr(),
                count(values.len()),
                Strings::new(fetches)?.as_ptr(),
                outputs,
                count(fetches.len()),
            ))
        })
    }

    /// A pure function from `feeds` to `fetches`, which may outlive the model. The weights that are
    /// not fed are constants, with the values that they have now. A fetch of `NAME:after` gives
    /// what the signature would leave in the weight `NAME`.
    pub fn extract(&self, feeds: &[&str], fetches: &[&str]) -> Result<Function> {
        let (model, index) = self.raw();
        make!(UG_ModelFunction(
            model,
            index,
            Strings::new(feeds)?.as_ptr(),
            count(feeds.len()),
            Strings::new(fetches)?.as_ptr(),
            count(fetches.len()),
        ))
        .map(Function::from_raw)
    }

    /// A frozen graph. Of a SavedModel it holds only the nodes that the outputs and the tensors in
    /// `names` need.
    pub fn to_graph(&self, names: &[&str]) -> Result<Graph> {
        let (model, index) = self.raw();
        make!(UG_ModelGraph(model, index, Strings::new(names)?.as_ptr(), count(names.len())))
            .map(Graph::wrap)
    }
}
