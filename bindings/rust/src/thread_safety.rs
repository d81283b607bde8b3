//! What may cross threads. Everything may be sent, and all but three types may be shared:
//!
//! ```
//! use unigrad::*;
//! fn shared<T: Send + Sync>() {}
//! fn sent<T: Send>() {}
//! shared::<(Tensor, Function, Session, Context, Cancellation, Optimizer, TensorFile, Node)>();
//! shared::<(GraphDef, RunMetadata, checker::Report, Error, LoadedModel, Signature<'static>)>();
//! sent::<(Tape, Graph, Op)>();
//! ```
//!
//! ```compile_fail,E0277
//! fn shared<T: Sync>() {}
//! shared::<unigrad::Tape>();
//! ```
//!
//! ```compile_fail,E0277
//! fn shared<T: Sync>() {}
//! shared::<unigrad::Graph>();
//! ```
//!
//! ```compile_fail,E0277
//! fn shared<T: Sync>() {}
//! shared::<unigrad::Op>();
//! ```
//!
//! A function's closure may run on any thread, and for as long as a tape keeps it:
//!
//! ```compile_fail,E0277
//! let scale = std::rc::Rc::new(2.0);
//! unigrad::Function::new("f", move |x: unigrad::Tensor| x * *scale);
//! ```
//!
//! ```compile_fail,E0373
//! let scale = 2.0;
//! unigrad::Function::new("f", |x: unigrad::Tensor| x * scale);
//! ```
//!
//! Borrowed elements do not outlive their tensor:
//!
//! ```compile_fail,E0505
//! let tensor = unigrad::Tensor::scalar(1.0).unwrap();
//! let elements = tensor.as_slice::<f64>();
//! drop(tensor);
//! drop(elements);
//! ```
