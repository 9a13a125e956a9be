//! SVG: a path for each colour, made of runs of cells. It shows just what the PNG does.

use crate::picture::Palette;
use crate::picture::frame::RasterFrame;
use crate::picture::palette::{BACKGROUND, BEYOND_GRID, ColorId, GRID_LINE};
use std::io::{self, BufWriter, Write};

/// A row, a first column and a length.
type CellRun = (usize, usize, usize);

pub(super) fn write(
    frame: &RasterFrame,
    palette: &Palette,
    title: Option<&str>,
    output: &mut dyn Write,
) -> io::Result<()> {
    let mut svg = BufWriter::new(output);
    let RasterFrame { width, height, cell_pixels: side, hidden: (hidden_x, hidden_y), .. } = *frame;
    let fill = |id: ColorId| {
        let [red, green, blue] = palette.rgb(id);
        format!(r##"fill="#{red:02x}{green:02x}{blue:02x}""##)
    };
    write!(svg, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
    writeln!(svg, r#"viewBox="0 0 {width} {height}" shape-rendering="crispEdges" role="img">"#)?;
    if let Some(title) = title {
        writeln!(svg, "<title>{}</title>", escaped(title))?;
    }
    writeln!(svg, r#"<path {} d="M0 0h{width}v{height}H0z"/>"#, fill(BACKGROUND))?;

    writeln!(svg, r#"<g transform="translate(-{hidden_x} -{hidden_y}) scale({side})">"#)?;
    for (id, runs) in (0..).zip(runs_by_color(frame, palette)) {
        // XML parsers refuse an attribute of many megabytes.
        for runs in runs.chunks(10_000) {
            write!(svg, r#"<path {} d=""#, fill(id))?;
            runs.iter().try_for_each(|(y, x, len)| write!(svg, "M{x} {y}h{len}v1h-{len}z"))?;
            writeln!(svg, r#""/>"#)?;
        }
    }
    writeln!(svg, "</g>")?;

    if palette.has_lines_at(side) {
        let lines = |hidden: usize, end| (side - 1 - hidden..end).step_by(side);
        write!(svg, r#"<path {} d=""#, fill(GRID_LINE))?;
        lines(hidden_x, width).try_for_each(|x| write!(svg, "M{x} 0h1v{height}h-1z"))?;
        lines(hidden_y, height).try_for_each(|y| write!(svg, "M0 {y}h{width}v1H0z"))?;
        writeln!(svg, r#""/>"#)?;
    }
    let (columns, rows) = (&frame.grid_columns, &frame.grid_rows);
    if (columns.len(), rows.len()) != (width, height) {
        write!(svg, r#"<path {} d="M0 0h{width}v{height}H0z"#, fill(BEYOND_GRID))?;
        let (left, top) = (columns.start, rows.start);
        writeln!(svg, r#"M{left} {top}V{}H{}V{top}z"/>"#, rows.end, columns.end)?;
    }
    writeln!(svg, "</svg>")?;
    svg.flush()
}

fn runs_by_color(frame: &RasterFrame, palette: &Palette) -> Vec<Vec<CellRun>> {
    let mut runs = vec![Vec::<CellRun>::new(); palette.rgba.len()];
    for y in 0..frame.raster_rows() {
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
