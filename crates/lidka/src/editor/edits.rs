//! Changing cells. Each edit replaces one region, so its cost does not depend on the rest.

use super::log::{Action, Patch, Version};
use super::{Editor, Selection};
use crate::{Error, Int, Pattern, Rect, Result};

impl Editor {
    /// The state of one cell.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn cell(&self, x: &Int, y: &Int) -> Result<u8> {
        Ok(self.universe.copy(Some(&Rect::new(x, y, 1, 1)))?.get(x, y))
    }

    /// Gives a cell its next state, or state 0 after the last. Playing goes on.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn toggle(&mut self, x: &Int, y: &Int) -> Result<()> {
        let state = (u16::from(self.cell(x, y)?) + 1) % self.universe.rule().states();
        let cell = (x.clone(), y.clone());
        self.end_change();
        self.draw_line(&cell, &cell, state as u8)?;
        self.end_change();
        Ok(())
    }

    /// Sets the cells on a line. Lines are one change until [`end_change`](Self::end_change).
    ///
    /// # Errors
    /// If the rule lacks the state, or the line is far longer than any screen.
    pub fn draw_line(&mut self, from: &(Int, Int), to: &(Int, Int), state: u8) -> Result<()> {
        let length = |cells: Int| {
            let cells = cells.to_i64().filter(|cells| cells.unsigned_abs() < 1 << 16);
            cells.ok_or_else(|| Error::limit("the line is too long to draw"))
        };
        let (dx, dy) = (length(&to.0 - &from.0)?, length(&to.1 - &from.1)?);
        // Hexagons do not touch toward the NE and SW, so a line that way has no diagonal steps.
        let is_stepped = dx * dy < 0 && self.universe.rule().is_hexagonal();
        let steps = if is_stepped { dx.abs() + dy.abs() } else { dx.abs().max(dy.abs()).max(1) };
        let nearest = |length: i64, step: i64| (2 * length * step + steps).div_euclid(2 * steps);
        let dots = (0..=steps).map(|step| {
            let x = nearest(dx, step);
            let y = if is_stepped { dy.signum() * (step - x.abs()) } else { nearest(dy, step) };
            (x, y, state.max(1))
        });
        let line = Pattern::from_cells(dots)?.translate(&from.0, &from.1)?;
        let Some(region) = line.bounds() else { return Ok(()) };
        let selected = self.selection.clone();
        self.forget_moved_cells();
        self.edit(Action::Draw, &region, selected, |old| {
            if state == 0 { old.difference(&line) } else { line.union(old) }
        })
    }

    /// Ends a stroke or a move, so that the next one is undone by itself.
    pub fn end_change(&mut self) {
        self.log.open_to.take_if(|action| *action != Action::Run);
    }

    /// Replaces the cells of `region` by what `change` makes of them. `selected` is the selection
    /// that undo brings back.
    pub(super) fn edit(
        &mut self,
        action: Action,
        region: &Rect,
        selected: Option<Selection>,
        change: impl FnOnce(&Pattern) -> Result<Pattern>,
    ) -> Result<()> {
        self.replay = None;
        let Some(region) = self.on_grid(region) else { return Ok(()) };
        let before = self.universe.copy(Some(&region))?;
        let after = change(&before)?.crop(&region)?;
        if after == before {
            return Ok(());
        }
        let patch = Patch { region, before, after };
        let extended = self.extended_edit(action, &patch)?;
        self.apply(&patch)?;
        let version = match extended {
            Some(version) => {
                self.log.versions.remove(&self.version);
                version
            }
            None => Version::Edit { base: self.moment(), patch },
        };
        self.version = self.log.add(version);
        if self.log.chain_is_too_long(self.version)
            && let Ok(document) = self.universe.document()
        {
            self.version = self.log.add(Version::Start(document));
        }
        self.playback.restart_hyperspeed();
        self.record(action, selected);
        Ok(())
    }

    /// The edit under way together with `patch`, if that continues it.
    fn extended_edit(&self, action: Action, patch: &Patch) -> Result<Option<Version>> {
        let Version::Edit { base, patch: first } = &self.log.versions[&self.version] else {
            return Ok(None);
        };
        if self.log.open_to != Some(action) {
            return Ok(None);
        }
        let (region, budget) = (first.region.union(&patch.region), &self.options.budget());
        let now = self.universe.copy(Some(&region))?;
        let before = now.pasted(&first.region, &first.before, budget)?;
        let after = now.pasted(&patch.region, &patch.after, budget)?;
        Ok(Some(Version::Edit { base: base.clone(), patch: Patch { region, before, after } }))
    }

    pub(super) fn apply(&mut self, patch: &Patch) -> Result<()> {
        self.universe.paste(&patch.region, &patch.after)?;
        if let Some(population) = &mut self.population {
            *population += patch.after.population() - patch.before.population();
        }
        Ok(())
    }

    pub(super) fn on_grid(&self, region: &Rect) -> Option<Rect> {
        self.universe.topology().fit(region).intersection(region)
    }
}
