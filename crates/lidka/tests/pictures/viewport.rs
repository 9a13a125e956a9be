use crate::{GLIDER, document, universe, with_rule};
use fastrand::Rng;
use lidka::picture::{Palette, Theme, Viewport};
use lidka::{Document, EngineKind, Int, Options, Pattern, Rect, Rule, Soup, Topology, Universe};
use std::collections::BTreeSet;

fn life_palette() -> Palette {
    Palette::new(&Rule::default(), Theme::Dark)
}

fn drawn(viewport: &Viewport, draw: impl FnOnce(&mut [u8]) -> lidka::Result<()>) -> Vec<[u8; 3]> {
    let mut rgba = vec![[0; 4]; (viewport.width() * viewport.height()) as usize];
    draw(rgba.as_flattened_mut()).unwrap();
    assert!(rgba.iter().all(|pixel| pixel[3] == 255));
    rgba.into_iter().map(|[red, green, blue, _]| [red, green, blue]).collect()
}

fn plane_pixels(viewport: &Viewport, pattern: &Pattern, palette: &Palette) -> Vec<[u8; 3]> {
    drawn(viewport, |rgba| viewport.draw_pattern(pattern, &Topology::PLANE, palette, rgba))
}

fn soup(side: u64, density: f64) -> Pattern {
    Soup::new(side, side).density(density).seed(1).pattern(&Options::new()).unwrap()
}

fn random_viewport(rng: &mut Rng, around: &Rect) -> Viewport {
    let mut viewport = Viewport::new(rng.u32(1..70), rng.u32(1..50));
    viewport.fit(&Rect::new(0, 0, 1, 1), rng.u32(1..8));
    viewport.zoom(rng.i32(-6..=1) * rng.i32(0..2), 0, 0);
    viewport.look_at(around);
    viewport.pan(rng.i32(-30..30), rng.i32(-30..30));
    viewport
}

#[test]
fn a_pixel_is_lit_exactly_if_one_of_its_cells_is_live() {
    let (rng, palette) = (&mut Rng::with_seed(1), life_palette());
    let pattern = soup(90, 0.05).translate(-(Int::from(1) << 200), -33).unwrap();
    for _ in 0..60 {
        let viewport = random_viewport(rng, &pattern.bounds().unwrap());
        let side = 1 << viewport.scale();
        for (index, pixel) in (0..).zip(plane_pixels(&viewport, &pattern, &palette)) {
            let (x, y) = viewport.cell_at(index % viewport.width(), index / viewport.width());
            let is_dead = pattern.crop(&Rect::new(x, y, side, side)).unwrap().is_empty();
            assert_eq!(pixel == palette.color(0), is_dead, "{viewport:?}");
        }
    }
}

#[test]
fn every_engine_draws_what_its_pattern_does() {
    let (rng, palette) = (&mut Rng::with_seed(2), life_palette().grid_lines(true));
    for engine in [EngineKind::Dense, EngineKind::Tiles, EngineKind::HashLife] {
        let on_grid = (engine == EngineKind::Dense).then_some("B3/S23:T200,150");
        for rule in on_grid.into_iter().chain(["B3/S23"]) {
            let (rule, topology) = Rule::parse_with_grid(rule, &[]).unwrap();
            let cells = soup(100, 0.4).translate(-47, -51).unwrap();
            let start = Document::new(cells, rule, topology.clone()).unwrap();
            let mut universe = Universe::new(start, &Options::new().engine(engine)).unwrap();
            universe.advance(7).unwrap();
            let pattern = universe.copy(None).unwrap();
            for _ in 0..30 {
                let viewport = random_viewport(rng, &Rect::new(0, 0, 1, 1));
                let direct = drawn(&viewport, |rgba| viewport.draw(&universe, &palette, rgba));
                let copied =
                    |rgba: &mut _| viewport.draw_pattern(&pattern, &topology, &palette, rgba);
                assert!(direct == drawn(&viewport, copied), "{engine} {topology} {viewport:?}");
            }
        }
    }
}

#[test]
fn a_lone_glider_shows_beside_a_soup_at_any_scale() {
    let palette = life_palette();
    let brightness = |pixel: &[u8; 3]| pixel.iter().map(|&channel| u32::from(channel)).sum::<u32>();
    for distance_bits in [10, 40, 70, 200, 4000] {
        let far = Int::from(1) << distance_bits;
        let glider = document(GLIDER).pattern().translate(&far, &far).unwrap();
        let pattern = soup(64, 0.5).union(&glider).unwrap();
        let mut viewport = Viewport::new(100, 100);
        viewport.fit(&pattern.bounds().unwrap(), 1);
        let pixels = plane_pixels(&viewport, &pattern, &palette);
        let (x, y) = viewport.pixel_of(&far + 2, &far + 2);
        let of_glider = brightness(&pixels[usize::try_from(&(y * 100 + x)).unwrap()]);
        assert!(of_glider > brightness(&palette.color(0)) + 200, "2^{distance_bits}");
        if distance_bits <= 40 {
            assert!(of_glider < pixels.iter().map(brightness).max().unwrap());
        }
    }
}

#[test]
fn fit_shows_everything_as_large_as_it_can() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..500 {
        let mut number = || Int::from(rng.u64(..) >> rng.u32(0..64)) + 1;
        let region = Rect::new(-number(), number(), number(), number());
        let mut viewport = Viewport::new(rng.u32(2..300), rng.u32(2..300));
        viewport.fit(&region, 5);
        assert_eq!(viewport.region().intersection(&region).as_ref(), Some(&region));
        if viewport.cell_pixels() < 4 {
            viewport.zoom(2, 0, 0);
            let seen = viewport.region();
            assert!(
                seen.width() <= &(region.width() * 2) || seen.height() <= &(region.height() * 2)
            );
        }
    }
}

#[test]
fn zooming_keeps_the_cell_under_the_pointer_and_can_be_undone() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..200 {
        let mut viewport = Viewport::new(80, 50);
        viewport.pan(rng.i64(..), rng.i64(-99..99));
        let (x, y, steps) = (rng.i32(0..80), rng.i32(0..50), rng.i32(-300..=8));
        let (before, (cell_x, cell_y)) = (viewport.clone(), viewport.cell_at(x, y));
        viewport.zoom(steps, x, y);
        let (now_x, now_y) = viewport.pixel_of(cell_x, cell_y);
        let slack = f64::from(viewport.cell_pixels());
        assert!((now_x - x).to_f64().abs() <= slack && (now_y - y).to_f64().abs() <= slack);
        viewport.zoom(-steps, x, y);
        assert_eq!(viewport, before);
    }
}

#[test]
fn a_grid_has_its_lines_and_its_edges_where_they_belong() {
    let universe = universe(with_rule("B3/S23:P3,3", GLIDER));
    let palette = life_palette().grid_lines(true);
    let mut viewport = Viewport::new(14, 14);
    viewport.fit(&universe.topology().area().unwrap(), 4);
    let pixels = drawn(&viewport, |rgba| viewport.draw(&universe, &palette, rgba));
    let symbol = |&pixel: &[u8; 3]| match pixel {
        _ if pixel == palette.color(0) => '.',
        _ if pixel == palette.color(1) => 'O',
        _ if pixel == pixels[0] => '#',
        _ => '+',
    };
    let rows: Vec<String> = pixels.chunks(14).map(|row| row.iter().map(symbol).collect()).collect();
    let (edge, line) = ("##############", "#++++++++++++#");
    let expected = [edge, "#...+OOO+...+#", line, "#...+...+OOO+#", "#OOO+OOO+OOO+#", line, edge];
    assert_eq!([0, 1, 4, 7, 9, 12, 13].map(|y| &rows[y]), expected);
}

#[test]
fn states_have_colours_of_their_own() {
    for theme in [Theme::Dark, Theme::Light] {
        let palette = Palette::new(&"B2/S/25".parse().unwrap(), theme);
        assert_eq!((0..25).map(|state| palette.color(state)).collect::<BTreeSet<_>>().len(), 25);
    }
    let table = "@RULE Two\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n\
                 1,0,0,0,0,2\n@COLORS\n0 1 2 3\n1 200 0 0\n2 0 0 200\n";
    let palette = Palette::new(&Rule::from_table(table).unwrap(), Theme::Light);
    let mut viewport = Viewport::new(3, 1);
    viewport.look_at(&Rect::new(0, 0, 3, 1));
    let pixels = plane_pixels(&viewport, &Pattern::from_bytes(&[2, 0, 1], 3, 1).unwrap(), &palette);
    assert_eq!(pixels, [[0, 0, 200], [1, 2, 3], [200, 0, 0]]);
}

#[test]
fn the_bytes_must_match_the_size_which_may_be_zero() {
    let (universe, palette) = (universe(document(GLIDER)), life_palette().grid_lines(true));
    assert!(Viewport::new(2, 2).draw(&universe, &palette, &mut [0; 15]).is_err());
    for (width, height) in [(0, 0), (0, 9), (9, 0)] {
        let mut viewport = Viewport::new(width, height);
        viewport.fit(&Rect::new(0, 0, 3, 3), 8);
        for _ in 0..6 {
            viewport.draw(&universe, &palette, &mut []).unwrap();
            viewport.zoom(1, 0, 0);
        }
    }
}
