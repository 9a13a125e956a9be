//! One universe under a sequence of calls, with its cells checked after each.
//!
//! The expected cells never come from anything that lasts between calls. They are stepped by the
//! reference where that is affordable, and otherwise by a new universe on another engine.

use super::scenes::{bounds, part, scene};
use arbitrary::{Result, Unstructured};
use lidka::picture::{Palette, Theme, Viewport};
use lidka::{
    CancelFlag, Control, Document, EngineKind, Error, ErrorKind, Int, Options, Pattern, Rect,
    Universe, instruction_sets,
};
use lidka_reference as reference;

/// No call gets more work than this, so that any jump may be asked of any pattern.
const CALL_WORK: u64 = 3_000_000;
/// The kernels for a byte a cell are far slower than their count of work in a test build.
const BYTE_CALL_WORK: u64 = 100_000;
/// The cells that the reference may step in one sequence.
const REFERENCE_CELLS: u64 = 2000;
/// A sequence ends when the work of checking it comes to this.
const SEQUENCE_WORK: u64 = 30_000_000;

/// What the calls came to, so that a test can tell that they met every case.
#[derive(Debug, Default)]
pub struct Tally {
    pub checked_calls: u64,
    pub long_jumps: u64,
    pub pauses: u64,
    pub cancels: u64,
    pub pastes: u64,
    pub memory_errors: u64,
    pub engine_changes: u64,
}

struct Sequence<'a> {
    universe: Universe,
    expected: Document,
    is_memory_tight: bool,
    call_work: u64,
    reference_cells_left: u64,
    work: u64,
    /// The scene and the calls so far, for the message of a failure.
    log: Vec<String>,
    tally: &'a mut Tally,
}

/// Makes the calls that `bytes` describe, and panics at the first wrong result. An error only says
/// that the bytes describe no more calls.
pub fn check(bytes: &[u8], tally: &mut Tally) -> Result<()> {
    let choices = &mut Unstructured::new(bytes);
    // An unusual choice can hide faults of the usual case, so half of the sequences have none.
    let is_plain = choices.arbitrary()?;
    let expected = scene(is_plain, choices)?;
    let forced = [EngineKind::Tiles, EngineKind::Dense, EngineKind::HashLife];
    let is_forced = !is_plain && choices.arbitrary()?;
    let engine = if is_forced { *choices.choose(&forced)? } else { EngineKind::Auto };
    let is_memory_tight = !is_plain && choices.ratio(1, 3)?;
    let memory = if is_memory_tight { choices.int_in_range(10..=500)? << 10 } else { 64 << 20 };
    let options =
        Options::new().engine(engine).threads(choices.int_in_range(1..=2)?).memory(memory);
    let options = options.instruction_set(choices.choose(&instruction_sets())?).unwrap();
    let Ok(universe) = Universe::new(expected.clone(), &options) else { return Ok(()) };
    let mut rle = Vec::new();
    expected.write(&mut rle, lidka::Format::Rle).unwrap();
    let is_bytes = expected.rule().reach() > 1 || expected.rule().table_text().is_some();
    let mut sequence = Sequence {
        call_work: if is_bytes { BYTE_CALL_WORK } else { CALL_WORK },
        universe,
        expected,
        is_memory_tight,
        reference_cells_left: REFERENCE_CELLS,
        work: 0,
        log: vec![format!("{options:?}"), String::from_utf8(rle).unwrap()],
        tally,
    };
    sequence.round(is_plain, choices)?;
    while !choices.is_empty() && sequence.work < SEQUENCE_WORK {
        sequence.round(false, choices)?;
    }
    Ok(())
}

impl Sequence<'_> {
    /// A run, a jump and single steps, which is the order in which people use a viewer. Unless the
    /// round is plain, calls are left out or stopped, and edits and looks come between them.
    fn round(&mut self, is_plain: bool, choices: &mut Unstructured) -> Result<()> {
        let longest_run = *choices.choose(&[500, 700, 900, 6000])?;
        let run = [choices.int_in_range(1..=longest_run)?.into()];
        let jump = [jump(choices)?];
        let steps: &[u8] = choices.choose(&[&[1][..], &[1], &[2], &[3], &[1, 4], &[8, 5, 2]])?;
        let steps = steps.iter().cycle().take(*choices.choose(&[5, 40, 80, 300])?);
        for calls in [&run[..], &jump, &Vec::from_iter(steps.map(|&step| Int::from(step)))] {
            let (mut allowance, flag) = (self.call_work, CancelFlag::new());
            match if is_plain { 0 } else { choices.int_in_range(0..=9)? } {
                0..=3 => {}
                4..=6 => {
                    for _ in 0..choices.int_in_range(1..=4)? {
                        self.look_or_edit(choices)?;
                    }
                }
                7 => allowance = allowance.min(1 << choices.int_in_range(0..=18)?),
                8 => flag.cancel(),
                _ => continue,
            }
            for generations in calls {
                self.advance(generations, Control::new().allowance(allowance).cancel_flag(&flag));
            }
        }
        Ok(())
    }

    fn look_or_edit(&mut self, choices: &mut Unstructured) -> Result<()> {
        let (x, y) = self.place(choices)?;
        let region = region_around(&x, &y, choices)?;
        let cells = match choices.int_in_range(0..=6)? {
            0 => Pattern::default(),
            1 => Pattern::from_cells([(0, 0, 1)]).unwrap(),
            2 | 3 => part(choices)?,
            4 => {
                self.copy(&region);
                return Ok(());
            }
            view => {
                let mut viewport = Viewport::new(48, 40);
                let bounds = self.expected.pattern().bounds().filter(|_| view == 5);
                viewport.fit(&bounds.unwrap_or(region), 2);
                self.draw(&viewport);
                return Ok(());
            }
        };
        self.paste(&region, &cells.translate(x, y).unwrap());
        Ok(())
    }

    /// Near the origin, or near an edge of the pattern, where its ships are.
    fn place(&self, choices: &mut Unstructured) -> Result<(Int, Int)> {
        let bounds = bounds(self.expected.pattern());
        let mut along = |first: &Int, last: Int| {
            let near = choices.choose(&[Int::ZERO, Int::ZERO, first.clone(), last])?.clone();
            Ok(near + choices.int_in_range(-60..=60)?)
        };
        Ok((along(bounds.x(), bounds.right())?, along(bounds.y(), bounds.bottom())?))
    }

    fn advance(&mut self, generations: &Int, mut control: Control) {
        if self.work >= SEQUENCE_WORK {
            return;
        }
        let (start, engine) = (self.universe.generation(), self.universe.engine());
        let goal = &start + generations;
        let outcome = self.universe.advance_to(&goal, &mut control);
        let reached = self.universe.generation();
        self.log.push(format!("advance {generations}: {outcome:?} at {reached} from {engine}"));
        self.require(start <= reached && reached <= goal, "the generation");
        self.require(outcome.is_ok() == (reached == goal), "the outcome");
        outcome.unwrap_or_else(|error| self.note(&error));
        self.tally.long_jumps += u64::from(&reached - &start > 1_000_000.into());
        self.tally.engine_changes += u64::from(self.universe.engine() != engine);
        match self.step_by_reference(&reached).or_else(|| self.step_afresh(&reached)) {
            Some(cells) => self.expect(cells),
            // With nothing to compare with, later calls would prove nothing.
            None => self.work = SEQUENCE_WORK,
        }
    }

    fn step_by_reference(&mut self, generation: &Int) -> Option<Pattern> {
        let Self { expected, .. } = self;
        let count = u64::try_from(&(generation - expected.generation())).ok()?;
        let cost = u64::try_from(&((expected.pattern().population() + 1) * count)).ok()?;
        let is_far = |bounds: Rect| {
            [bounds.x(), bounds.y(), bounds.width(), bounds.height()].iter().any(|n| n.bits() > 60)
        };
        let is_table = expected.rule().table_text().is_some();
        if !(1..=8).contains(&count) || is_table || expected.pattern().bounds().is_some_and(is_far)
        {
            return None;
        }
        self.reference_cells_left = self.reference_cells_left.checked_sub(cost)?;
        let cells = expected.pattern().cells().ok()?;
        let next = reference::step_grid(
            &cells.into_iter().map(|(x, y, state)| ((x, y), state)).collect(),
            &reference::Rule::parse(&expected.rule().to_string()),
            &expected.topology().to_string(),
            (expected.generation().to_le_bytes()[0] % 2).into(),
            count,
        );
        Pattern::from_cells(next.into_iter().map(|((x, y), state)| (x, y, state))).ok()
    }

    fn step_afresh(&mut self, generation: &Int) -> Option<Pattern> {
        let other = match self.universe.engine() {
            EngineKind::HashLife => EngineKind::Tiles,
            _ => EngineKind::HashLife,
        };
        // Other engines cannot follow HashLife's jumps, or hold all of its patterns.
        let is_modest = self.expected.pattern().population() < 20_000.into();
        let engines =
            [other, EngineKind::Dense, EngineKind::Auto].into_iter().filter(
                |&engine| match engine {
                    EngineKind::Tiles => is_modest,
                    EngineKind::Dense => {
                        self.expected.topology().width().is_some_and(|width| width < 1000)
                    }
                    _ => true,
                },
            );
        for engine in engines {
            let options = Options::new().engine(engine).threads(1).memory(64 << 20);
            let Ok(mut fresh) = Universe::new(self.expected.clone(), &options) else { continue };
            let calls = if engine == EngineKind::Auto { 20 } else { 1 };
            let mut control = Control::new().allowance(calls * self.call_work);
            match fresh.advance_to(generation, &mut control) {
                Ok(()) => return fresh.copy(None).ok(),
                Err(_) => self.work += calls * CALL_WORK,
            }
        }
        None
    }

    fn paste(&mut self, region: &Rect, cells: &Pattern) {
        let outcome = self.universe.paste(region, cells);
        self.log.push(format!("paste {cells:?} into {region:?}: {outcome:?}"));
        let old = self.expected.pattern();
        match outcome {
            Ok(()) => {
                self.tally.pastes += 1;
                let kept = old.difference(&old.crop(region).unwrap()).unwrap();
                self.expect(kept.union(&cells.crop(region).unwrap()).unwrap());
            }
            Err(error) => {
                self.expect(old.clone());
                self.note(&error);
            }
        }
    }

    fn copy(&mut self, region: &Rect) {
        self.log.push(format!("copy {region:?}"));
        match self.universe.copy(Some(region)) {
            Ok(copy) => {
                self.require(copy == self.expected.pattern().crop(region).unwrap(), "the copy")
            }
            Err(error) => self.note(&error),
        }
        self.expect(self.expected.pattern().clone());
    }

    fn draw(&mut self, viewport: &Viewport) {
        self.log.push(format!("draw {viewport:?}"));
        let (palette, grid) =
            (Palette::new(self.expected.rule(), Theme::Dark), self.expected.topology());
        let mut expected = vec![0; 4 * (viewport.width() * viewport.height()) as usize];
        let mut drawn = expected.clone();
        viewport.draw_pattern(self.expected.pattern(), grid, &palette, &mut expected).unwrap();
        match viewport.draw(&self.universe, &palette, &mut drawn) {
            // A pixel that covers several states may show any of them.
            Ok(()) if viewport.scale() > 0 && self.expected.rule().states() > 2 => {}
            Ok(()) => self.require(drawn == expected, "the picture"),
            Err(error) => self.note(&error),
        }
        self.expect(self.expected.pattern().clone());
    }

    /// Checks that the universe now has these cells, less any that are outside its grid.
    fn expect(&mut self, cells: Pattern) {
        let (rule, topology) = (self.expected.rule().clone(), self.expected.topology().clone());
        self.expected = Document::new(cells, rule, topology).unwrap();
        self.expected.set_generation(self.universe.generation());
        let cells = self.expected.pattern().clone();
        self.require(self.universe.population() == cells.population(), "the population");
        self.require(self.universe.bounds() == cells.bounds(), "the bounds");
        match self.universe.copy(None) {
            Ok(copy) => self.require(copy == cells, "the cells"),
            Err(error) => self.note(&error),
        }
        self.tally.checked_calls += 1;
        let population = u64::try_from(&cells.population().min(20_000.into())).unwrap();
        self.work += 100_000 + self.call_work.abs_diff(CALL_WORK) + 200 * population;
    }

    fn note(&mut self, error: &Error) {
        match error.kind() {
            ErrorKind::Paused => self.tally.pauses += 1,
            ErrorKind::Cancelled => self.tally.cancels += 1,
            ErrorKind::Memory if self.is_memory_tight => self.tally.memory_errors += 1,
            // An engine that was asked for by name may be unable to hold what others could.
            ErrorKind::Memory | ErrorKind::Limit => {}
            _ => self.require(false, &error.to_string()),
        }
    }

    #[track_caller]
    fn require(&self, holds: bool, what: &str) {
        assert!(holds, "{}\nwrong: {what}", self.log.join("\n"));
    }
}

/// From hundreds of generations to far more than 64 bits hold.
fn jump(choices: &mut Unstructured) -> Result<Int> {
    let exponent = *choices.choose(&[6, 12, 15, 16, 18, 20, 24, 30, 40, 55, 58, 70])?;
    // Multiples of the common periods let an engine skip the most.
    let factor = *choices.choose(&[1, 5, 3, 24, 30, 120])?;
    Ok((Int::from(factor) << exponent) + *choices.choose(&[0, 0, 1, 2, 7, 100])?)
}

fn region_around(x: &Int, y: &Int, choices: &mut Unstructured) -> Result<Rect> {
    let (width, height) = (choices.int_in_range(1..=200)?, choices.int_in_range(1..=200)?);
    Ok(Rect::new(x - width / 2, y - height / 2, width, height))
}
