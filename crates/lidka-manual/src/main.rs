//! Writes `man` and `completions` into the given folder, from the command's own table of options.

use clap::ValueEnum;
use clap_complete::Shell;
use std::path::PathBuf;
use std::{fs, io};

fn main() -> io::Result<()> {
    let usage = || io::Error::other("usage: lidka-manual FOLDER");
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or_else(usage)?);
    let (pages, scripts) = (folder.join("man"), folder.join("completions"));
    fs::create_dir_all(&pages)?;
    fs::create_dir_all(&scripts)?;
    // The command has a `--version` of its own.
    let command =
        lidka_cli::command().version(env!("CARGO_PKG_VERSION")).disable_version_flag(true);
    clap_mangen::generate_to(command.propagate_version(true), pages)?;
    for &shell in Shell::value_variants() {
        clap_complete::generate_to(shell, &mut lidka_cli::command(), "lidka", &scripts)?;
    }
    Ok(())
}
