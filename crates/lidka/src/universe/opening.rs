//! Which engine a pattern starts on.

use crate::EngineKind::{self, Dense, HashLife, Tiles};
use crate::engine::{Setup, dense};
use crate::{Pattern, Rect, Topology};

/// On a finite grid up to this many cells, the dense engine is fast however empty it is.
const SMALL_GRID_CELLS: f64 = (1 << 18) as f64;

/// A pattern that occupies this share of the dense engine's window starts there.
const CROWDED_SHARE: f64 = 0.6;

/// The engines to start with, in the order to try them.
pub(super) fn favourites(pattern: &Pattern, topology: &Topology, setup: &Setup) -> [EngineKind; 3] {
    let occupied_cells = pattern.block_count() as f64 * 64.0;
    let bounds = pattern.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
    let is_crowded = if *topology == Topology::PLANE {
        // A tree far smaller than its cells repeats itself, which is what HashLife lives on.
        if occupied_cells > 1e6 && occupied_cells > 64.0 * pattern.size_bytes() as f64 {
            return [HashLife, Tiles, Dense];
        }
        occupied_cells > CROWDED_SHARE * dense::window(&bounds, topology, setup).area().to_f64()
    } else {
        topology.fit(&bounds.grown(&50.into())).area().to_f64()
            <= SMALL_GRID_CELLS.max(occupied_cells * 64.0)
    };
    if is_crowded { [Dense, Tiles, HashLife] } else { [Tiles, HashLife, Dense] }
}
