//! The `lidka` command.

fn main() -> std::process::ExitCode {
    lidka_cli::main(std::env::args_os().collect()).into()
}
