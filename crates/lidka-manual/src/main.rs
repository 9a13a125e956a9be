//! Writes `man` and `completions` into the given folder, from the command's own table of options.

use clap::ValueEnum;
use clap_complete::Shell;
use clap_mangen::Man;
use std::path::PathBuf;
use std::{fs, io};

fn main() -> io::Result<()> {
    let usage = || io::Error::other("usage: lidka-manual FOLDER");
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or_else(usage)?);
    let (pages, scripts) = (folder.join("man"), folder.join("completions"));
    fs::create_dir_all(&pages)?;
    fs::create_dir_all(&scripts)?;
    let mut command = lidka_cli::command().disable_help_subcommand(true);
    command.build();
    for command in command.get_subcommands().chain([&command]) {
        let page = Man::new(command.clone()).source(concat!("lidka ", env!("CARGO_PKG_VERSION")));
        page.generate_to(&pages)?;
    }
    for &shell in Shell::value_variants() {
        clap_complete::generate_to(shell, &mut lidka_cli::command(), "lidka", &scripts)?;
    }
    Ok(())
}
