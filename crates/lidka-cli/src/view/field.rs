//! Pixels as characters: each is two square pixels, one above the other.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

pub(super) type Rgb = [u8; 3];

/// The width and height of the cells' part of a screen.
pub(super) fn size_in_pixels(columns: u16, rows: u16) -> (u32, u32) {
    (columns.into(), 2 * u32::from(rows.saturating_sub(2)))
}

/// The upper pixel of a character.
pub(super) fn pixel_at(column: u16, row: u16) -> (i32, i32) {
    (column.into(), 2 * (i32::from(row) - 1))
}

/// What the terminal may be sent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Colors {
    None,
    Indexed,
    True,
}

impl Colors {
    pub(super) fn from_environment() -> Self {
        let variable = |name| std::env::var_os(name).unwrap_or_default();
        if !variable("NO_COLOR").is_empty() {
            Self::None
        } else if matches!(variable("COLORTERM").to_str(), Some("truecolor" | "24bit")) {
            Self::True
        } else {
            Self::Indexed
        }
    }

    pub(super) fn of(self, rgb: Rgb) -> Color {
        match self {
            Self::None => Color::Reset,
            Self::Indexed => Color::Indexed(nearest_of_256(rgb)),
            Self::True => Color::Rgb(rgb[0], rgb[1], rgb[2]),
        }
    }
}

/// The nearest of xterm's 6x6x6 colours and 24 greys.
fn nearest_of_256(rgb: Rgb) -> u8 {
    let steps = rgb.map(|channel| if channel < 48 { 0 } else { (channel.max(75) - 35) / 40 });
    let color = steps.map(|step| if step == 0 { 0 } else { 55 + 40 * step });
    let grey_step =
        (rgb.iter().map(|&c| u16::from(c)).sum::<u16>().saturating_sub(9) / 30).min(23) as u8;
    let error = |other: Rgb| -> u32 {
        rgb.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    if error([8 + 10 * grey_step; 3]) < error(color) {
        232 + grey_step
    } else {
        16 + 36 * steps[0] + 6 * steps[1] + steps[2]
    }
}

/// Fills `area` from `pixels`. `blank` is the same view without any live cell.
///
/// A live pixel is always the inked half of its character, so the picture also reads without
/// colour. There, dots stand for what lies beyond a bounded grid.
pub(super) fn draw(
    (pixels, blank): (&[[u8; 4]], &[[u8; 4]]),
    background: Rgb,
    colors: Colors,
    area: Rect,
    buffer: &mut Buffer,
) {
    let width = usize::from(area.width);
    for position in area.positions() {
        let index = 2 * width * usize::from(position.y - area.y) + usize::from(position.x - area.x);
        let [(upper, upper_is_live), (lower, lower_is_live)] =
            [index, index + width].map(|index| {
                let [red, green, blue, _] = pixels[index];
                ([red, green, blue], pixels[index] != blank[index])
            });
        let is_plain = colors == Colors::None;
        let (symbol, ink, paper) = match (upper_is_live, lower_is_live) {
            (true, true) if is_plain || upper == lower => ('█', upper, lower),
            (true, _) => ('▀', upper, lower),
            (false, true) => ('▄', lower, upper),
            _ if is_plain && upper != background && lower != background => ('·', upper, lower),
            _ if is_plain || upper == lower => (' ', upper, lower),
            _ => ('▀', upper, lower),
        };
        buffer[position].set_char(symbol).set_fg(colors.of(ink)).set_bg(colors.of(paper));
    }
}

#[test]
fn colors_fall_back_to_the_nearest_of_256() {
    let cases =
        [([0, 0, 0], 16), ([255, 255, 255], 231), ([95, 135, 255], 69), ([13, 17, 26], 233)];
    for (rgb, index) in cases {
        assert_eq!(nearest_of_256(rgb), index);
    }
}
