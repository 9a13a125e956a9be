//! Which engines can run a pattern, and which it starts on.

use super::bounded_grid::clearance;
use crate::EngineKind::{self, Dense, HashLife, Tiles};
use crate::engine::{Setup, dense, tiles};
use crate::{Error, Int, Pattern, Rect, Result, Rule, Topology};

/// On a finite grid up to this many cells, the dense engine is fast however empty it is.
const SMALL_GRID_CELLS: f64 = (1 << 18) as f64;

/// How far a pattern is expected to grow on each side.
const GROWTH_MARGIN_CELLS: i32 = 50;

/// A pattern that occupies this share of the dense engine's window starts there.
const CROWDED_SHARE: f64 = 0.6;

/// Tiles are slow beside an edge, so a pattern this close to one starts dense at a far lower share.
const EDGE_CELLS: i32 = 16;
const CROWDED_SHARE_AT_EDGE: f64 = 1.0 / 64.0;

/// A pattern of this many blocks starts on HashLife if its squares repeat this often. Chaos and
/// ash show next to no repetition.
const REGULAR_BLOCKS: u64 = 2048;
const REGULAR_REPETITION: f64 = 1.2;

/// Streams of ships start on tiles all the same, unless they have more blocks than this for each
/// distinct square. Then HashLife could finish a short run before tiles had loaded them.
const MOST_STREAM_BLOCKS_PER_BRANCH: u64 = 4;

/// Fails if `wanted` cannot run this rule on this grid, and narrows `Auto` if only one engine can.
pub(super) fn allowed(wanted: EngineKind, rule: &Rule, topology: &Topology) -> Result<EngineKind> {
    let fills_space = rule.fills_empty_space_on(topology);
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
pub(super) fn candidates(
    pattern: &Pattern,
    generation: &Int,
    topology: &Topology,
    setup: &Setup,
) -> [EngineKind; 3] {
    let occupied_cells = pattern.block_count() as f64 * 64.0;
    let bounds = pattern.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
    let is_crowded = if *topology == Topology::PLANE {
        let survey = pattern.survey();
        let is_streams = || {
            survey.blocks / MOST_STREAM_BLOCKS_PER_BRANCH < survey.branches
                && tiles::is_mostly_streams(pattern, generation.is_odd().into(), setup)
                    .unwrap_or(false)
        };
        if survey.blocks >= REGULAR_BLOCKS
            && survey.repetition > REGULAR_REPETITION
            && !is_streams()
        {
            return [HashLife, Tiles, Dense];
        }
        occupied_cells > CROWDED_SHARE * dense::window(&bounds, topology, setup).area().to_f64()
    } else {
        let cells = topology.fit(&bounds.grown(&GROWTH_MARGIN_CELLS.into())).area().to_f64();
        let is_at_edge = clearance(topology, &bounds) < EDGE_CELLS.into();
        cells <= SMALL_GRID_CELLS
            || occupied_cells
                > cells * if is_at_edge { CROWDED_SHARE_AT_EDGE } else { CROWDED_SHARE }
    };
    if is_crowded { [Dense, Tiles, HashLife] } else { [Tiles, HashLife, Dense] }
}
