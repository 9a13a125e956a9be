//! Drawing what a viewport shows.

use super::{CENTRE_ROW, Viewport};
use crate::budget::Budget;
use crate::pattern::Raster;
use crate::picture::Palette;
use crate::picture::frame::{HexagonLayout, Layout, RasterFrame, SquareLayout};
use crate::{Error, Int, Pattern, Rect, Result, Topology, Universe};
use std::ops::Range;

type AddCells<'a> = &'a dyn Fn(&mut Raster) -> Result<()>;

impl Viewport {
    /// Draws a universe into rows of red, green, blue and alpha bytes.
    ///
    /// # Errors
    /// If `rgba` has not four bytes for each pixel, or memory runs out.
    pub fn draw(&self, universe: &Universe, palette: &Palette, rgba: &mut [u8]) -> Result<()> {
        self.paint(universe.topology(), &|raster| universe.draw_raster(raster), palette, rgba)
    }

    /// Draws a pattern that lies on `topology`, as [`draw`](Self::draw) does a universe.
    ///
    /// # Errors
    /// If `rgba` has not four bytes for each pixel, or memory runs out.
    pub fn draw_pattern(
        &self,
        pattern: &Pattern,
        topology: &Topology,
        palette: &Palette,
        rgba: &mut [u8],
    ) -> Result<()> {
        self.paint(topology, &|raster| raster.add_pattern(pattern), palette, rgba)
    }

    fn paint(
        &self,
        grid: &Topology,
        add: AddCells,
        palette: &Palette,
        rgba: &mut [u8],
    ) -> Result<()> {
        let ([width, height], len) = (self.size, rgba.len());
        if 4 * u128::from(width) * u128::from(height) != len as u128 {
            let message = format!("{width} x {height} pixels of 4 bytes do not make {len} bytes");
            return Err(Error::invalid(message));
        }
        self.frame(grid, add)?.paint(palette, &palette.rgba, rgba.as_chunks_mut().0);
        Ok(())
    }

    pub(in crate::picture) fn frame(
        &self,
        topology: &Topology,
        add_cells: AddCells,
    ) -> Result<RasterFrame> {
        let region = self.raster_region();
        let count = |cells: &Int| usize::try_from(&(cells >> self.scale));
        let raster_size = (count(region.width())?, count(region.height())?);
        let mut raster =
            Raster::new((region.x(), region.y()), raster_size, self.scale, &Budget::default())?;
        add_cells(&mut raster)?;

        let (left, top) = self.pixel_of(region.x(), region.y());
        let grid = topology.fit(&region);
        let layout = match self.lattice() {
            Some(lattice) => Layout::Hexagons(HexagonLayout {
                lattice,
                corner: [i64::try_from(&-left)?, i64::try_from(&-top)?],
                grid: self.elements_of(&grid, &region),
            }),
            None => Layout::Squares(SquareLayout {
                cell_pixels: self.cell_pixels as usize,
                hidden: (usize::try_from(&-left)?, usize::try_from(&-top)?),
                grid_columns: self.seen_span(0, &grid),
                grid_rows: self.seen_span(1, &grid),
            }),
        };
        let (width, height) = (self.width() as usize, self.height() as usize);
        Ok(RasterFrame { raster, trail: None, raster_size, width, height, layout })
    }

    /// The cells to draw. Hexagons start on an even row, since only those lie as row 0 does.
    fn raster_region(&self) -> Rect {
        let region = self.region();
        if !self.is_hexagonal || !((region.y() - CENTRE_ROW) >> self.scale).is_odd() {
            return region;
        }
        let top = region.y() - Int::power_of_two(self.scale);
        Rect::from_edges(region.x().clone(), top, region.right(), region.bottom())
    }

    /// The columns and rows of a raster on `raster_region` that hold some of `region`.
    fn elements_of(&self, region: &Rect, raster_region: &Rect) -> [Range<i64>; 2] {
        let Some(common) = region.intersection(raster_region) else { return [0..0, 0..0] };
        let common = common.moved(&-raster_region.x(), &-raster_region.y());
        let element = |cell: &Int| (cell >> self.scale).saturating_u64() as i64;
        [(common.x(), common.right()), (common.y(), common.bottom())]
            .map(|(start, end)| element(start)..element(&(end - 1)) + 1)
    }

    /// The corners of the edge around `region`, in pixels, if the cells are laid out as hexagons.
    #[cfg(feature = "internal")]
    pub(crate) fn hexagonal_outline(&self, region: &Rect) -> Option<Vec<[f64; 2]>> {
        let (lattice, seen) = (self.lattice()?, self.raster_region());
        // A large region is cut off, far enough out that the cut does not show while a zoom glides.
        // An even margin keeps the first row even.
        let margin = seen.width().max(seen.height()) >> (self.scale + 2) << (self.scale + 1);
        let near = seen.grown(&margin);
        let [columns, rows] = self.elements_of(region, &near);
        let (left, top) = self.pixel_of(near.x(), near.y());
        let (left, top) = (left.to_f64(), top.to_f64());
        Some(lattice.outline(columns, rows).into_iter().map(|[x, y]| [left + x, top + y]).collect())
    }
}
