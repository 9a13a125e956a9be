//! Which engines can run a pattern, and which it starts on.

use crate::EngineKind::{self, Dense, HashLife, Tiles};
use crate::engine::{Setup, dense};
use crate::{Error, Pattern, Rect, Result, Rule, Topology};

/// On a finite grid up to this many cells, the dense engine is fast however empty it is.
const SMALL_GRID_CELLS: f64 = (1 << 18) as f64;

/// How far a pattern is expected to grow on each side.
const GROWTH_MARGIN_CELLS: i32 = 50;

/// A pattern that occupies this share of the dense engine's window starts there.
const CROWDED_SHARE: f64 = 0.6;

/// Fails if `wanted` cannot run this rule on this grid, and narrows `Auto` if only one engine can.
pub(super) fn allowed(wanted: EngineKind, rule: &Rule, topology: &Topology) -> Result<EngineKind> {
    // A board holds true states, so under B0 its empty space comes alive.
    let has_live_background = rule.background_is_live(false) || rule.background_is_live(true);
    let fills_space = topology.is_board() && has_live_background || rule.fills_empty_space();
    let reason = match wanted {
        Tiles | HashLife if fills_space => {
            "needs empty space to stay empty, and on this grid the rule fills it"
        }
        HashLife if *topology != Topology::PLANE => "runs only on the unbounded plane",
        _ => return Ok(if fills_space { Dense } else { wanted }),
    };
    Err(Error::unsupported(format!("the {wanted} engine {reason}; use the auto or dense engine")))
}

/// The engines to start with, in the order to try them.
pub(super) fn candidates(pattern: &Pattern, topology: &Topology, setup: &Setup) -> [EngineKind; 3] {
    let occupied_cells = pattern.block_count() as f64 * 64.0;
    let bounds = pattern.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
    let is_crowded = if *topology == Topology::PLANE {
        // A tree far smaller than its cells has many equal squares, which suits HashLife.
        if occupied_cells > 1e6 && occupied_cells > 64.0 * pattern.size_bytes() as f64 {
            return [HashLife, Tiles, Dense];
        }
        occupied_cells > CROWDED_SHARE * dense::window(&bounds, topology, setup).area().to_f64()
    } else {
        topology.fit(&bounds.grown(&GROWTH_MARGIN_CELLS.into())).area().to_f64()
            <= SMALL_GRID_CELLS.max(occupied_cells * 64.0)
    };
    if is_crowded { [Dense, Tiles, HashLife] } else { [Tiles, HashLife, Dense] }
}
