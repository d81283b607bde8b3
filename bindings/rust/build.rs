//! Finds or builds the library.

mod build_script {
    pub mod library;
}

use build_script::library;
use std::path::PathBuf;
use std::{env, error, process};

type Result<T> = std::result::Result<T, Box<dyn error::Error>>;

fn run() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);

    if library::setting("UNIGRAD_NO_LINK").is_some() {
        return Ok(());
    }
    library::link(&library::find(&root, &out)?, &out)
}

fn main() {
    if let Err(error) = run() {
        eprintln!("unigrad: {error}");
        process::exit(1);
    }
}
