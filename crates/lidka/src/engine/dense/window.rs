//! A finite grid that follows the pattern along the infinite sides of a topology.
//!
//! It is exact while the pattern keeps clear of the window's edges, so it steps no further than
//! light could travel to one, then checks the bounds again, and moves to a new window when it must.

use super::{FiniteGrid, Joins};
use crate::engine::{Engine, Setup};
use crate::kernel::Plan;
use crate::pattern::Raster;
use crate::{Control, Edges, Int, Pattern, Rect, Result, Topology};

/// Moving to a new window: choosing its layout, and copying the cells out and in.
const MOVE_WORK: f64 = 50_000.0;
const MOVE_WORK_PER_CELL: f64 = 0.2;

pub(super) struct MovingWindow {
    grid: FiniteGrid,
    topology: Topology,
    setup: Setup,
}

/// The room to leave around a pattern. Bit boards step fast, so for them moving costs more.
fn margin(bounds: &Rect, setup: &Setup) -> Int {
    let size = bounds.width().min(bounds.height());
    match &setup.plan {
        Plan::Bits(_) => (size >> 4).clamp(40.into(), (size >> 5).max(96.into())),
        Plan::Bytes(kernel) => (size >> 6).max((3 * kernel.reach() + 8).into()),
    }
}

/// The window for a pattern with these bounds.
pub(crate) fn fitted(bounds: &Rect, topology: &Topology, setup: &Setup) -> Rect {
    topology.fit(&bounds.grown(&margin(bounds, setup)))
}

impl MovingWindow {
    /// The window is fitted to `bounds`, which must hold the pattern.
    pub(super) fn new(
        pattern: &Pattern,
        bounds: Option<Rect>,
        generation: &Int,
        topology: &Topology,
        setup: &Setup,
    ) -> Result<Self> {
        let area = bounds.map_or(Rect::new(0, 0, 0, 0), |bounds| fitted(&bounds, topology, setup));
        let wraps = [topology.width(), topology.height()]
            .map(|side| side.is_some() && topology.edges() == Some(Edges::Wrap));
        let grid = FiniteGrid::new(pattern, generation, area, &Joins::Straight(wraps), setup)?;
        Ok(Self { grid, topology: topology.clone(), setup: setup.clone() })
    }

    fn move_to(&mut self, bounds: Rect) -> Result<()> {
        let (pattern, generation) = (self.copy(None)?, self.generation());
        *self = Self::new(&pattern, Some(bounds), &generation, &self.topology, &self.setup)?;
        Ok(())
    }

    /// The cells between the pattern and the window's nearest edge along an infinite side.
    fn clearance(&self, bounds: &Rect) -> Int {
        let area = &self.grid.area;
        let across = (bounds.x() - area.x()).min(area.right() - bounds.right());
        let down = (bounds.y() - area.y()).min(area.bottom() - bounds.bottom());
        match (self.topology.width(), self.topology.height()) {
            (Some(_), _) => down,
            (_, Some(_)) => across,
            _ => across.min(down),
        }
    }
}

impl Engine for MovingWindow {
    fn advance_to(&mut self, generation: &Int, control: &mut Control) -> Result<()> {
        let reach = Int::from(self.setup.plan.reach());
        while self.generation() < *generation {
            let Some(bounds) = self.bounds() else {
                // An empty grid stays empty.
                self.grid.generation = generation.clone();
                break;
            };
            let is_near_edge =
                self.clearance(&bounds) < (margin(&bounds, &self.setup) >> 2).max(reach.clone());
            if is_near_edge
                || self.grid.area.area() > fitted(&bounds, &self.topology, &self.setup).area() * 2
            {
                self.move_to(bounds.clone())?;
                let cells = self.grid.area.area().to_f64();
                control
                    .spend((MOVE_WORK + MOVE_WORK_PER_CELL * cells) as u64, || self.generation())?;
            }
            let safe = self.clearance(&bounds).div_mod_floor(&reach).0;
            self.grid.advance_to(&(self.generation() + safe).min(generation.clone()), control)?;
        }
        Ok(())
    }

    fn generation(&self) -> Int {
        self.grid.generation()
    }

    fn population(&self) -> Int {
        self.grid.population()
    }

    fn bounds(&self) -> Option<Rect> {
        self.grid.bounds()
    }

    fn copy(&self, region: Option<&Rect>) -> Result<Pattern> {
        self.grid.copy(region)
    }

    fn paste(&mut self, region: &Rect, pattern: &Pattern) -> Result<()> {
        if let Some(added) = pattern.bounds().and_then(|bounds| bounds.intersection(region))
            && !self.grid.area.contains(&added)
        {
            self.move_to(self.bounds().map_or(added.clone(), |bounds| bounds.union(&added)))?;
        }
        self.grid.paste(region, pattern)
    }

    fn draw(&self, raster: &mut Raster) -> Result<()> {
        self.grid.draw(raster)
    }
}
