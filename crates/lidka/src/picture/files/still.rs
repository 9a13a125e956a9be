//! The picture of one generation.

use super::image::Image;
use super::trail::TrailRun;
use super::{Picture, Rendered, framing};
use crate::pattern::Raster;
use crate::picture::Palette;
use crate::{Control, Document, Options, Result};

impl Picture {
    pub(super) fn still(
        &self,
        start: &Document,
        options: &Options,
        control: &mut Control,
    ) -> Result<(Image, Palette, Rendered)> {
        let generation = &(start.generation() + &self.generations);
        let layout = |bounds| self.layout(bounds, start, framing::STILL, [generation; 2]);
        let fixed = self.fixed_region(start.topology()).map(|_| layout(None)).transpose()?;
        let (document, trail) = if self.generations.is_zero() {
            (start.clone(), None)
        } else {
            let view = fixed.as_ref().map(|layout| layout.viewport.region());
            let mut run = TrailRun::new(start, self.history, view, options)?;
            run.advance_to(generation, control)?;
            (run.universe.document()?, run.trail()?)
        };
        let (pattern, mut rendered) = (document.pattern(), Rendered::default());
        let layout = match (fixed, trail.as_ref().unwrap_or(pattern).bounds()) {
            (Some(layout), _) => layout,
            (None, None) => layout(None)?,
            (None, Some(whole)) => {
                let first = if self.history { start } else { &document };
                let rest =
                    self.frame_without_ships([first, &document], &whole, options, control)?;
                rendered.leaves_ships_out = rest.is_some();
                layout(rest.or(Some(whole)))?
            }
        };
        let add_cells = |raster: &mut Raster| raster.add_pattern(pattern);
        let (viewport, topology) = (&layout.viewport, start.topology());
        let image = layout.image(viewport, topology, &add_cells, trail.as_ref(), generation)?;
        Ok((image, layout.palette, rendered))
    }
}
