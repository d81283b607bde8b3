//! The C API, translated from its headers when the crate is built. They document it.

#![allow(missing_docs, non_camel_case_types, non_snake_case)]

use std::ffi::{c_char, c_void};
use std::marker::{PhantomData, PhantomPinned};

include!(concat!(env!("OUT_DIR"), "/sys.rs"));
