//! Links opfx so that the process has one MLIR.
//!
//! In shared mode, mlir-sys links libMLIR.so and libMLIR-C.so. Debian ships no libMLIR-C.so, but
//! libopfx.so exports that same C API over the same libMLIR.so, and so can stand in for it.

use std::{env, error::Error, fs, os::unix::fs::symlink, path::PathBuf, process::Command};

fn library_folder() -> Result<PathBuf, Box<dyn Error>> {
    if let Some(folder) = env::var_os("OPFX_LIB_DIR") {
        return Ok(folder.into());
    }
    let output = Command::new("opfx")
        .args(["config", "--cmake-dir"])
        .output()
        .map_err(|error| format!("put `opfx` on the PATH or set OPFX_LIB_DIR: {error}"))?;
    let printed = String::from_utf8(output.stdout)?;
    let folder = printed.trim_end().strip_suffix("/cmake/opfx");
    Ok(folder.ok_or("`opfx config --cmake-dir` failed")?.into())
}

fn main() -> Result<(), Box<dyn Error>> {
    for variable in ["OPFX_LIB_DIR", "MLIR_SYS_LINK_SHARED"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    if env::var("MLIR_SYS_LINK_SHARED").as_deref() != Ok("1") {
        return Err("set MLIR_SYS_LINK_SHARED=1, or mlir-sys links a second MLIR".into());
    }
    let folder = library_folder()?.canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let alias = out.join("libMLIR-C.so");
    if alias.is_symlink() {
        fs::remove_file(&alias)?;
    }
    symlink(folder.join("libopfx.so"), alias)?;

    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-lib=opfx");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
    Ok(())
}
