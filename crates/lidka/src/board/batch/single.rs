//! One board at a time, in the dense engine.

use super::{BoardShape, Group};
use crate::engine::{Engine, Setup, dense};
use crate::pattern::Bitmap;
use crate::pattern::block::planes_for;
use crate::{Control, Int, Pattern, Result};

const WORK_TO_START: f64 = 5000.0;
const WORK_PER_COPY: f64 = 1000.0;
const WORK_PER_COPIED_CELL: f64 = 0.15;
const LEAST_WORK_PER_GENERATION: f64 = 20.0;
/// By then most boards have entered a cycle, and the engine has found it.
const GENERATIONS_TO_CYCLE: f64 = 20_000.0;

/// Roughly what one board takes.
pub(super) fn work(cells: f64, work_per_cell: f64, frames: f64, generations_per_frame: f64) -> f64 {
    let per_generation = LEAST_WORK_PER_GENERATION + cells * work_per_cell;
    let stepping = generations_per_frame.min(GENERATIONS_TO_CYCLE) * per_generation;
    WORK_TO_START + frames * (stepping + WORK_PER_COPY + cells * WORK_PER_COPIED_CELL)
}

struct SingleBoard {
    shape: BoardShape,
    setup: Setup,
    engine: Option<Box<dyn Engine>>,
}

pub(super) fn boxed(shape: BoardShape, setup: Setup) -> Box<dyn Group> {
    Box::new(SingleBoard { shape, setup, engine: None })
}

impl SingleBoard {
    fn engine(&mut self) -> &mut dyn Engine {
        self.engine.as_deref_mut().expect("a board is loaded first")
    }
}

impl Group for SingleBoard {
    fn load(&mut self, board: &[u8], _: usize) -> Result<()> {
        self.engine = None;
        let Self { shape, setup, .. } = self;
        let planes = planes_for((setup.states - 1) as u8);
        let mut bitmap = Bitmap::new(shape.width, shape.height, planes, &setup.budget)?;
        bitmap.pack_bytes(board, setup.simd);
        let pattern = Pattern::from_bitmap(bitmap, Int::ZERO, Int::ZERO);
        self.engine = Some(dense::boxed(&pattern, &Int::ZERO, &shape.topology(), setup)?);
        Ok(())
    }

    fn advance(&mut self, generations: &Int, control: &mut Control) -> Result<()> {
        let engine = self.engine();
        engine.advance_to(&(engine.generation() + generations), control)
    }

    fn store(&mut self, board: &mut [u8]) -> Result<()> {
        let bitmap = self.engine().copy(None)?.bitmap(&self.shape.area(), &self.setup.budget)?;
        bitmap.unpack_bytes(board, self.setup.simd);
        Ok(())
    }
}
