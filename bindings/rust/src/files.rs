//! Tensors in files: a tree as safetensors, or one as NumPy's `.npy`. A save is atomic and durable.

use crate::ffi::{self, Owned, Strings, c_path, c_string, count};
use crate::tree::Flat;
use crate::{Error, Loading, Result, Tensor, Tree, current, sys};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

impl Tensor {
    /// Writes a `.npy` file.
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        call!(UG_SaveNpy(c_path(path)?.as_ptr(), self.as_raw())).map(drop)
    }

    /// Reads a `.npy` file. Its dtype is [widened](crate::DType::widened).
    pub fn load_npy(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_npy_with(path, Loading::Widened)
    }

    /// The same, with the choice of keeping the dtype.
    pub fn load_npy_with(path: impl AsRef<Path>, loading: Loading) -> Result<Self> {
        make!(UG_LoadNpyWithFlags(current::context()?, c_path(path)?.as_ptr(), loading.flags()))
            .map(Self)
    }
}

/// Writes a safetensors file, with the names of [`Tree::named_tensors`] and pairs of metadata.
/// If two of those names are equal, each dot in a key gets a backslash.
pub fn save_tensors(
    path: impl AsRef<Path>,
    tree: impl Tree,
    metadata: &[(&str, &str)],
) -> Result<()> {
    let mut named = tree.named_tensors();
    if named.iter().map(|pair| &pair.0).collect::<BTreeSet<_>>().len() < named.len() {
        named = Flat::named(&tree, true);
    }
    let (names, tensors): (Vec<_>, Vec<_>) = named.into_iter().unzip();
    call!(UG_SaveTensors(
        c_path(path)?.as_ptr(),
        Strings::new(names)?.as_ptr(),
        ffi::array(&tensors),
        count(tensors.len()),
        Strings::new(metadata.iter().map(|pair| pair.0))?.as_ptr(),
        Strings::new(metadata.iter().map(|pair| pair.1))?.as_ptr(),
        count(metadata.len()),
    ))
    .map(drop)
}

/// An open file of named tensors: safetensors, `.npz`, or a TensorFlow checkpoint, by its prefix. A
/// tensor is read when it is asked for.
#[derive(Debug)]
pub struct TensorFile(Owned<sys::UG_TensorFile>);

impl TensorFile {
    /// Reads and checks the list of tensors.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        make!(UG_OpenTensorFile(c_path(path)?.as_ptr())).map(Self)
    }

    /// The names of the tensors, in the file's order.
    pub fn names(&self) -> Vec<String> {
        let file = self.0.as_ptr();
        (0..get!(UG_TensorFileNumTensors(file)))
            .map(|i| get!(string UG_TensorFileTensorName(file, i)))
            .collect()
    }

    /// The metadata.
    pub fn metadata(&self) -> BTreeMap<String, String> {
        let file = self.0.as_ptr();
        let entry = |i| {
            let key = get!(UG_TensorFileKey(file, i));
            (get!(string UG_TensorFileKey(file, i)), get!(string UG_TensorFileValue(file, key)))
        };
        (0..get!(UG_TensorFileNumKeys(file))).map(entry).collect()
    }

    /// The tensor of that name. Its dtype is [widened](crate::DType::widened).
    pub fn load(&self, name: &str) -> Result<Tensor> {
        self.load_with(name, Loading::Widened)
    }

    /// The same, with the choice of keeping the dtype.
    pub fn load_with(&self, name: &str, loading: Loading) -> Result<Tensor> {
        let (context, name) = (current::context()?, c_string(name)?);
        make!(UG_LoadTensorWithFlags(context, self.0.as_ptr(), name.as_ptr(), loading.flags()))
            .map(Tensor)
    }

    /// Every tensor.
    pub fn load_all(&self) -> Result<BTreeMap<String, Tensor>> {
        self.names().into_iter().map(|name| self.load(&name).map(|tensor| (name, tensor))).collect()
    }

    /// A tree with the structure, names, dtypes and shapes of `like`.
    pub fn load_like<T: Tree>(&self, like: T) -> Result<T::Owned> {
        let describe = |tensor: &Tensor| format!("{}{:?}", tensor.dtype(), tensor.shape());
        let load = |(name, like): (String, Tensor)| {
            let wide = like.dtype().widened() == like.dtype();
            let tensor =
                self.load_with(&name, if wide { Loading::Widened } else { Loading::AsStored })?;
            match (describe(&tensor), describe(&like)) {
                (found, wanted) if found == wanted => Ok(tensor),
                (found, wanted) => {
                    Err(Error::invalid(format!("'{name}' is {found}, not {wanted}")))
                }
            }
        };
        let (stored, mut named) = (BTreeSet::from_iter(self.names()), Flat::named(&like, true));
        if !named.iter().all(|pair| stored.contains(&pair.0)) {
            named = like.named_tensors();
        }
        like.with_tensors(named.into_iter().map(load).collect::<Result<_>>()?)
    }
}
