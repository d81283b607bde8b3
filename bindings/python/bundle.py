"""Copies libunigrad and the shared libraries that it needs into a folder, for a wheel.

TensorFlow and PyTorch bring their own abseil, protobuf and SLEEF. The loader takes two libraries
with the same name for one, and binds a symbol to the first that any global library exports. So both
the copies and all their symbols get names of their own.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PREFIX = "unigrad_"
# Every Linux has these, and a process must have only one of each.
SYSTEM = re.compile(r"(ld-linux.*|lib(c|dl|m|pthread|rt|z|gcc_s|stdc\+\+))\.so")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def dependencies(library: Path) -> dict[str, Path]:
    """Direct and indirect ones, by the names that they are asked for under."""
    listing = run("ldd", library)
    if "not found" in listing:
        sys.exit(f"{library} lacks a library:\n{listing}")
    return {name: Path(path) for name, path in re.findall(r"(\S+) => (/.*) \(0x", listing)}


def exported(libraries: list[Path]) -> set[str]:
    """The functions and variables that they define."""
    lines = (line for path in libraries for line in run("nm", "-D", "-P", path).splitlines())
    symbols = (line.split() for line in lines)
    return {name.partition("@")[0] for name, kind, *_ in symbols if kind in "BDRTVWiu"}


def copy_licences(libraries: list[Path], folder: Path) -> None:
    """Those that the system's package manager knows."""
    if not libraries or not shutil.which("dpkg-query"):
        return
    command = ["dpkg-query", "--search", *(f"*/{path.resolve().name}" for path in libraries)]
    found = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    for package in {line.partition(":")[0] for line in found.splitlines()}:
        if (licence := Path("/usr/share/doc", package, "copyright")).is_file():
            shutil.copyfile(licence, folder / f"{package}.copyright")


def main(library: Path, folder: Path) -> None:
    needed = dependencies(library)
    bundled = {name: path for name, path in needed.items() if not SYSTEM.match(name)}
    system = [path for name, path in needed.items() if name not in bundled]
    new_names = {name: name.replace("lib", f"lib{PREFIX}", 1) for name in bundled}
    replacements = [word for pair in new_names.items() for word in ("--replace-needed", *pair)]
    private = exported(list(bundled.values())) - exported(system)

    folder.mkdir(parents=True, exist_ok=True)
    # libunigrad keeps its soname, so that a plug-in binds to the copy that is loaded already.
    copies = {"libunigrad.so": library} | {new_names[name]: path for name, path in bundled.items()}
    with tempfile.NamedTemporaryFile("w") as symbols:
        symbols.writelines(f"{symbol} {PREFIX}{symbol}\n" for symbol in sorted(private))
        symbols.flush()
        for name, source in copies.items():
            copy = folder / name
            run("strip", "--strip-unneeded", "-o", copy, source)
            if private:
                run("patchelf", "--rename-dynamic-symbols", symbols.name, copy)
            run("patchelf", *replacements, copy)
            run("patchelf", "--set-rpath", "$ORIGIN", copy)
            if source != library:
                run("patchelf", "--set-soname", name, copy)
    copy_licences(list(bundled.values()), folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
