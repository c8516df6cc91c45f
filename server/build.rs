//! Gathers what the binary serves to browsers into `$OUT_DIR/assets`: `public/`, the stylesheet,
//! and the pages compiled to wasm.

use std::{
    env,
    error::Error,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use wasm_bindgen_cli_support::Bindgen;

const WASM_TARGET: &str = "wasm32-unknown-unknown";

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    for source in ["../app", "crates/model", "../style", "../public"] {
        println!("cargo::rerun-if-changed={source}");
    }
    println!("cargo::rerun-if-env-changed=TALLYARD_SKIP_BUNDLE");

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let assets = out.join("assets");
    if assets.exists() {
        fs::remove_dir_all(&assets)?;
    }
    let pkg = assets.join("pkg");
    fs::create_dir_all(&pkg)?;
    copy_folder(Path::new("../public"), &assets)?;
    fs::write(pkg.join("tallyard.css"), stylesheet(Path::new("../style"))?)?;

    let release = env::var("PROFILE")? == "release";
    let under_clippy = env::var_os("CLIPPY_ARGS").is_some();
    if under_clippy || (!release && env::var_os("TALLYARD_SKIP_BUNDLE").is_some()) {
        return Ok(());
    }
    if !has_wasm_target()? {
        let cause = format!("this toolchain has no {WASM_TARGET} target. Build with scripts/cargo");
        if release {
            println!("cargo::error=The pages cannot be built: {cause}.");
        } else {
            println!("cargo::warning=The pages will not be interactive: {cause}.");
        }
        return Ok(());
    }

    Bindgen::new()
        .input_path(compile_pages(&out, release)?)
        .out_name("tallyard")
        .web(true)?
        .typescript(false)
        .remove_name_section(release)
        .generate(&pkg)?;
    Ok(())
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let copy = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            copy_folder(&entry.path(), &copy)?;
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

/// The folder's stylesheets, joined in the order of their names.
fn stylesheet(folder: &Path) -> io::Result<String> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "css"));
    paths.sort();
    paths.iter().map(fs::read_to_string).collect()
}

fn has_wasm_target() -> Outcome<bool> {
    let rustc = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", WASM_TARGET])
        .output()?;
    Ok(Path::new(String::from_utf8(rustc.stdout)?.trim()).is_dir())
}

/// Compiles `app` for the browser, and gives the module's path.
fn compile_pages(out: &Path, release: bool) -> Outcome<PathBuf> {
    // The outer build locks its own target folder. OUT_DIR is TARGET/PROFILE/build/PACKAGE/out.
    let target = out
        .ancestors()
        .nth(4)
        .ok_or("OUT_DIR is not in a target folder")?
        .join("wasm");
    let (profile, folder) = if release {
        ("wasm-release", "wasm-release")
    } else {
        ("dev", "debug")
    };
    // The server's flags may not suit wasm, but this one changes the HTML, so both must agree on it.
    let erased = env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some();
    let flags = if erased {
        "--cfg\x1ferase_components"
    } else {
        ""
    };

    let status = Command::new(env::var("CARGO")?)
        .args([
            "rustc",
            "--package",
            "app",
            "--lib",
            "--crate-type",
            "cdylib",
        ])
        .args([
            "--features",
            "hydrate",
            "--target",
            WASM_TARGET,
            "--profile",
            profile,
        ])
        .arg("--target-dir")
        .arg(&target)
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .status()?;
    if !status.success() {
        return Err("the pages did not compile to wasm".into());
    }
    Ok(target.join(WASM_TARGET).join(folder).join("app.wasm"))
}
