//! Frames that leave escaped ships out.

use crate::files::{gif_of, png_of, written};
use crate::{GLIDER, document, with_rule};
use lidka::picture::{Picture, PictureFormat};
use lidka::{Document, Int, Pattern, Rect, Transform};

fn leaves_ships_out(picture: Picture, document: &Document) -> bool {
    written(&picture.size(64, 64), PictureFormat::Png, document).1.leaves_ships_out()
}

/// Life patterns, each turned and then moved.
fn scene(parts: &[(&str, Transform, i64, i64)]) -> Document {
    let placed = parts.iter().map(|&(name, transform, x, y)| {
        document(name).pattern().transform(transform).unwrap().translate(x, y).unwrap()
    });
    let cells = placed.fold(Pattern::default(), |all, more| all.union(&more).unwrap());
    Document::new(cells, Default::default(), lidka::Topology::PLANE).unwrap()
}

#[test]
fn the_ash_is_framed_alike_at_any_distance() {
    let after = |generations: Int| Picture::new().cell_pixels(1).generations(generations);
    let near = png_of(&after(5206.into()), &document("acorn"));
    // Of the 633 cells, 13 gliders have 65.
    assert_eq!(near.pixels.iter().filter(|&&pixel| pixel != near.pixels[0]).count(), 633 - 65);
    assert!(near.size.0.max(near.size.1) < 240);
    for generations in ["1e12", "2^64", "2^500"] {
        assert!(png_of(&after(generations.parse().unwrap()), &document("acorn")) == near);
    }
    let all = png_of(&after(5206.into()).escaped_ships(true), &document("acorn"));
    assert!(all.size.0.min(all.size.1) > 2000);
}

#[test]
fn only_ships_that_leave_the_rest_are_left_out() {
    let (same, back) = (Transform::Identity, Transform::Rotate180);
    let block = ("block", same, 0, 0);
    let cases: [(&[_], _); 8] = [
        (&[block, (GLIDER, same, 900, 900)], true),
        (&[block, ("copperhead", same, 0, -900), ("loafer", same, -900, 0)], true),
        (&[block, (GLIDER, same, 90, 90)], false),
        (&[block, (GLIDER, back, 900, 900)], false),
        (&[block, (GLIDER, same, 900, 900), ("block", same, 800, 0)], false),
        (&[(GLIDER, same, 900, 900), (GLIDER, back, 0, 0)], false),
        (&[(GLIDER, same, 900, 900), (GLIDER, same, 0, 0), ("lwss", same, 0, 500)], false),
        // These two leave the block, but will meet each other.
        (&[block, (GLIDER, same, 900, 900), (GLIDER, Transform::FlipY, 900, 1000)], false),
    ];
    for (index, (parts, expected)) in cases.into_iter().enumerate() {
        assert_eq!(leaves_ships_out(Picture::new(), &scene(parts)), expected, "case {index}");
    }
    let region = Picture::new().region(Rect::new(0, 0, 1000, 1000));
    assert!(!leaves_ships_out(region, &scene(cases[0].0)));
}

#[test]
fn ships_escape_under_other_rules_but_not_on_a_torus() {
    let block_and_glider = "2o$2o4$6bo$7bo$5b3o!";
    for (rule, cells, expected) in [
        ("B36/S23", block_and_glider, true),
        ("R1,C2,S2-3,B3", block_and_glider, true),
        ("B0123478/S01234678", block_and_glider, true),
        ("345/2/4", ".2A$.2B$.2C6$.A$3A$.A!", true),
        ("B3/S23:T100000,100000", block_and_glider, false),
    ] {
        let picture = Picture::new().generations(4001);
        assert_eq!(leaves_ships_out(picture, &with_rule(rule, cells)), expected, "{rule}");
    }
}

#[test]
fn animations_and_trails_keep_to_the_reaction() {
    let (r_pentomino, picture) = (document("r-pentomino"), Picture::new().cell_pixels(1));
    let trail = png_of(&picture.clone().generations(3000).history(true), &r_pentomino);
    let frames = gif_of(&picture.frames(4).step(1000), &r_pentomino).0;
    // The ash measures 109 by 51 cells, and the gliders are 1,400 apart.
    for (width, height) in [trail.size, frames[0].size] {
        assert!((109..170).contains(&width) && (51..120).contains(&height), "{width} {height}");
    }
}
