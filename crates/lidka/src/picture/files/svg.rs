//! SVG: a path for each colour, made of runs of cells. It shows just what the PNG does.

use super::counter::Label;
use super::image::Image;
use crate::picture::Palette;
use crate::picture::frame::{HexagonLayout, Layout, RasterFrame, SquareLayout};
use crate::picture::palette::{BACKGROUND, BEYOND_GRID, ColorId, GRID_LINE, TEXT};
use std::io::{self, BufWriter, Write};

/// A row, a first column and a length.
type CellRun = (usize, usize, usize);

pub(super) fn write(
    image: &Image,
    palette: &Palette,
    title: Option<&str>,
    output: &mut dyn Write,
) -> io::Result<()> {
    let mut svg = BufWriter::new(output);
    let (frame, (width, height)) = (&image.cells, image.size());
    write!(svg, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
    writeln!(svg, r#"viewBox="0 0 {width} {height}" shape-rendering="crispEdges" role="img">"#)?;
    if let Some(title) = title {
        writeln!(svg, "<title>{}</title>", escaped(title))?;
    }
    writeln!(svg, r#"<path {} d="M0 0h{width}v{height}H0z"/>"#, fill(palette, BACKGROUND))?;
    match &frame.layout {
        Layout::Squares(layout) => write_squares(frame, layout, palette, &mut svg)?,
        Layout::Hexagons(layout) => write_hexagons(frame, layout, palette, &mut svg)?,
    }
    if let Some(label) = &image.label {
        write_label(frame, label, palette, &mut svg)?;
    }
    writeln!(svg, "</svg>")?;
    svg.flush()
}

fn color(palette: &Palette, id: ColorId) -> String {
    let [red, green, blue] = palette.rgb(id);
    format!("{red:02x}{green:02x}{blue:02x}")
}

fn fill(palette: &Palette, id: ColorId) -> String {
    format!(r##"fill="#{}""##, color(palette, id))
}

fn write_squares(
    frame: &RasterFrame,
    layout: &SquareLayout,
    palette: &Palette,
    svg: &mut impl Write,
) -> io::Result<()> {
    let RasterFrame { width, height, .. } = *frame;
    let SquareLayout { cell_pixels: side, hidden: (hidden_x, hidden_y), .. } = *layout;
    writeln!(svg, r#"<g transform="translate(-{hidden_x} -{hidden_y}) scale({side})">"#)?;
    for (id, runs) in (0..).zip(runs_by_color(frame, palette)) {
        // XML parsers refuse an attribute of many megabytes.
        for runs in runs.chunks(10_000) {
            write!(svg, r#"<path {} d=""#, fill(palette, id))?;
            runs.iter().try_for_each(|(y, x, len)| write!(svg, "M{x} {y}h{len}v1h-{len}z"))?;
            writeln!(svg, r#""/>"#)?;
        }
    }
    writeln!(svg, "</g>")?;

    if palette.has_lines_at(side) {
        let lines = |hidden: usize, end| (side - 1 - hidden..end).step_by(side);
        write!(svg, r#"<path {} d=""#, fill(palette, GRID_LINE))?;
        lines(hidden_x, width).try_for_each(|x| write!(svg, "M{x} 0h1v{height}h-1z"))?;
        lines(hidden_y, height).try_for_each(|y| write!(svg, "M0 {y}h{width}v1H0z"))?;
        writeln!(svg, r#""/>"#)?;
    }
    let (columns, rows) = (&layout.grid_columns, &layout.grid_rows);
    if (columns.len(), rows.len()) != (width, height) {
        write!(svg, r#"<path {} d="M0 0h{width}v{height}H0z"#, fill(palette, BEYOND_GRID))?;
        let (left, top) = (columns.start, rows.start);
        writeln!(svg, r#"M{left} {top}V{}H{}V{top}z"/>"#, rows.end, columns.end)?;
    }
    Ok(())
}

fn write_hexagons(
    frame: &RasterFrame,
    layout: &HexagonLayout,
    palette: &Palette,
    svg: &mut impl Write,
) -> io::Result<()> {
    let RasterFrame { width, height, raster_size: (columns, rows), .. } = *frame;
    let HexagonLayout { lattice, corner: [left, top], ref grid } = *layout;
    let whole_picture = format!("M{left} {top}h{width}v{height}h-{width}z");

    writeln!(svg, r#"<g transform="translate({} {})">"#, -left, -top)?;
    for (id, runs) in (0..).zip(runs_by_color(frame, palette)) {
        // A run of hexagons takes far more text than one of squares.
        for runs in runs.chunks(500) {
            write!(svg, r#"<path {} d=""#, fill(palette, id))?;
            for &(y, x, len) in runs {
                let (x, y) = (x as i64, y as i64);
                write_polygon(&lattice.outline(x..x + len as i64, y..y + 1), svg)?;
            }
            writeln!(svg, r#""/>"#)?;
        }
    }
    if palette.has_lines_at(lattice.width as usize) {
        let (side, line) = (lattice.width, color(palette, GRID_LINE));
        // Pictures that are put into one web page share their ids, so the id says all that varies.
        let (id, two_rows) = (format!("lines-{side}-{line}"), 2 * lattice.row_pixels);
        write!(svg, r#"<pattern id="{id}" width="{side}" height="{two_rows}" "#)?;
        write!(svg, r#"patternUnits="userSpaceOnUse"><path transform="translate(-.5 -.5)" "#)?;
        write!(svg, r##"fill="none" stroke="#{line}" d=""##)?;
        for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            write_polygon(&lattice.outline(x..x + 1, y..y + 1), svg)?;
        }
        writeln!(svg, r#""/></pattern>"#)?;
        writeln!(svg, r#"<path fill="url(#{id})" d="{whole_picture}"/>"#)?;
    }
    if *grid != [0..columns as i64, 0..rows as i64] {
        write!(
            svg,
            r#"<path {} fill-rule="evenodd" d="{whole_picture}"#,
            fill(palette, BEYOND_GRID)
        )?;
        write_polygon(&lattice.outline(grid[0].clone(), grid[1].clone()), svg)?;
        writeln!(svg, r#""/>"#)?;
    }
    writeln!(svg, "</g>")
}

fn write_label(
    frame: &RasterFrame,
    label: &Label,
    palette: &Palette,
    svg: &mut impl Write,
) -> io::Result<()> {
    let (width, top, Label { text, dot_pixels: side, height }) = (frame.width, frame.height, label);
    let strip = fill(palette, BEYOND_GRID);
    writeln!(svg, r#"<path {strip} d="M0 {top}h{width}v{height}H0z"/>"#)?;
    write!(svg, r#"<path aria-label="{text}" {} d=""#, fill(palette, TEXT))?;
    for (x, y) in label.dots() {
        write!(svg, "M{x} {}h{side}v{side}h-{side}z", top + y)?;
    }
    writeln!(svg, r#""/>"#)
}

fn write_polygon(corners: &[[f64; 2]], svg: &mut impl Write) -> io::Result<()> {
    let Some(([x, y], rest)) = corners.split_first() else { return Ok(()) };
    let short = |pixels: &f64| (pixels * 100.0).round() / 100.0;
    write!(svg, "M{x} {}", short(y))?;
    rest.iter().try_for_each(|[x, y]| write!(svg, " {x} {}", short(y)))?;
    write!(svg, "z")
}

fn runs_by_color(frame: &RasterFrame, palette: &Palette) -> Vec<Vec<CellRun>> {
    let mut runs = vec![Vec::<CellRun>::new(); palette.rgba.len()];
    for y in 0..frame.raster_size.1 {
        frame.for_each_live(y, |x, id| {
            let runs = &mut runs[usize::from(id)];
            match runs.last_mut() {
                Some((row, start, len)) if (*row, *start + *len) == (y, x) => *len += 1,
                _ => runs.push((y, x, 1)),
            }
        });
    }
    runs
}

/// `text` as XML content, without the characters that XML cannot hold.
fn escaped(text: &str) -> String {
    let is_allowed = |&c: &char| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}');
    let text: String = text.chars().filter(is_allowed).collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
