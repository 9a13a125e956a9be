//! Hexagonal viewports, which the public interface cannot make.

use super::hexagons::Lattice;
use super::palette::{BEYOND_GRID, GRID_LINE};
use super::{Palette, Theme, Viewport};
use crate::{Int, Options, Pattern, Rect, Rule, Soup, Topology};
use fastrand::Rng;
use std::collections::BTreeSet;

fn rule() -> Rule {
    "B2/S34H".parse().unwrap()
}

fn palette() -> Palette {
    Palette::new(&rule(), Theme::Dark)
}

fn hexagonal(width: u32, height: u32) -> Viewport {
    let mut viewport = Viewport::new(width, height);
    viewport.lay_out_for(&rule());
    viewport
}

fn random_viewport(rng: &mut Rng, around: &Rect) -> Viewport {
    let mut viewport = hexagonal(rng.u32(1..60), rng.u32(1..50));
    viewport.set_cell_pixels(rng.u32(1..20));
    viewport.zoom(rng.i32(-7..0) * rng.i32(0..2), 0, 0);
    viewport.look_at(around);
    viewport.pan(rng.i32(-20..20), rng.i32(-20..20));
    viewport
}

/// A coordinate that is near or very far, on either side of 0.
fn anywhere(rng: &mut Rng) -> Int {
    (Int::from(rng.i32(-1..=1)) << 200) + rng.i32(-99..99)
}

/// Each pixel's colour, and the cells that `cell_at` gives it.
fn drawn(
    viewport: &Viewport,
    pattern: &Pattern,
    grid: &Topology,
    palette: &Palette,
) -> Vec<([u8; 3], Rect)> {
    let (width, side) = (viewport.width(), Int::power_of_two(viewport.scale()));
    let mut rgba = vec![[0; 4]; (width * viewport.height()) as usize];
    viewport.draw_pattern(pattern, grid, palette, rgba.as_flattened_mut()).unwrap();
    let with_cells = |(index, [red, green, blue, _]): (u32, [u8; 4])| {
        let (x, y) = viewport.cell_at(index % width, index / width);
        ([red, green, blue], Rect::new(x, y, &side, &side))
    };
    (0..).zip(rgba).map(with_cells).collect()
}

#[test]
fn a_cell_touches_its_six_neighbours_and_no_others() {
    let neighbours = BTreeSet::from([[-1, -1], [0, -1], [-1, 0], [1, 0], [0, 1], [1, 1]]);
    for (side, row) in (2..40).flat_map(|side| [(side, -3), (side, 2)]) {
        let (lattice, reach) = (Lattice::new(side), 5 * i64::from(side));
        let (mut touched, mut area) = (BTreeSet::new(), 0);
        for (x, y) in (-reach..reach).flat_map(|x| (-reach..reach).map(move |y| (x, y))) {
            if lattice.cell_at(x, y) == [-1, row] {
                area += 1;
                let around = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
                let cells = around.map(|(x, y)| lattice.cell_at(x, y));
                touched.extend(cells.map(|[x, y]| [x + 1, y - row]));
            }
        }
        touched.remove(&[0, 0]);
        assert_eq!(touched, neighbours, "{side} pixels");
        assert!(area == lattice.width * lattice.row_pixels || side % 2 == 1, "{side} pixels");
    }
}

#[test]
fn a_hexagon_holds_the_pixels_that_are_nearest_to_its_middle() {
    for side in [6, 7, 16, 45] {
        let (lattice, width) = (Lattice::new(side), f64::from(side));
        for (x, y) in (-50..50).flat_map(|x| (-50..50).map(move |y| (x, y))) {
            let distance = |column: i64, row: i64| {
                let across = (x as f64 + 0.5) / width - (column as f64 - row as f64 / 2.0 + 0.5);
                let rows = (y as f64 + 0.5) / lattice.row_pixels as f64 - (row as f64 + 0.5);
                across * across + 0.75 * rows * rows
            };
            let [column, row] = lattice.cell_at(x, y);
            let others = (0..9).map(|at| distance(column + at % 3 - 1, row + at / 3 - 1));
            assert!(others.fold(f64::MAX, f64::min) > distance(column, row) - 1e-9);
        }
    }
}

#[test]
fn a_pixel_is_lit_exactly_if_one_of_its_cells_is_live() {
    let (rng, palette) = (&mut Rng::with_seed(1), palette());
    let soup = Soup::new(90, 90).density(0.2).seed(1).pattern(&Options::new()).unwrap();
    for _ in 0..60 {
        let pattern = soup.translate(anywhere(rng), anywhere(rng)).unwrap();
        let viewport = random_viewport(rng, &pattern.bounds().unwrap());
        for (color, cells) in drawn(&viewport, &pattern, &Topology::PLANE, &palette) {
            let is_dead = pattern.crop(&cells).unwrap().is_empty();
            assert_eq!(color == palette.color(0), is_dead, "{viewport:?}");
        }
    }
}

#[test]
fn lines_stay_on_a_grid_and_the_rest_is_shaded() {
    let (rng, palette) = (&mut Rng::with_seed(2), palette().grid_lines(true));
    let mut line_pixels = 0;
    for suffix in ["T5,4", "P2,7", "T0,3", "T3,0"].repeat(15) {
        let grid = Rule::parse_with_grid(&format!("B2/S34H:{suffix}"), &[]).unwrap().1;
        let viewport = random_viewport(rng, &Rect::new(0, 0, 1, 1));
        for (color, cells) in drawn(&viewport, &Pattern::default(), &grid, &palette) {
            let is_beyond = grid.fit(&cells).intersection(&cells).is_none();
            assert_eq!(color == palette.rgb(BEYOND_GRID), is_beyond, "{suffix} {viewport:?}");
            line_pixels += usize::from(color == palette.rgb(GRID_LINE));
        }
    }
    assert!(line_pixels > 0);
}

#[test]
fn fitting_cuts_off_no_part_of_a_cell() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..300 {
        let mut side = || (Int::from(rng.u32(1..12)) << [0, 0, 3, 90][rng.usize(..4)]) + 1;
        let (width, height) = (side(), side());
        let region = Rect::new(anywhere(rng), anywhere(rng), width, height);
        let (width, height) = (rng.i32(4..150), rng.i32(4..150));
        let mut viewport = hexagonal(width as u32, height as u32);
        viewport.fit(&region, 30);
        let above_and_below = (-1..=width).flat_map(|x| [(x, -1), (x, height)]);
        let side = Int::power_of_two(viewport.scale());
        for (x, y) in above_and_below.chain((0..height).flat_map(|y| [(-1, y), (width, y)])) {
            let (x, y) = viewport.cell_at(x, y);
            assert_eq!(Rect::new(x, y, &side, &side).intersection(&region), None, "{viewport:?}");
        }
        let (x, y) = viewport.pixel_of(region.x(), region.y());
        assert!(Rect::new(0, 0, width, height).contains(&Rect::new(x, y, 1, 1)), "{viewport:?}");
    }
}

#[test]
fn zooming_and_panning_keep_a_cell_under_the_pointer() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..200 {
        let mut viewport = hexagonal(200, 200);
        viewport.set_cell_pixels(1 << rng.u32(3..7));
        let cell = (anywhere(rng), anywhere(rng));
        viewport.look_at(&Rect::new(&cell.0, &cell.1, 1, 1));
        let (dx, dy, steps) = (rng.i32(-99..99), rng.i32(-99..99), rng.i32(-9..=2));
        viewport.pan(dx, dy);
        let (x, y) = (100 - dx, 100 - dy);
        assert_eq!(viewport.cell_at(x, y), cell);
        let before = viewport.clone();
        viewport.zoom(steps, x, y);
        let (left, top) = viewport.pixel_of(&cell.0, &cell.1);
        let slack = Int::from(viewport.cell_pixels() + 1);
        assert!((left - x).abs() <= slack && (top - y).abs() <= slack, "{viewport:?}");
        assert!(viewport.cell_pixels() < 8 || viewport.cell_at(x, y) == cell);
        viewport.zoom(-steps, x, y);
        assert_eq!(viewport, before);
    }
}

#[cfg(feature = "internal")]
#[test]
fn an_outline_holds_the_pixels_of_its_cells() {
    let rng = &mut Rng::with_seed(5);
    for _ in 0..60 {
        let mut side = || rng.u32(1..6) << [0, 0, 20][rng.usize(..3)];
        let (width, height) = (side(), side());
        let region = Rect::new(anywhere(rng), anywhere(rng), width, height);
        let viewport = random_viewport(rng, &Rect::new(region.x(), region.y(), 1, 1));
        let corners = viewport.hexagonal_outline(&region).unwrap();
        let is_inside = |x: f64, y: f64| {
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            let crossed = edges.filter(|([x0, y0], [x1, y1])| {
                (*y0 > y) != (*y1 > y) && x < x0 + (y - y0) / (y1 - y0) * (x1 - x0)
            });
            crossed.count() % 2 == 1
        };
        let pixels = drawn(&viewport, &Pattern::default(), &Topology::PLANE, &palette());
        for (index, (_, cells)) in (0..).zip(pixels) {
            let (x, y) = (f64::from(index % viewport.width()), f64::from(index / viewport.width()));
            // The middle of a pixel may lie exactly on an edge, and then either side will do.
            let answers = [0.499, 0.501].map(|across| is_inside(x + across, y + 0.5));
            let is_in_region = cells.intersection(&region).is_some();
            assert!(answers.contains(&is_in_region), "{viewport:?} {region:?}");
            assert!(viewport.shows_any(&cells));
        }
    }
}

#[cfg(feature = "internal")]
#[test]
fn cells_that_the_shear_takes_out_of_the_window_are_not_in_view() {
    let viewport = hexagonal(100, 100);
    for (x, y) in [(60, -40), (-60, 40)] {
        let cell = Rect::new(x, y, 1, 1);
        assert!(viewport.region().contains(&cell) && !viewport.shows_any(&cell));
    }
    assert!(viewport.shows_all(&Rect::new(-30, -30, 60, 60)));
    let too_wide = Rect::new(-40, -40, 80, 80);
    assert!(!viewport.shows_all(&too_wide) && !viewport.has_room_for(&too_wide));
}
