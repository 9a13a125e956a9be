use crate::{GLIDER, document, with_rule};
use lidka::picture::{Palette, Picture, PictureFormat, Rendered, Theme};
use lidka::{Control, Document, ErrorKind, Options, Pattern, Rect, Rule, Topology};

#[derive(Clone, PartialEq)]
pub struct Image {
    pub size: (usize, usize),
    pub pixels: Vec<[u8; 3]>,
}

pub fn written(
    picture: &Picture,
    format: PictureFormat,
    document: &Document,
) -> (Vec<u8>, Rendered) {
    let mut bytes = Vec::new();
    let rendered =
        picture.write(format, document, &Options::new(), &mut Control::new(), &mut bytes);
    (bytes, rendered.unwrap())
}

pub fn png_of(picture: &Picture, document: &Document) -> Image {
    let mut bytes = Vec::new();
    picture.write_png(document, &mut bytes).unwrap();
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![[0; 3]; reader.output_buffer_size().unwrap() / 3];
    let info = reader.next_frame(pixels.as_flattened_mut()).unwrap();
    Image { size: (info.width as usize, info.height as usize), pixels }
}

/// What a viewer shows at each frame, and the warnings.
pub fn gif_of(picture: &Picture, document: &Document) -> (Vec<Image>, Vec<String>) {
    let mut bytes = Vec::new();
    let warnings = picture.write_gif(document, &Options::new(), &mut Control::new(), &mut bytes);
    let warnings = warnings.unwrap();
    let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let size = (usize::from(decoder.width()), usize::from(decoder.height()));
    let mut shown = Image { size, pixels: vec![[1, 2, 3]; size.0 * size.1] };
    let mut images = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let colors = frame.palette.as_ref().unwrap().as_chunks::<3>().0;
        for (y, row) in (usize::from(frame.top)..).zip(frame.buffer.chunks(frame.width.into())) {
            let pixels = shown.pixels[y * size.0 + usize::from(frame.left)..].iter_mut();
            pixels.zip(row).for_each(|(pixel, &index)| *pixel = colors[usize::from(index)]);
        }
        images.push(shown.clone());
    }
    (images, warnings)
}

#[test]
fn a_region_is_drawn_cell_for_cell() {
    let picture = Picture::new().region(Rect::new(0, 0, 4, 3)).cell_pixels(5).theme(Theme::Light);
    let (image, glider) = (png_of(&picture, &document(GLIDER)), document(GLIDER));
    assert_eq!(image.size, (20, 15));
    let palette = Palette::new(&Rule::default(), Theme::Light);
    for (index, pixel) in image.pixels.into_iter().enumerate() {
        assert_eq!(pixel, palette.color(glider.pattern().get(index % 20 / 5, index / 100)));
    }
}

#[test]
fn a_ring_of_hexagons_is_regular_and_whole() {
    let ring = with_rule("B2/S34H", "2o$obo$b2o!");
    let picture = Picture::new().region(Rect::new(0, 0, 3, 3)).cell_pixels(60).grid_lines(false);
    let (image, live) = (png_of(&picture, &ring), Palette::new(ring.rule(), Theme::Dark).color(1));
    let (width, height) = image.size;
    let is_lit = |x: f64, y: f64| image.pixels[y as usize * width + x as usize] == live;
    // From the middle, the ring reaches from 30 to 90 pixels through a cell, and from 35 to 69
    // between two cells.
    for (degrees, radius, lit) in [
        (0, 28, false),
        (0, 32, true),
        (0, 88, true),
        (30, 32, false),
        (30, 67, true),
        (30, 72, false),
    ] {
        for turn in 0..6 {
            let (sin, cos) = f64::from(degrees + 60 * turn).to_radians().sin_cos();
            let (x, y) = (f64::from(radius) * cos, f64::from(radius) * sin);
            assert_eq!(is_lit(width as f64 / 2.0 + x, height as f64 / 2.0 + y), lit, "{x} {y}");
        }
    }
    assert_eq!(image.pixels.iter().filter(|&&pixel| pixel == live).count(), 6 * 60 * 52);
}

#[test]
fn cells_too_small_for_hexagons_show_the_array() {
    let large = Picture::new().region(Rect::new(0, 0, 900, 900));
    for picture in [Picture::new().cell_pixels(1), Picture::new().cell_pixels(5), large] {
        let [hexagonal, square] =
            ["B2/S34H", "B3/S23"].map(|it| png_of(&picture, &with_rule(it, GLIDER)));
        assert!((hexagonal.size, hexagonal.pixels) == (square.size, square.pixels));
    }
}

#[test]
fn an_svg_of_a_hexagonal_rule_has_hexagons() {
    let mut svg = Vec::new();
    let picture = Picture::new().region(Rect::new(0, 0, 1, 1)).cell_pixels(14);
    picture.write_svg(&with_rule("B2/S34H", "o!"), &mut svg).unwrap();
    let svg = String::from_utf8(svg).unwrap();
    assert!(svg.contains(r#"viewBox="0 0 14 16""#) && svg.contains("translate(-7 -34)"), "{svg}");
    assert!(svg.contains(r#"d="M14 34 21 38 21 46 14 50 7 46 7 38z""#), "{svg}");
}

#[test]
fn the_camera_follows_a_ship_of_hexagons_exactly() {
    // Each cell takes the state of its NW neighbour, so any pattern moves one row a generation.
    let ship = with_rule("R1,C2,S1,B1,N@80H", GLIDER);
    for cell_pixels in [1, 7, 16] {
        let frames = gif_of(&Picture::new().cell_pixels(cell_pixels).frames(4), &ship).0;
        assert!(frames.iter().all(|frame| *frame == frames[0]), "{cell_pixels} pixels");
    }
}

#[test]
fn default_sizes_suit_a_screen() {
    for text in ["x = 0, y = 0\n!", "o!", "gosper-gun", "o4294967296bo!", "900o!", "[[0,1],[1,1]]"]
    {
        let (width, height) = png_of(&Picture::new(), &document(text)).size;
        assert!(width.min(height) >= 48 && width.max(height) <= 1600, "{text}: {width}x{height}");
    }
    assert_eq!(png_of(&Picture::new().size(333, 77), &document("acorn")).size, (333, 77));
}

#[test]
fn settings_out_of_range_are_refused() {
    let fault = |picture: Picture| {
        let (options, control) = (Options::new(), &mut Control::new());
        picture.write_gif(&document(GLIDER), &options, control, Vec::new()).unwrap_err().kind()
    };
    let new = Picture::new;
    for picture in [new().size(0, 5), new().cell_pixels(0), new().frames(0), new().step(0)] {
        assert_eq!(fault(picture), ErrorKind::Invalid);
    }
    assert_eq!(fault(new().size(60_000, 60_000)), ErrorKind::Limit);
    assert_eq!(fault(new().region(Rect::new(0, 0, u64::MAX, 1)).cell_pixels(1)), ErrorKind::Limit);
}

#[test]
fn what_repeats_gets_one_loop_without_a_seam() {
    let tiny = Picture::new().size(4, 4).region(Rect::new(-3, -3, 16, 16));
    let cases = [
        (Picture::new(), document("2o$2o!"), 1),
        (Picture::new().cell_pixels(4), document("pulsar"), 3),
        (Picture::new(), document(GLIDER), 4),
        (Picture::new().cell_pixels(7), document("lwss"), 4),
        (Picture::new().step(6), document(GLIDER), 2),
        (Picture::new().cell_pixels(3), with_rule("B3/S23:T8,8", GLIDER), 32),
        (Picture::new().size(4, 4), document("lwss"), 4),
    ];
    for (picture, document, frames) in cases {
        let (once, warnings) = gif_of(&picture, &document);
        assert_eq!((once.len(), warnings), (frames, Vec::new()));
        assert!(once.iter().skip(1).all(|image| *image != once[0]) || once[0].size == (4, 4));
        let twice = gif_of(&picture.frames(2 * frames as u64), &document).0;
        assert!(twice[..frames] == once && twice[frames..] == once, "{frames} frames");
    }
    let fixed = gif_of(&tiny.frames(100), &document(GLIDER)).0;
    assert!(fixed[0] != fixed[99] && fixed[98] == fixed[99], "the glider leaves a fixed region");
}

#[test]
fn frames_are_the_stills_of_their_generations() {
    let picture = Picture::new().region(Rect::new(-20, -20, 50, 40)).cell_pixels(2);
    let (frames, warnings) = gif_of(&picture.clone().step(3), &document("r-pentomino"));
    assert!(frames.len() == 100 && warnings[0].contains("not seen to repeat"));
    let mut universe = crate::universe(document("r-pentomino"));
    for frame in frames {
        assert!(frame == png_of(&picture, &universe.document().unwrap()));
        universe.advance(3).unwrap();
    }
}

#[test]
fn a_few_frames_of_a_large_soup_need_no_long_search_for_a_loop() {
    let mut random = fastrand::Rng::with_seed(1);
    for side in [700, 3000] {
        let states: Vec<u8> = (0..side * side).map(|_| random.u8(..2)).collect();
        let soup = Pattern::from_bytes(&states, side, side).unwrap();
        let soup = Document::new(soup, Rule::default(), Topology::PLANE).unwrap();
        let control = &mut Control::new().allowance(150_000_000);
        let warnings = Picture::new().frames(2).write_gif(&soup, &Options::new(), control, vec![]);
        assert_eq!(warnings.unwrap(), Vec::<String>::new());
    }
}

#[test]
fn more_states_than_a_colour_table_holds_get_close_colours() {
    let rule: Rule = "B2/S/256".parse().unwrap();
    let cells = Pattern::from_bytes(&(0..=255).collect::<Vec<u8>>(), 256, 1).unwrap();
    let document = Document::new(cells, rule.clone(), Topology::PLANE).unwrap();
    let image = png_of(&Picture::new().region(Rect::new(0, 0, 256, 1)).cell_pixels(1), &document);
    let palette = Palette::new(&rule, Theme::Dark);
    for (state, pixel) in (0..=255).zip(image.pixels) {
        assert!(pixel.iter().zip(palette.color(state)).all(|(a, b)| a.abs_diff(b) <= 4));
    }
}

#[test]
fn an_svg_has_runs_of_cells_and_a_name_that_stays_text() {
    let mut glider = document(GLIDER);
    glider.set_name(Some("</title><script>&".into()));
    let mut svg = Vec::new();
    Picture::new().region(Rect::new(0, 0, 3, 3)).write_svg(&glider, &mut svg).unwrap();
    let svg = String::from_utf8(svg).unwrap();
    assert!(svg.contains(r#"d="M1 0h1v1h-1zM2 1h1v1h-1zM0 2h3v1h-3z""#), "{svg}");
    assert!(svg.contains("<title>&lt;/title&gt;&lt;script&gt;&amp;</title>"), "{svg}");
}
