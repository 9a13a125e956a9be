//! The screen: a line for the title, messages and questions, then the cells, then a status line.

use super::controls::{KEYS, Mode, Viewer};
use super::field::{self, Colors, Rgb};
use lidka::internal::printable;
use lidka::{Int, Pattern};
use lidka_cli_shared::{abridged, grouped};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph};

const BAR_PAPER: Rgb = [38, 46, 66];
const BAR_INK: Rgb = [222, 228, 240];
const CURSOR: Rgb = [255, 72, 128];
const CURSOR_ON_LIVE: Rgb = [255, 168, 200];

/// A stranger's text as one line that cannot steer the terminal.
fn one_line(text: &str) -> String {
    const MOST_CHARACTERS: usize = 1000;
    printable(&text.chars().take(MOST_CHARACTERS).collect::<String>()).replace('\n', " ")
}

/// As [`abridged`], with a sign.
fn signed(number: &Int) -> String {
    if number.is_negative() { format!("-{}", abridged(&-number)) } else { abridged(number) }
}

pub(super) fn draw(viewer: &mut Viewer, frame: &mut Frame) {
    let screen = frame.area();
    if screen.is_empty() {
        return;
    }
    let (width, height) = field::size_in_pixels(screen.width, screen.height);
    viewer.resize(width, height);
    viewer.follow();
    let area = Rect { y: 1, height: screen.height.saturating_sub(2), ..screen };
    if let Err(error) = draw_cells(viewer, area, frame) {
        viewer.message = Some(error.to_string());
    }
    let bar = match viewer.colors {
        Colors::None => Style::new().reversed(),
        colors => Style::new().fg(colors.of(BAR_INK)).bg(colors.of(BAR_PAPER)),
    };
    draw_title(viewer, bar, Rect { height: 1, ..screen }, frame);
    let status = status(viewer, screen.width.into());
    frame.render_widget(status.style(bar), Rect { y: screen.height - 1, height: 1, ..screen });
    if matches!(viewer.mode, Mode::Help) {
        draw_help(viewer, bar, area, frame);
    }
}

fn draw_cells(viewer: &Viewer, area: Rect, frame: &mut Frame) -> lidka::Result<()> {
    let (viewport, universe, palette) =
        (&viewer.viewport, viewer.editor.universe(), &viewer.palette);
    let (width, height) = (viewport.width() as usize, viewport.height() as usize);
    let (mut pixels, mut blank) = (vec![[0; 4]; width * height], vec![[0; 4]; width * height]);
    viewport.draw(universe, palette, pixels.as_flattened_mut())?;
    viewport.draw_pattern(
        &Pattern::default(),
        universe.topology(),
        palette,
        blank.as_flattened_mut(),
    )?;
    if let Mode::Edit(x, y) = &viewer.mode {
        let (left, top) = viewport.pixel_of(x, y);
        let span = |start: Int, len: usize| {
            let clamp = |at: Int| usize::try_from(&at.clamp(Int::ZERO, len.into())).unwrap_or(0);
            clamp(start.clone())..clamp(start + viewport.cell_pixels())
        };
        let (columns, rows) = (span(left, width), span(top, height));
        if viewer.colors != Colors::None {
            for index in rows.flat_map(|y| columns.clone().map(move |x| y * width + x)) {
                let color = if pixels[index] == blank[index] { CURSOR } else { CURSOR_ON_LIVE };
                pixels[index][..3].copy_from_slice(&color);
            }
        } else if !columns.is_empty() && !rows.is_empty() {
            frame.set_cursor_position((columns.start as u16, area.y + rows.start as u16 / 2));
        }
    }
    field::draw((&pixels, &blank), palette.color(0), viewer.colors, area, frame.buffer_mut());
    Ok(())
}

fn draw_title(viewer: &Viewer, style: Style, area: Rect, frame: &mut Frame) {
    let (text, hint) = match (&viewer.mode, &viewer.message, viewer.editor.long_step()) {
        (Mode::GoTo(text), ..) => {
            (format!("Go to generation: {text}"), "such as 5000, 1e9 or 2^64")
        }
        (Mode::Save(name), ..) => (format!("Save as: {name}"), ".rle .mc .cells .json"),
        (Mode::Overwrite(name), ..) => (format!("Replace {name}? (y/n) "), ""),
        (_, Some(message), _) => (message.clone(), ""),
        (_, _, Some(target)) => (format!("Going to generation {}", signed(target)), "space stops"),
        (Mode::Edit(x, y), ..) => {
            (format!("Cell {}, {}", signed(x), signed(y)), "arrows move  space toggles  e ends")
        }
        _ => (viewer.editor.origin().name().unwrap_or("Lidka").into(), "? keys  q quit"),
    };
    let line = Line::from(format!(" {}", one_line(&text))).bold();
    let (line_width, room) = (line.width().min(u16::MAX.into()) as u16, area.width - 1);
    let is_question = matches!(viewer.mode, Mode::GoTo(_) | Mode::Save(_) | Mode::Overwrite(_));
    let hidden = if is_question { line_width.saturating_sub(room) } else { 0 };
    frame.render_widget(Paragraph::new(line).style(style).scroll((0, hidden)), area);
    if usize::from(line_width) + hint.len() + 2 <= room.into() {
        frame.render_widget(Line::from(format!("{hint} ")).right_aligned(), area);
    }
    if is_question {
        frame.set_cursor_position((line_width - hidden, area.y));
    }
}

/// Takes shorter labels, then fewer digits, until it fits. The rule comes last, since it may be of
/// any length.
fn status(viewer: &mut Viewer, columns: usize) -> Line<'static> {
    let state = if viewer.editor.is_moving() { "playing" } else { "paused " };
    let counts = [viewer.editor.universe().generation(), viewer.editor.population().clone()];
    let (universe, viewport) = (viewer.editor.universe(), &viewer.viewport);
    let speed = format!("{}/s", abridged(&viewer.editor.generations_per_second()));
    let zoom = match (viewport.scale(), viewport.cell_pixels()) {
        (0, pixels) => format!("{pixels}:1"),
        (scale @ ..=10, _) => format!("1:{}", 1 << scale),
        (scale, _) => format!("1:2^{scale}"),
    };
    let rule = one_line(&universe.rule().to_string_with_grid(universe.topology()));
    let line = |labels: [&str; 4], gap: &str, exact_bits: u64| {
        let [generation, population] =
            counts.each_ref().map(|n| if n.bits() <= exact_bits { grouped(n) } else { signed(n) });
        let mut spans = vec![Span::from(format!(" {state}"))];
        for (label, value) in labels.iter().zip([&generation, &population, &speed, &zoom]) {
            spans.extend([format!("{gap}{label}").into(), value.clone().bold()]);
        }
        Line::from_iter(spans.into_iter().chain([gap.to_owned().into(), rule.clone().bold()]))
    };
    let full = ["generation ", "population ", "speed ", "zoom "];
    let (plain, short) = (["generation ", "population ", "", ""], ["gen ", "pop ", "", ""]);
    [line(full, "   ", 64), line(plain, "  ", 64), line(short, "  ", 64)]
        .into_iter()
        .find(|line| line.width() <= columns)
        .unwrap_or_else(|| line(short, "  ", 0))
}

/// The keys, and as many of the file's comments as there is room for.
fn draw_help(viewer: &Viewer, style: Style, area: Rect, frame: &mut Frame) {
    let key_line = |(keys, effect): &(&str, &str)| {
        Line::from(vec![format!("{keys:>16}").bold(), format!("  {effect}").into()])
    };
    let mut lines: Vec<Line> = KEYS.iter().map(key_line).collect();
    let room = usize::from(area.height).saturating_sub(lines.len() + 3);
    let origin = viewer.editor.origin();
    let notes = origin.author().into_iter().chain(origin.comments().iter().map(String::as_str));
    let notes: Vec<_> = notes.take(room).map(|note| Line::from(one_line(note))).collect();
    lines.extend((!notes.is_empty()).then(Line::default).into_iter().chain(notes));
    let widest = lines.iter().map(Line::width).max().unwrap_or(0);
    let width = (widest + 4).min(area.width.into()) as u16;
    let height = (lines.len() as u16 + 2).min(area.height);
    let (x, y) = (area.x + (area.width - width) / 2, area.y + (area.height - height) / 2);
    let area = Rect { x, y, width, height };
    let border = Block::bordered().border_type(BorderType::Rounded).title(" Keys ");
    frame.render_widget(Clear, area);
    frame.render_widget(
        Paragraph::new(lines).style(style).block(border.padding(Padding::horizontal(1))),
        area,
    );
}
