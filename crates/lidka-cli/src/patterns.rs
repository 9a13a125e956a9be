//! `lidka patterns`: list the built-in patterns.

use lidka_cli_shared::{Outcome, print};

#[derive(clap::Args)]
#[command(after_help = "Every command that takes a pattern takes these names:\n  lidka view acorn")]
pub(crate) struct PatternsArgs {}

impl PatternsArgs {
    pub(crate) fn run(self) -> Outcome {
        let builtins = lidka::builtins();
        let name_width = builtins.iter().map(|builtin| builtin.name().len()).max().unwrap_or(0);
        let line = |builtin: &lidka::Builtin| {
            let (name, description) = (builtin.name(), builtin.description());
            let year = builtin.year().map_or(String::new(), |year| format!(", {year}"));
            format!("{name:name_width$}  {description} ({}{year})", builtin.discoverer())
        };
        print(builtins.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
