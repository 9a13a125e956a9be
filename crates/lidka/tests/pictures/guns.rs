//! The loops of guns.

use crate::files::{Image, gif_of};
use crate::{document, universe};
use lidka::picture::Picture;
use lidka::{Document, Pattern, Reader, Rect, Transform};
use lidka_reference::outside::golly;

fn with_cells(like: &Document, cells: Pattern) -> Document {
    Document::new(cells, like.rule().clone(), like.topology().clone()).unwrap()
}

/// The frames of a loop that must have this period, and no shorter one.
fn checked_loop(picture: Picture, gun: &Document, period: usize) -> Vec<Image> {
    let picture = picture.cell_pixels(1);
    let (frames, warnings) = gif_of(&picture, gun);
    assert_eq!((frames.len(), warnings), (period, Vec::new()));
    assert!(frames[1..].iter().all(|frame| *frame != frames[0]));
    // A step of one more than the period takes each frame from a later loop.
    assert!(gif_of(&picture.step(period + 1), gun).0 == frames, "period {period}");
    frames
}

#[test]
fn a_gun_loops_with_its_stream_in_any_orientation() {
    for (name, period) in [("gosper-gun", 30), ("simkin-gun", 120)] {
        let gun = document(name);
        let far = gun.pattern().transform(Transform::Transpose).unwrap().translate(1i128 << 80, -7);
        for gun in [&gun, &with_cells(&gun, far.unwrap())] {
            let frames = checked_loop(Picture::new(), gun, period);
            let (width, height) = frames[0].size;
            let touches_edge = |frame: &Image| {
                let is_edge = |at: usize| {
                    [0, width - 1].contains(&(at % width))
                        || [0, height - 1].contains(&(at / width))
                };
                let mut edge = (0..width * height).filter(|&at| is_edge(at));
                edge.any(|at| frame.pixels[at] != frame.pixels[1])
            };
            assert!(width.max(height) < 100 && frames.iter().any(touches_edge), "{name}");
        }
    }
}

#[test]
fn a_region_waits_for_the_stream() {
    let picture = Picture::new().region(Rect::new(200, 180, 30, 40));
    checked_loop(picture, &document("gosper-gun"), 30);
}

#[test]
fn given_frames_start_at_once() {
    let (gun, picture) = (document("gosper-gun"), Picture::new().cell_pixels(1));
    let first = &gif_of(&picture.frames(30), &gun).0[0];
    assert_eq!(first.pixels.iter().filter(|&&pixel| pixel != first.pixels[0]).count(), 36);
}

#[test]
fn a_gun_with_a_stray_ship_or_an_oscillator_loops_as_a_whole() {
    let gun = document("gosper-gun");
    for (name, y, period) in [("lwss", -12, 30), ("pulsar", -20, 30), ("simkin-gun", -60, 120)] {
        let more = document(name).pattern().transform(Transform::Rotate180).unwrap();
        let both = gun.pattern().union(&more.translate(0, y).unwrap()).unwrap();
        checked_loop(Picture::new(), &with_cells(&gun, both), period);
    }
}

#[test]
fn what_only_leaves_a_quiet_view_behind_is_no_gun() {
    let mut oak = universe(document("acorn"));
    oak.advance(6000).unwrap();
    for pattern in [document("infinite-growth"), document("diehard"), oak.document().unwrap()] {
        let warnings = gif_of(&Picture::new().size(32, 32), &pattern).1;
        assert!(warnings[0].contains("not seen to repeat"));
    }
}

#[test]
fn gollys_guns_get_their_true_periods() {
    let Some(folder) = golly("Patterns") else { return };
    let read = |name: &str| Reader::new().read_path(folder.join(name)).unwrap();
    for (name, period) in [
        ("Life/Guns/pseudo-p34-gun.rle", 102),
        ("Life/Guns/period-52-glider-gun.rle", 52),
        ("Life/Guns/loafer-gun-p210.rle", 210),
        ("Life-Like/Day-and-Night-gun-and-antigun.rle", 400),
        ("Larger-than-Life/BugGun.rle", 166),
    ] {
        checked_loop(Picture::new(), &read(name), period);
    }
    for name in [
        "Life/Rakes/basic-rakes.rle",
        "Life/Puffers/puffer-train.rle",
        "Life/Miscellaneous/sawtooth6b.rle",
    ] {
        assert_eq!(gif_of(&Picture::new().size(32, 32), &read(name)).1.len(), 1, "{name}");
    }
}

#[test]
fn the_trail_of_a_history_pattern_is_not_taken_for_a_stream() {
    let marked = |name| Reader::new().rule("LifeHistory").read_name(name).unwrap().unwrap();
    for (name, frames) in [("glider", 4), ("r-pentomino", 100), ("gosper-gun", 30)] {
        assert_eq!(gif_of(&Picture::new().cell_pixels(1), &marked(name)).0.len(), frames, "{name}");
    }
    let oak = gif_of(&Picture::new().cell_pixels(1).generations(5206).frames(1), &marked("acorn"));
    assert!(oak.0[0].size.0 < 300, "the escaped gliders' trails are left out");
}
