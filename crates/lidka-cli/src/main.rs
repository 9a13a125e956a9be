//! The `lidka` command.

fn main() {}
