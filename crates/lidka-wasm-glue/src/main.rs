//! Runs wasm-bindgen at the version in `Cargo.lock`, so that nobody has to install its command.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: lidka-wasm-glue WASM FOLDER") };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("lidka").web(true)?.typescript(true);
    bindgen.remove_name_section(true).generate(folder)
}
