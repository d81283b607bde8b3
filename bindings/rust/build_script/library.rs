//! Finds or builds libunigrad.so, and links it so that programs find it again when they start.

use crate::Result;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{env, fs};

const SONAME: &str = concat!("libunigrad.so.", env!("CARGO_PKG_VERSION_MAJOR"));

/// An environment variable that the build depends on.
pub fn setting(name: &str) -> Option<OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The folder that holds the library.
pub fn find(root: &Path, out: &Path) -> Result<PathBuf> {
    if let Some(folder) = setting("UNIGRAD_LIB_DIR").map(PathBuf::from) {
        if folder.is_relative() || !folder.join(SONAME).exists() {
            let folder = folder.display();
            return Err(format!("UNIGRAD_LIB_DIR is {folder}, which is not the absolute path of a folder with {SONAME}").into());
        }
        return Ok(folder);
    }
    installed().map_or_else(|| build(root, out), Ok)
}

fn installed() -> Option<PathBuf> {
    setting("PKG_CONFIG_PATH");
    let package = concat!("unigrad >= ", env!("CARGO_PKG_VERSION"));
    let output = Command::new("pkg-config").args(["--variable=libdir", package]).output().ok()?;
    let folder = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    (output.status.success() && folder.join(SONAME).exists()).then_some(folder)
}

/// Builds the library from the checkout, once for all profiles and projects: the result is kept in
/// the user's cache, under a hash of the sources, where it also outlives `cargo install`.
fn build(root: &Path, out: &Path) -> Result<PathBuf> {
    let mut sources = BTreeMap::new();
    for name in ["CMakeLists.txt", "LICENSE", "cmake", "core", "backends", "formats", "c_api"] {
        println!("cargo::rerun-if-changed={}", root.join(name).display());
        read_all(root, Path::new(name), &mut sources)?;
    }
    let mut hash = DefaultHasher::new();
    (&sources, env::var("TARGET")?, setting("CXX"), setting("CXXFLAGS")).hash(&mut hash);
    let folder = cache().unwrap_or_else(|| out.into()).join(format!("{:016x}", hash.finish()));
    if folder.join(SONAME).exists() {
        return Ok(folder);
    }

    // Cargo allows writing only under `out`, and ccache hits only where the build directory is in
    // its usual place among the sources. So they are copied, with the folders that CMake visits.
    for name in ["bindings", "extensions", "tools"] {
        read_all(root, Path::new(name), &mut sources)?;
    }
    let copy = out.join("source");
    for (name, bytes) in &sources {
        let path = copy.join(name);
        if fs::read(&path).ok().as_ref() != Some(bytes) {
            fs::create_dir_all(path.parent().unwrap_or(&copy))?;
            fs::write(path, bytes)?;
        }
    }
    let tree = copy.join("build/release");
    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(&copy).arg("-B").arg(&tree);
    if Command::new("ninja").arg("--version").output().is_ok() {
        configure.arg("-GNinja");
    }
    run(configure.args(["-DCMAKE_BUILD_TYPE=Release", "-DUNIGRAD_BUILD_TESTS=OFF", "-DUNIGRAD_BUILD_COMMAND=OFF"])).map_err(|error| {
        let setup = root.join("tools/setup");
        format!("{error}\nTo build the library, run `{} build` for the packages that it needs. To use a built one, set UNIGRAD_LIB_DIR.", setup.display())
    })?;
    let goal = ["--target", "unigrad", "--parallel", &env::var("NUM_JOBS")?];
    run(Command::new("cmake").arg("--build").arg(&tree).args(goal))?;

    // Another build may be looking at the same folder, so the file appears all at once.
    fs::create_dir_all(&folder)?;
    let partial = folder.join(format!("partial.{}", process::id()));
    fs::copy(tree.join("lib").join(SONAME), &partial)?;
    fs::rename(partial, folder.join(SONAME))?;
    fs::remove_dir_all(copy)?;
    Ok(folder)
}

fn cache() -> Option<PathBuf> {
    let home = || Some(PathBuf::from(env::var_os("HOME")?).join(".cache"));
    let folder = setting("XDG_CACHE_HOME").map(PathBuf::from).or_else(home)?.join("unigrad/rust");
    fs::create_dir_all(&folder).ok().map(|()| folder)
}

/// Reads a file, or the files in a folder at any depth. Cargo's own `target` may be among them, and
/// like other caches has a tag.
fn read_all(root: &Path, name: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) -> Result<()> {
    let path = root.join(name);
    if path.join("CACHEDIR.TAG").exists() {
        return Ok(());
    }
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            read_all(root, &name.join(entry?.file_name()), files)?;
        }
    } else {
        files.insert(name.into(), fs::read(path)?);
    }
    Ok(())
}

/// A build script cannot give a dependent's program a run path. But the linker copies a library's
/// SONAME into the program, and the loader takes one with a slash as a path. So programs are linked
/// to a stand-in that has the library's symbols, and its full path for a SONAME.
pub fn link(folder: &Path, out: &Path) -> Result<()> {
    let folder = folder.canonicalize()?;
    let library = folder.join(SONAME);
    println!("cargo::rerun-if-changed={}", library.display());
    let searched = folder.starts_with("/usr/lib") || setting("UNIGRAD_RELOCATABLE").is_some();
    let soname = if searched { Path::new(SONAME) } else { &library };

    let source = out.join("stand_in.c");
    let declarations = include_str!("../src/sys.rs").split("pub fn ").skip(1);
    let functions = declarations.filter_map(|text| text.split('(').next());
    let definitions: Vec<_> = functions.map(|f| format!("void {f}(void) {{}}\n")).collect();
    fs::write(&source, definitions.concat())?;
    let mut compile = Command::new(env::var_os("RUSTC_LINKER").unwrap_or_else(|| "cc".into()));
    compile.args(["-shared", "-fPIC", "-Xlinker", "-soname", "-Xlinker"]).arg(soname);
    run(compile.arg(source).arg("-o").arg(out.join("libunigrad_stand_in.so")))?;

    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=dylib=unigrad_stand_in");
    println!("cargo::metadata=lib_dir={}", folder.display());
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    // Cargo reads the script's own output for instructions.
    match command.stdout(Stdio::from(std::io::stderr())).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{command:?} failed: {status}").into()),
        Err(error) => Err(format!("cannot run {command:?}: {error}").into()),
    }
}
