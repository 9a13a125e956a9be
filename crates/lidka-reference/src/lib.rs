//! Slow, plain steppers that Lidka's tests compare against.
//!
//! Nothing here is shared with the library: rules are parsed and edges are joined a second time,
//! in the most direct way, so that one mistake is unlikely to be made twice. Bad input panics.

mod grid;
mod history;
pub mod outside;
pub mod random;
mod range;
mod rule;
mod von_neumann;

use std::collections::{BTreeMap, BTreeSet};

use grid::Grid;
pub use rule::{Neighbours, Rule};

/// The state of each cell that is not 0, by (x, y).
pub type Cells = BTreeMap<(i64, i64), u8>;

/// Steps the unbounded plane. Under B0, `cells` and the result are the cells that differ from the
/// background, as in Golly.
pub fn step_plane(cells: &Cells, rule: &Rule, first_generation: u64, count: u64) -> Cells {
    step_grid(cells, rule, "", first_generation, count)
}

/// Steps the Golly grid with the given suffix, such as `:K10*,8`, in Golly's coordinates. Cells
/// are relative to the background, as in [`step_plane`].
pub fn step_grid(
    cells: &Cells,
    rule: &Rule,
    suffix: &str,
    first_generation: u64,
    count: u64,
) -> Cells {
    let grid = Grid::parse(suffix);
    let mut cells = cells.clone();
    cells.retain(|&position, &mut state| state != 0 && grid.contains(position));
    for generation in first_generation..first_generation + count {
        cells = step_once(&cells, rule, &grid, generation);
    }
    cells
}

fn step_once(cells: &Cells, rule: &Rule, grid: &Grid, generation: u64) -> Cells {
    let reach = rule.reach() as i64;
    let [background, next_background] =
        [generation, generation + 1].map(|it| rule.background(it, grid.is_plane()));
    let shown = grid.with_border(cells, reach);
    let mut candidates = BTreeSet::new();
    if rule.next(&|_, _| background) != next_background {
        candidates.extend(grid.positions());
    } else {
        for &(x, y) in shown.keys() {
            for dy in -reach..=reach {
                candidates.extend((-reach..=reach).map(|dx| (x + dx, y + dy)));
            }
        }
    }
    let mut next = Cells::new();
    for (x, y) in candidates.into_iter().filter(|&position| grid.contains(position)) {
        let at = |dx, dy| shown.get(&(x + dx, y + dy)).unwrap_or(&0) ^ background;
        let state = rule.next_at(grid.distance_from_corner(x, y), &at) ^ next_background;
        if state != 0 {
            next.insert((x, y), state);
        }
    }
    next
}

/// Steps a board of true states, stored row by row, that wraps or has dead cells beyond its edges.
pub fn step_board(
    cells: &[u8],
    width: usize,
    height: usize,
    rule: &Rule,
    wrap: bool,
    count: u64,
) -> Vec<u8> {
    assert_eq!(cells.len(), width * height);
    let (width, height) = (width as i64, height as i64);
    let mut cells = cells.to_vec();
    for _ in 0..count {
        let at = |x: i64, y: i64| {
            if (0..width).contains(&x) && (0..height).contains(&y) {
                cells[(y * width + x) as usize]
            } else if wrap {
                cells[(y.rem_euclid(height) * width + x.rem_euclid(width)) as usize]
            } else {
                0
            }
        };
        let positions = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        cells = positions.map(|(x, y)| rule.next_at(x + y, &|dx, dy| at(x + dx, y + dy))).collect();
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    fn live(positions: &[(i64, i64)]) -> Cells {
        positions.iter().map(|&position| (position, 1)).collect()
    }

    #[test]
    fn a_glider_crosses_the_plane_and_circles_a_torus() {
        let glider = live(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]);
        let moved = glider.keys().map(|&(x, y)| ((x + 1, y + 1), 1)).collect();
        assert_eq!(step_plane(&glider, &Rule::parse("B3/S23"), 0, 4), moved);
        assert_eq!(step_grid(&glider, &Rule::parse("23/3"), ":T8,8", 0, 32), glider);
    }

    #[test]
    fn b0_populations_are_gollys() {
        let pentomino = live(&[(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)]);
        let rule = Rule::parse("B03/S23");
        let populations =
            [0, 1, 2, 3, 4].map(|count| step_plane(&pentomino, &rule, 0, count).len());
        assert_eq!(populations, [5, 15, 5, 20, 10]);
    }
}
