//! `lidka run --step`: write one generation after another.

use crate::sampling::write_samples;
use lidka::{Document, Format, Int, Options, Universe, Writer};
use lidka_cli_shared::{Outcome, to_standard_output, warn};

pub(super) fn write_each(
    document: Document,
    generations: &Int,
    step: &Int,
    format: Format,
    options: &Options,
) -> Outcome {
    let (writer, start) = (Writer::new(format).options(options), document.generation().clone());
    // These formats have nothing that marks where a pattern ends.
    let needs_gap = matches!(format, Format::Plaintext | Format::Text | Format::Csv);
    let (mut universe, mut has_warned) = (Universe::new(document, options)?, false);
    to_standard_output(|output| {
        write_samples(&mut universe, generations, step, output, |universe, output| {
            if needs_gap && universe.generation() != start {
                writeln!(output)?;
            }
            let warnings = writer.write(&universe.document()?, &mut *output)?;
            // What a format loses of one generation, it loses of the later ones too.
            if !has_warned {
                warnings.iter().for_each(warn);
                has_warned = !warnings.is_empty();
            }
            Ok(())
        })
    })
}
