//! Running a pattern that repeats backward.

use super::Limits;
use super::identify::own_motion;
use crate::{Control, Document, Error, Int, Options, Result, Universe};

/// The still life, oscillator or spaceship as it was this many generations ago.
///
/// The count of generations goes back too, but not below 0, or 1 if a blinking background needs it.
///
/// ```
/// use lidka::{Control, Document, Options, analysis::rewind};
///
/// let glider: Document = "glider".parse()?;
/// let earlier = rewind(&glider, 400, &Options::new(), &mut Control::new())?;
/// assert_eq!(*earlier.pattern(), glider.pattern().translate(-100, -100)?);
/// # Ok::<(), lidka::Error>(())
/// ```
///
/// # Errors
/// If the count is negative, the pattern does not repeat within the default [`Limits`], memory runs
/// out, or `control` stops the call.
pub fn rewind(
    document: &Document,
    generations: impl Into<Int>,
    options: &Options,
    control: &mut Control,
) -> Result<Document> {
    let (generations, options) =
        (generations.into(), &options.cancelled_by(control.cancel_check()));
    if generations.is_negative() {
        return Err(Error::invalid("the generations to go back must not be negative"));
    }
    let Some(motion) = own_motion(document, &Limits::new(), options, control)? else {
        let marks = document.rule().history_rule().map(|_| " with its marks, which `plain` drops");
        return Err(Error::invalid(format!(
            "only a still life, oscillator or spaceship can be rewound, and this pattern is not \
             known to repeat{}",
            marks.unwrap_or_default()
        )));
    };
    let (periods, phase) = (-&generations).div_mod_floor(&motion.period.into());
    let mut universe = Universe::new(document.clone(), options)?;
    universe.advance_to(document.generation() + phase, control)?;
    let [dx, dy] = motion.shift.map(|cells| &periods * cells);
    let mut earlier =
        document.with_cells(universe.copy(None)?.moved(&dx, &dy, &options.budget())?)?;
    let generation = document.generation() - generations;
    let blinks = document.rule().background_alternates_on(document.topology());
    let least = Int::from(u8::from(blinks && generation.is_odd()));
    earlier.set_generation(generation.max(least));
    Ok(earlier)
}
