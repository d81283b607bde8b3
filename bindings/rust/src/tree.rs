//! Nested structures of tensors.

use crate::{Error, Result, Tensor};
use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::{slice, vec};

/// Tensors in any nesting of tuples, arrays, slices, `Vec`, `Option`, `BTreeMap<String, _>`,
/// references, and structs from [`tree!`](crate::tree!).
///
/// Whatever takes a tree borrows it, and returns trees like it as `Owned`: the gradient for
/// `(&w, &b)` is a `(Tensor, Tensor)`.
pub trait Tree {
    /// The same structure without references.
    type Owned: OwnedTree;
    /// The number of tensors, if the type alone tells the structure.
    const LEN: Option<usize>;

    /// Adds each child to `flat`, in order.
    fn flatten(&self, flat: &mut Flat);
    /// Takes the children from `parts`, in the same order.
    fn rebuild(parts: &mut Parts<'_>) -> Result<Self::Owned>;

    /// The tensors, in order.
    fn tensors(&self) -> Vec<Tensor> {
        Flat::of(self).tensors
    }

    /// The tensors with their paths, such as `layers.0.weight`.
    fn named_tensors(&self) -> Vec<(String, Tensor)> {
        Flat::named(self, false)
    }

    /// A tree of the same structure that holds `tensors`.
    fn with_tensors(&self, tensors: Vec<Tensor>) -> Result<Self::Owned> {
        Flat::of(self).layout.rebuild::<Self>(tensors)
    }

    /// A tree of the same structure with `f` of each tensor.
    fn map_tensors(&self, f: impl FnMut(&Tensor) -> Result<Tensor>) -> Result<Self::Owned> {
        let flat = Flat::of(self);
        flat.layout.rebuild::<Self>(flat.tensors.iter().map(f).collect::<Result<_>>()?)
    }

    /// The same for the pairs of tensors in two trees of one structure.
    fn zip_tensors(
        &self,
        other: impl Tree<Owned = Self::Owned>,
        mut f: impl FnMut(&Tensor, &Tensor) -> Result<Tensor>,
    ) -> Result<Self::Owned> {
        let flat = Flat::of(self);
        let others = flat.layout.expect("zip_tensors: the other tree", &other)?;
        let results = flat.tensors.iter().zip(&others).map(|(a, b)| f(a, b));
        flat.layout.rebuild::<Self>(results.collect::<Result<_>>()?)
    }
}

/// A [`Tree`] without references, as closures take and calls return.
pub trait OwnedTree: Tree<Owned = Self> + Sized + 'static {}
impl<T: Tree<Owned = T> + 'static> OwnedTree for T {}

/// What a tree's type leaves open about its structure.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Layout {
    /// The number of tensors.
    pub len: usize,
    lengths: Vec<usize>,
    keys: Vec<String>,
}

impl Layout {
    /// As a key for `UG_WithKey`: the number of lengths, the lengths, and each name after its size.
    /// It is empty if the type alone tells the layout.
    pub fn to_key(&self) -> Vec<u8> {
        let count = (!self.lengths.is_empty()).then_some(self.lengths.len());
        let mut key =
            Vec::from_iter(count.iter().chain(&self.lengths).flat_map(|n| n.to_ne_bytes()));
        for name in &self.keys {
            key.extend(name.len().to_ne_bytes().into_iter().chain(name.bytes()));
        }
        key
    }

    pub fn from_key(mut key: &[u8], len: usize) -> Self {
        fn take(key: &mut &[u8]) -> Option<usize> {
            let (number, rest) = key.split_first_chunk()?;
            *key = rest;
            Some(usize::from_ne_bytes(*number))
        }
        let lengths = (0..take(&mut key).unwrap_or(0)).map_while(|_| take(&mut key)).collect();
        let mut keys = Vec::new();
        while let Some((name, rest)) = take(&mut key).and_then(|size| key.split_at_checked(size)) {
            keys.push(String::from_utf8_lossy(name).into_owned());
            key = rest;
        }
        Self { len, lengths, keys }
    }

    /// Of a `Vec<Tensor>`.
    pub fn list(len: usize) -> Self {
        Self { len, lengths: vec![len], keys: Vec::new() }
    }

    pub fn rebuild<T: Tree + ?Sized>(&self, tensors: Vec<Tensor>) -> Result<T::Owned> {
        if tensors.len() != self.len {
            return Err(Error::invalid(format!(
                "got {} tensors for a tree of {}",
                tensors.len(),
                self.len
            )));
        }
        let (lengths, keys) = (self.lengths.iter(), self.keys.iter());
        T::rebuild(&mut Parts { tensors: tensors.into_iter(), lengths, keys })
    }

    /// The tensors of a tree that must have this layout.
    pub fn expect(&self, what: &str, tree: &(impl Tree + ?Sized)) -> Result<Vec<Tensor>> {
        let flat = Flat::of(tree);
        if flat.layout != *self {
            return Err(Error::invalid(format!("{what} has {}, not {self}", flat.layout)));
        }
        Ok(flat.tensors)
    }
}

impl Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} tensors in containers of lengths {:?}", self.len, self.lengths)?;
        if self.keys.is_empty() { Ok(()) } else { write!(f, " with keys {:?}", self.keys) }
    }
}

/// A tree that is being taken apart.
#[derive(Debug, Default)]
pub struct Flat {
    pub(crate) tensors: Vec<Tensor>,
    pub(crate) layout: Layout,
    names: Option<Vec<String>>,
    escaped: bool,
    path: String,
}

impl Flat {
    pub(crate) fn of(tree: &(impl Tree + ?Sized)) -> Self {
        let mut flat = Self::default();
        tree.flatten(&mut flat);
        flat
    }

    /// The tensors with their paths. `escaped` ones differ even where the plain ones do not, as
    /// "a.b" then "c", and "a" then "b.c".
    pub(crate) fn named(tree: &(impl Tree + ?Sized), escaped: bool) -> Vec<(String, Tensor)> {
        let mut flat = Self { names: Some(Vec::new()), escaped, ..Self::default() };
        tree.flatten(&mut flat);
        flat.names.into_iter().flatten().zip(flat.tensors).collect()
    }

    /// Adds a child, whose name becomes part of the paths of its tensors.
    pub fn child(&mut self, name: impl Display, child: &(impl Tree + ?Sized)) {
        let length = self.path.len();
        if self.names.is_some() {
            let name = match name.to_string() {
                plain if !self.escaped => plain,
                plain if plain.is_empty() => r"\_".into(),
                plain => plain.replace('\\', r"\\").replace('.', r"\."),
            };
            let _ = write!(self.path, "{}{name}", if length == 0 { "" } else { "." });
        }
        child.flatten(self);
        self.path.truncate(length);
    }

    /// Notes a number that [`Parts::length`] will give back, such as a container's length.
    pub fn length(&mut self, length: usize) {
        self.layout.lengths.push(length);
    }

    fn children<T: Tree>(&mut self, children: &[T]) {
        children.iter().enumerate().for_each(|(i, child)| self.child(i, child));
    }
}

/// A tree that is being put together.
#[derive(Debug)]
pub struct Parts<'a> {
    tensors: vec::IntoIter<Tensor>,
    lengths: slice::Iter<'a, usize>,
    keys: slice::Iter<'a, String>,
}

impl Parts<'_> {
    /// The next of the numbers that [`Flat::length`] noted.
    pub fn length(&mut self) -> Result<usize> {
        present(self.lengths.next().copied())
    }
}

fn present<T>(part: Option<T>) -> Result<T> {
    part.ok_or_else(|| Error::invalid("a tree's `rebuild` takes more than its `flatten` adds"))
}

/// The sum of the `LEN`s of a tree's children.
#[doc(hidden)]
pub const fn total_len(lens: &[Option<usize>]) -> Option<usize> {
    match lens {
        [] => Some(0),
        [first, rest @ ..] => match (first, total_len(rest)) {
            (Some(first), Some(rest)) => Some(*first + rest),
            _ => None,
        },
    }
}

impl Tree for Tensor {
    type Owned = Self;
    const LEN: Option<usize> = Some(1);

    fn flatten(&self, flat: &mut Flat) {
        flat.tensors.push(self.clone());
        flat.layout.len += 1;
        if let Some(names) = &mut flat.names {
            names.push(flat.path.clone());
        }
    }
    fn rebuild(parts: &mut Parts<'_>) -> Result<Self> {
        present(parts.tensors.next())
    }
}

impl<T: Tree + ?Sized> Tree for &T {
    type Owned = T::Owned;
    const LEN: Option<usize> = T::LEN;

    fn flatten(&self, flat: &mut Flat) {
        T::flatten(self, flat);
    }
    fn rebuild(parts: &mut Parts<'_>) -> Result<T::Owned> {
        T::rebuild(parts)
    }
}

impl<T: Tree> Tree for [T] {
    type Owned = Vec<T::Owned>;
    const LEN: Option<usize> = None;

    fn flatten(&self, flat: &mut Flat) {
        flat.length(self.len());
        flat.children(self);
    }
    fn rebuild(parts: &mut Parts<'_>) -> Result<Self::Owned> {
        (0..parts.length()?).map(|_| T::rebuild(parts)).collect()
    }
}

impl<T: Tree> Tree for Vec<T> {
    type Owned = Vec<T::Owned>;
    const LEN: Option<usize> = None;

    fn flatten(&self, flat: &mut Flat) {
        self.as_slice().flatten(flat);
    }
    fn rebuild(parts: &mut Parts<'_>) -> Result<Self::Owned> {
        <[T]>::rebuild(parts)
    }
}

impl<T: Tree, const N: usize> Tree for [T; N] {
    type Owned = [T::Owned; N];
    const LEN: Option<usize> = match T::LEN {
        Some(len) => Some(N * len),
        None => None,
    };

    fn flatten(&self, flat: &mut Flat) {
        flat.children(self);
    }
    fn rebuild(parts: &mut Parts<'_>) -> Result<Self::Owned> {
        let children: Vec<_> = (0..N).map(|_| T::rebuild(parts)).collect::<Result<_>>()?;
        present(children.try_into().ok())
    }
}

impl<T: Tree> Tree for Option<T> {
    type Owned = Option<T::Owned>;
    const LEN: Option<usize> = None;

    fn flatten(&self, flat: &mut Flat) {
        flat.length(self.is_some().into());
        self.iter().for_each(|child| child.flatten(flat));
    }
    fn rebuild(parts: &mut Parts<'_>) -> Result<Self::Owned> {
        (parts.length()? != 0).then(|| T::rebuild(parts)).transpose()
    }
}

impl<T: Tree> Tree for BTreeMap<String, T> {
    type Owned = BTreeMap<String, T::Owned>;
    const LEN: Option<usize> = None;

    fn flatten(&self, flat: &mut Flat) {
        flat.length(self.len());
        for (key, child) in self {
            flat.layout.keys.push(key.clone());
            flat.child(key, child);
        }
    }
    fn rebuild(parts: &mut Parts<'_>) -> Result<Self::Owned> {
        let length = parts.length()?;
        (0..length).map(|_| Ok((present(parts.keys.next())?.clone(), T::rebuild(parts)?))).collect()
    }
}

macro_rules! tuples {
    ($(($($index:tt $name:ident)*))*) => {$(
        impl<$($name: Tree),*> Tree for ($($name,)*) {
            type Owned = ($($name::Owned,)*);
            const LEN: Option<usize> = total_len(&[$($name::LEN),*]);

            fn flatten(&self, _flat: &mut Flat) {
                $(_flat.child($index, &self.$index);)*
            }
            fn rebuild(_parts: &mut Parts<'_>) -> Result<Self::Owned> {
                Ok(($($name::rebuild(_parts)?,)*))
            }
        }
    )*};
}

tuples! {
    ()
    (0 A)
    (0 A 1 B)
    (0 A 1 B 2 C)
    (0 A 1 B 2 C 3 D)
    (0 A 1 B 2 C 3 D 4 E)
    (0 A 1 B 2 C 3 D 4 E 5 F)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H)
}

/// Declares structs whose fields are trees, and makes them trees.
///
/// ```
/// use unigrad::Tensor;
///
/// unigrad::tree! {
///     #[derive(Clone, Debug)]
///     pub struct Dense { pub weight: Tensor, pub bias: Option<Tensor> }
///     struct Net { layers: Vec<Dense> }
/// }
/// ```
#[macro_export]
macro_rules! tree {
    ($(
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $kind:ty),+ $(,)?
        }
    )*) => {$(
        $(#[$meta])*
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $kind),+ }

        impl $crate::Tree for $name {
            type Owned = Self;
            const LEN: ::core::option::Option<usize> =
                $crate::tree::total_len(&[$(<$kind as $crate::Tree>::LEN),+]);

            fn flatten(&self, flat: &mut $crate::tree::Flat) {
                $(flat.child(::core::stringify!($field), &self.$field);)+
            }
            fn rebuild(parts: &mut $crate::tree::Parts<'_>) -> $crate::Result<Self> {
                ::core::result::Result::Ok(Self { $($field: <$kind as $crate::Tree>::rebuild(parts)?),+ })
            }
        }
    )*};
}
