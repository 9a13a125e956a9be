use crate::lidka;
use lidka::picture::{Picture, Theme};
use lidka::{Control, Options, Rect, Universe};
use std::fs;

#[test]
fn every_option_reaches_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    let rendered = |name: &str, options: &str| {
        let outcome = lidka(folder.path(), &format!("render acorn -g 30 -o {name} {options}"));
        assert_eq!(outcome, (0, String::new(), String::new()));
        fs::read(folder.path().join(name)).unwrap()
    };
    let mut universe = Universe::new("acorn".parse().unwrap(), &Options::new()).unwrap();
    universe.advance(30).unwrap();
    let document = universe.document().unwrap();
    let (mut png, mut svg, mut gif) = (Vec::new(), Vec::new(), Vec::new());

    let picture = Picture::new().size(300, 200).theme(Theme::Light).grid_lines(false);
    picture.write_png(&document, &mut png).unwrap();
    assert!(rendered("a.PNG", "--size 300x200 --theme light --no-grid") == png);

    let picture = Picture::new().region(Rect::new(-9, -8, 30, 20)).cell_pixels(4).grid_lines(true);
    picture.write_svg(&document, &mut svg).unwrap();
    assert!(rendered("a.svg", "--region -9,-8,30,20 --cell-pixels 4 --grid") == svg);

    let picture = Picture::new().frames(3).step(10).delay_milliseconds(250);
    picture.write_gif(&document, &Options::new(), &mut Control::new(), &mut gif).unwrap();
    assert!(rendered("a.gif", "--frames 3 --step 10 --delay 250") == gif);
}

#[test]
fn a_trail_covers_the_generations_that_are_advanced() {
    let folder = tempfile::tempdir().unwrap();
    let outcome = lidka(folder.path(), "render acorn -g 30 --history --counter -o a.png");
    assert_eq!(outcome, (0, String::new(), String::new()));
    let (code, _, errors) = lidka(folder.path(), "render acorn --history -o b.png");
    assert!(code == 0 && errors.contains("no trail"), "{errors}");
    let (picture, mut png) = (Picture::new().generations(30).history(true), Vec::new());
    picture.counter(true).write_png(&"acorn".parse().unwrap(), &mut png).unwrap();
    assert!(fs::read(folder.path().join("a.png")).unwrap() == png);
}

#[test]
fn a_note_says_when_ships_are_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let (code, _, errors) = lidka(folder.path(), "render acorn -g 5206 -o a.png");
    assert!(code == 0 && errors.starts_with("note:") && errors.contains("--escaped-ships"));
    let outcome = lidka(folder.path(), "render acorn -g 5206 -o a.png --escaped-ships");
    assert_eq!(outcome, (0, String::new(), String::new()));
}

#[test]
fn a_refusal_says_why_and_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old.png"), "old").unwrap();
    for (options, code, cause) in [
        ("-o a.jpg", 2, ".png, .svg or .gif"),
        ("-o old.png --frames 5", 2, "need a .gif"),
        ("-o a.gif --step 0", 2, "at least 1"),
        ("-o old.png --region 1,2,3", 2, "left, top, width and height"),
        ("-o old.png --region 0,0,5,5 --escaped-ships", 2, "cannot be used with"),
        ("-o old.png --history -g 1e12", 3, "at most 10,000,000"),
        ("-o old.png --counter --size 8x8", 1, "no room for the counter"),
        ("-o missing/a.png", 1, "no such folder"),
        ("-o old.png --size 100000x100000", 3, "too large"),
    ] {
        let (found, _, errors) = lidka(folder.path(), &format!("render glider {options}"));
        assert!(found == code && errors.contains(cause), "{options}: {found} {errors}");
    }
    assert_eq!(fs::read(folder.path().join("old.png")).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
