//! All that one picture or frame shows: the cells, their trail, and the counter below them.

use super::counter::{Counter, Label};
use super::framing::{DefaultSize, checked_size};
use super::{LINED_CELL_PIXELS, Picture};
use crate::pattern::Raster;
use crate::picture::frame::RasterFrame;
use crate::picture::palette::{BEYOND_GRID, ColorId, TEXT};
use crate::picture::{Palette, Viewport};
use crate::{Document, Int, Pattern, Rect, Result, Topology};

/// What the frames of an animation have in common.
pub(super) struct ImageLayout {
    /// The window on the cells of the first frame.
    pub(super) viewport: Viewport,
    pub(super) palette: Palette,
    counter: Option<Counter>,
}

pub(super) struct Image {
    pub(super) cells: RasterFrame,
    pub(super) label: Option<Label>,
}

impl Picture {
    /// The layout for live cells within `bounds`, from the first of `generations` to the last.
    pub(super) fn layout(
        &self,
        bounds: Option<Rect>,
        document: &Document,
        default: DefaultSize,
        generations: [&Int; 2],
    ) -> Result<ImageLayout> {
        let mut viewport = self.viewport(bounds.clone(), document, default)?;
        let (width, height) = (viewport.width(), viewport.height());
        let counter = || Counter::new((width, height), self.size.is_some(), generations);
        let counter = self.counter.then(counter).transpose()?;
        match counter {
            Some(counter) if self.size.is_some() => {
                let above = self.clone().size(width.into(), (height - counter.height()).into());
                viewport = above.viewport(bounds, document, default)?;
            }
            Some(counter) => {
                viewport.resize(width.max(counter.width), height);
                checked_size(viewport.width().into(), (height + counter.height()).into())?;
            }
            None => {}
        }
        let grid_lines = self.grid_lines.unwrap_or(viewport.cell_pixels() >= LINED_CELL_PIXELS);
        let palette = Palette::new(document.rule(), self.theme).grid_lines(grid_lines);
        Ok(ImageLayout { viewport, palette, counter })
    }
}

impl ImageLayout {
    /// The width and height in pixels.
    pub(super) fn size(&self) -> (u32, u32) {
        (self.viewport.width(), self.viewport.height() + self.counter.map_or(0, Counter::height))
    }

    pub(super) fn image(
        &self,
        viewport: &Viewport,
        topology: &Topology,
        add_cells: &dyn Fn(&mut Raster) -> Result<()>,
        trail: Option<&Pattern>,
        generation: &Int,
    ) -> Result<Image> {
        let mut cells = viewport.frame(topology, add_cells)?;
        if let Some(trail) = trail {
            cells.trail = Some(viewport.frame(topology, &|it| it.add_pattern(trail))?.raster);
        }
        Ok(Image { cells, label: self.counter.map(|counter| counter.label(generation)) })
    }
}

impl Image {
    /// The width and height in pixels.
    pub(super) fn size(&self) -> (usize, usize) {
        (self.cells.width, self.cells.height + self.label.as_ref().map_or(0, |label| label.height))
    }

    /// For each colour, whether painting may use it.
    pub(super) fn used_colors(&self, palette: &Palette) -> Vec<bool> {
        let mut is_used = self.cells.used_colors(palette);
        is_used[usize::from(TEXT)] = self.label.is_some();
        is_used
    }

    /// Sets each of `pixels` to the entry of `values` for its colour.
    pub(super) fn paint<T: Copy>(&self, palette: &Palette, values: &[T], pixels: &mut [T]) {
        let (width, color) = (self.cells.width, |id: ColorId| values[usize::from(id)]);
        let (above, strip) = pixels.split_at_mut(width * self.cells.height);
        self.cells.paint(palette, values, above);
        let Some(label) = &self.label else { return };
        strip.fill(color(BEYOND_GRID));
        for (x, y) in label.dots() {
            for row in strip.chunks_mut(width).skip(y).take(label.dot_pixels) {
                row[x..x + label.dot_pixels].fill(color(TEXT));
            }
        }
    }
}
