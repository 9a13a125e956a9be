//! The generation counter.

use crate::files::{gif_of, png_of, written};
use crate::{GLIDER, document};
use lidka::picture::{Picture, PictureFormat};
use lidka::{Document, ErrorKind, Int, Rect};

fn glider_at(generation: &str) -> Document {
    let mut glider = document(GLIDER);
    glider.set_generation(generation.parse::<Int>().unwrap());
    glider
}

#[test]
fn the_number_is_written_as_fully_as_fits() {
    for (generation, width, text) in [
        ("0", None, "Gen 0"),
        ("1e12", None, "Gen 1,000,000,000,000"),
        ("1e12", Some(100), "1000000000000"),
        ("1e12", Some(60), "~1.00e12"),
        ("2^4000", None, "~1.31e1204"),
    ] {
        let picture = width.into_iter().fold(Picture::new(), |it, width| it.size(width, 100));
        let svg = written(&picture.counter(true), PictureFormat::Svg, &glider_at(generation)).0;
        assert!(String::from_utf8(svg).unwrap().contains(&format!(r#"label="{text}""#)), "{text}");
    }
}

#[test]
fn the_counter_hides_no_cell_and_differs_in_every_frame() {
    let picture = Picture::new().region(Rect::new(0, 0, 20, 20)).cell_pixels(8);
    let (plain, counted) = (picture.clone(), picture.counter(true));
    let frames = gif_of(&counted.clone().frames(12), &glider_at("95")).0;
    for (index, frame) in frames.iter().enumerate() {
        let still =
            |picture: &Picture| png_of(&picture.clone().generations(index), &glider_at("95"));
        let (cells, strip) = frame.pixels.split_at(160 * 160);
        assert!(*frame == still(&counted) && cells == still(&plain).pixels);
        assert!(frames[..index].iter().all(|earlier| earlier.pixels[160 * 160..] != *strip));
    }
}

#[test]
fn a_given_size_is_kept_or_refused() {
    for (width, height) in (1..70).step_by(3).flat_map(|w| [1, 11, 12, 50, 400].map(|h| (w, h))) {
        let picture = Picture::new().size(width, height).counter(true);
        if width >= 27 && height >= 12 {
            assert_eq!(
                png_of(&picture, &glider_at("1234")).size,
                (width as usize, height as usize)
            );
        } else {
            let error = picture.write_png(&glider_at("1234"), Vec::new()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Invalid);
        }
    }
    let tiny = Picture::new().cell_pixels(1).counter(true);
    assert_eq!(png_of(&tiny, &glider_at("1234")).size, (114, 7 + 22));
}
