//! History trails, against the plain stepper.

use crate::files::{Image, gif_of, png_of, written};
use crate::{GLIDER, document};
use lidka::picture::{Palette, Picture, PictureFormat, Theme};
use lidka::{CancelFlag, Control, Document, ErrorKind, Options, Pattern, Rect, Rule};
use lidka_reference::{Cells, step_grid};
use std::collections::BTreeSet;

/// The left and top of the square that is compared, and its side.
const CORNER: i64 = -30;
const SIDE: i64 = 60;

fn cell_for_cell() -> Picture {
    Picture::new().region(Rect::new(CORNER, CORNER, SIDE, SIDE)).cell_pixels(1).history(true)
}

/// The pixels must show `cells`, one more colour on the rest of `trail`, and nothing elsewhere.
fn check(image: &Image, rule: &Rule, cells: &Cells, trail: &BTreeSet<(i64, i64)>) {
    let (palette, mut trail_color) = (Palette::new(rule, Theme::Dark), None);
    for (index, &pixel) in (0..).zip(&image.pixels) {
        let at = (CORNER + index % SIDE, CORNER + index / SIDE);
        let expected = match cells.get(&at) {
            None if trail.contains(&at) => *trail_color.get_or_insert(pixel),
            state => palette.color(state.copied().unwrap_or(0)),
        };
        assert_eq!(pixel, expected, "{rule} at {at:?}");
    }
    assert!((0..rule.states()).all(|state| Some(palette.color(state as u8)) != trail_color));
}

#[test]
fn a_trail_is_every_cell_that_has_been_alive() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, grid) in [
        ("B3/S23", ""),
        ("B3/S23", ":T20,18"),
        ("B36/S23", ":K16*,20"),
        ("345/2/4", ""),
        ("B2/S34H", ":P24,24"),
        ("B013/S23", ""),
        ("B0123478/S01234678", ""),
        ("R2,C3,S5-9,B6-8", ""),
        ("LifeSuper", ""),
        ("JvN29", ""),
    ] {
        let (rule, topology) = Rule::parse_with_grid(&format!("{name}{grid}"), &[]).unwrap();
        let square = (-6..6).flat_map(|y| (-6..6).map(move |x| (x, y)));
        let soup =
            square.map(|at| (at, u8::from(random.bool()) * random.u8(1..rule.states() as u8)));
        let mut cells: Cells = soup.filter(|cell| cell.1 != 0).collect();
        let pattern = Pattern::from_cells(cells.iter().map(|(&(x, y), &state)| (x, y, state)));
        let start = Document::new(pattern.unwrap(), rule.clone(), topology).unwrap();
        // Beyond a grid the pixels have a colour of their own.
        let blank = png_of(
            &cell_for_cell(),
            &Document::new(Pattern::default(), rule.clone(), start.topology().clone()).unwrap(),
        );
        let on_grid = |mut image: Image| {
            let background = Palette::new(&rule, Theme::Dark).color(0);
            let pixels = image.pixels.iter_mut().zip(&blank.pixels);
            pixels
                .filter(|(pixel, empty)| pixel == empty)
                .for_each(|(pixel, _)| *pixel = background);
            image
        };

        let frames = gif_of(&cell_for_cell().generations(3).step(7).frames(5), &start).0;
        let (plain, mut trail) = (lidka_reference::Rule::parse(name), BTreeSet::new());
        for generation in 0..32 {
            trail.extend(cells.keys());
            if generation % 7 == 3 {
                let still = png_of(&cell_for_cell().generations(generation), &start);
                assert!(still == frames[generation as usize / 7], "{name} at {generation}");
                check(&on_grid(still), &rule, &cells, &trail);
            }
            cells = step_grid(&cells, &plain, grid, generation, 1);
        }
    }
}

#[test]
fn the_frame_holds_the_trail_of_what_has_died() {
    let picture = Picture::new().generations(130).history(true).cell_pixels(1);
    let lit = |image: Image| image.pixels.iter().filter(|&&it| it != image.pixels[0]).count();
    let all = lit(png_of(&cell_for_cell().generations(130), &document("diehard")));
    assert!(all > 200 && lit(png_of(&picture, &document("diehard"))) == all);
}

#[test]
fn an_svg_has_the_trail() {
    let picture = Picture::new().region(Rect::new(0, 0, 3, 3)).generations(1).history(true);
    let svg = written(&picture, PictureFormat::Svg, &document("$3o!")).0;
    let svg = String::from_utf8(svg).unwrap();
    assert!(svg.contains(r#"d="M0 1h1v1h-1zM2 1h1v1h-1z""#), "{svg}");
}

#[test]
fn a_loop_starts_once_its_trail_is_complete() {
    for (name, period) in [("pentadecathlon", 15), ("lwss", 4), (GLIDER, 4), ("gosper-gun", 30)] {
        let picture = Picture::new().history(true).cell_pixels(2);
        let frames = gif_of(&picture, &document(name)).0;
        // A step of one more than the period takes each frame from a later loop.
        let later = gif_of(&picture.step(period + 1), &document(name)).0;
        assert!(frames.len() == period && frames == later, "{name}");
    }
}

#[test]
fn a_long_trail_is_refused_or_can_be_stopped() {
    let fault = |picture: Picture, format, options: Options, mut control: Control| {
        let acorn = document("acorn");
        picture
            .history(true)
            .write(format, &acorn, &options, &mut control, vec![])
            .unwrap_err()
            .kind()
    };
    let (png, gif, after) =
        (PictureFormat::Png, PictureFormat::Gif, |n| Picture::new().generations(n));
    assert_eq!(fault(after(1i64 << 40), png, Options::new(), Control::new()), ErrorKind::Limit);
    let long_steps = after(0).frames(2).step(1u64 << 40);
    assert_eq!(fault(long_steps, gif, Options::new(), Control::new()), ErrorKind::Limit);
    assert_eq!(fault(after(-1), png, Options::new(), Control::new()), ErrorKind::Invalid);

    let flag = CancelFlag::new();
    let control = Control::new().cancel_flag(&flag).on_progress(|_| flag.cancel());
    assert_eq!(fault(after(9_000_000), png, Options::new(), control), ErrorKind::Cancelled);
    let tight = Options::new().memory(20_000);
    assert_eq!(fault(after(9_000_000), png, tight, Control::new()), ErrorKind::Memory);
}
