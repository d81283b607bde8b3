//! Declares the C API from its headers, and finds or builds the library.

mod build_script {
    pub mod header;
    pub mod library;
}

use build_script::{header, library};
use std::path::PathBuf;
use std::{env, error, fs, process};

type Result<T> = std::result::Result<T, Box<dyn error::Error>>;

fn run() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let headers = root.join("c_api/include/unigrad");
    println!("cargo::rerun-if-changed={}", headers.display());
    let api = header::translate(&headers)?;
    fs::write(out.join("sys.rs"), &api.source)?;

    if library::setting("UNIGRAD_NO_LINK").is_some() {
        return Ok(());
    }
    library::link(&library::find(&root, &out)?, &api.functions, &out)
}

fn main() {
    if let Err(error) = run() {
        eprintln!("unigrad: {error}");
        process::exit(1);
    }
}
