#![doc = include_str!("../../../docs/rust.md")]

#[macro_use]
mod ffi;
#[macro_use]
mod op;

mod callback;
pub mod checker;
mod context;
mod control_flow;
mod current;
mod custom_op;
mod devices;
mod dtype;
mod error;
mod failure;
mod files;
mod function;
mod graph;
mod graph_def;
pub mod init;
mod metadata;
mod methods;
mod model;
mod operators;
#[rustfmt::skip]
pub mod ops;
mod optimizer;
mod process;
#[rustfmt::skip]
pub mod sys;
mod tape;
mod tensor;
#[cfg(doctest)]
mod thread_safety;
mod transforms;
pub mod tree;

pub use checker::{Checker, check_gradients, numerical_gradient};
pub use context::{
    Cancellation, Context, ContextBuilder, is_tracing, with_device, with_name_scope,
    with_raw_context,
};
pub use control_flow::{Loop, cond, scan, while_loop};
pub use custom_op::{CustomOp, Spec, register_op};
pub use devices::{Device, bytes_from_devices, bytes_to_devices, devices, to_device};
pub use dtype::{Bfloat16, Complex, DType, Element, Float16, Loading};
pub use error::{Code, Error, Result};
pub use files::{TensorFile, save_tensors};
pub use function::Function;
pub use graph::{Graph, Node, Session};
pub use graph_def::{Format, GraphDef};
pub use metadata::{NodeStats, RunMetadata};
pub use model::{Endpoint, LoadedModel, Signature};
pub use op::{Attr, Attrs, Op};
pub use operators::Operand;
pub use optimizer::{Optimizer, OptimizerState};
pub use process::{
    load_plugin, set_memory_limit, set_tracing_implementation, tracing_implementation, version,
};
pub use tape::Tape;
pub use tensor::Tensor;
pub use transforms::{
    fixed_point, grad, hessian, hvp, implicit_root, implicit_root_with, jacfwd, jacobian, jacrev,
    jvp, linearize, value_and_grad, value_and_grad_with_aux, vmap,
};
pub use tree::{OwnedTree, Tree};
