//! `lidka run`: advance a pattern and write the result.

use crate::failure::INTERRUPTED_CODE;
use crate::progress::advance;
use crate::{DeferredInterrupt, Failure, InputArgs, Outcome, OutputArgs, parse_generations};
use lidka::{Int, Universe};

const EXAMPLES: &str = "\
Examples:
  echo '[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]' | lidka run
  lidka run gosper-gun -g 2^40 -o far.mc         Macrocell holds huge results
  lidka run board.csv -g 100 --edges wrap        A matrix on a torus
  lidka run pattern.mc.gz -g 0 -o pattern.rle    Convert

Without --to or -o, the result is in the input's format.
With -o, Ctrl-C saves the last finished generation.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct RunArgs {
    /// Advance this many generations, such as 1000, 1e6 or 2^100; 0 only converts
    #[arg(short, long, value_name = "N", default_value = "1")]
    #[arg(value_parser = parse_generations, allow_negative_numbers = true)]
    generations: Int,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    input: InputArgs,
}

impl RunArgs {
    pub(crate) fn run(self) -> Outcome {
        self.output.check()?;
        let document = self.input.load()?;
        let format = self.output.format(document.format());
        let options = self.input.options();
        if self.generations.is_zero() {
            return self.output.write(&document, format, &options);
        }
        let saving = self.output.file().map(|path| (path, DeferredInterrupt::begin()));
        let mut universe = Universe::new(document, &options)?;
        match advance(&mut universe, &self.generations) {
            Err(failure) if saving.is_some() && failure.code() == INTERRUPTED_CODE => {}
            outcome => outcome?,
        }
        let (generation, result) = (universe.generation(), universe.document()?);
        // Writing may need the memory.
        drop(universe);
        self.output.write(&result, format, &options)?;
        match saving.filter(|(_, interrupt)| interrupt.flag().is_cancelled()) {
            Some((path, _)) => Err(Failure::interrupted(format_args!(
                "interrupted; saved generation {generation} to {}",
                path.display()
            ))),
            None => Ok(()),
        }
    }
}
