//! The colours of a picture.
//!
//! Painting picks a [`ColorId`] for each pixel: an index into the palette. Five are for the
//! background, grid lines, what lies beyond a bounded grid, a history trail and text. Each live
//! state then has a ramp of shades, from the faintest that is still easy to see to its full colour.

use crate::{Error, Result, Rule};
use std::{fmt, str::FromStr};

type Rgb = [u8; 3];

pub(super) type ColorId = u16;
pub(super) const BACKGROUND: ColorId = 0;
pub(super) const GRID_LINE: ColorId = 1;
pub(super) const BEYOND_GRID: ColorId = 2;
pub(super) const TRAIL: ColorId = 3;
pub(super) const TEXT: ColorId = 4;
const FIRST_SHADE: ColorId = TEXT + 1;
const SHADES: ColorId = 16;

/// How much of its colour the faintest shade has.
const FAINTEST: f32 = 0.42;

/// Grid lines would hide most of a smaller cell.
const MIN_LINED_CELL_PIXELS: usize = 4;

/// A set of colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theme {
    /// Bright cells on a dark background.
    #[default]
    Dark,
    /// Dark cells on white.
    Light,
}

impl Theme {
    fn background(self) -> Rgb {
        match self {
            Self::Dark => [13, 17, 26],
            Self::Light => [255, 255, 255],
        }
    }

    fn live(self) -> Rgb {
        match self {
            Self::Dark => [255, 236, 179],
            Self::Light => [21, 32, 56],
        }
    }

    /// The hue of a history trail, which is unlike those of dying cells.
    fn trail(self) -> Rgb {
        match self {
            Self::Dark => [30, 150, 190],
            Self::Light => [255, 170, 60],
        }
    }

    /// The colours that a dying cell passes through.
    fn dying_colors(self) -> [Rgb; 4] {
        match self {
            Self::Dark => [[255, 150, 64], [226, 72, 94], [138, 56, 148], [52, 48, 116]],
            Self::Light => [[41, 104, 196], [58, 166, 196], [138, 208, 190], [214, 234, 200]],
        }
    }
}

impl fmt::Display for Theme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Dark => "dark",
            Self::Light => "light",
        })
    }
}

impl FromStr for Theme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        [Self::Dark, Self::Light]
            .into_iter()
            .find(|theme| theme.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::invalid(format!("`{name}` is not a theme: choose dark or light")))
    }
}

/// The colours for one rule, and whether to draw grid lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Palette {
    /// By [`ColorId`].
    pub(super) rgba: Vec<[u8; 4]>,
    grid_lines: bool,
}

fn blend(from: Rgb, to: Rgb, share: f32) -> Rgb {
    let mix = |from: u8, to: u8| f32::from(from) + (f32::from(to) - f32::from(from)) * share;
    std::array::from_fn(|channel| mix(from[channel], to[channel]).round() as u8)
}

/// A point from 0 to 1 along a gradient.
fn gradient_at(stops: &[Rgb], position: f32) -> Rgb {
    let scaled = position.min(1.0) * (stops.len() - 1) as f32;
    let index = (scaled as usize).min(stops.len() - 2);
    blend(stops[index], stops[index + 1], scaled - index as f32)
}

fn default_color(rule: &Rule, theme: Theme, state: u8) -> Rgb {
    const HUES: [Rgb; 6] = [
        [235, 80, 70],
        [225, 170, 30],
        [60, 180, 100],
        [50, 150, 235],
        [180, 100, 225],
        [235, 80, 70],
    ];
    const GOLDEN_RATIO: f32 = 0.618_034;
    if state == 1 {
        return theme.live();
    }
    let rank = f32::from(state - 2);
    match rule.table_rule() {
        // A table's states have no order, so neighbours get hues that are far apart.
        Some(_) => gradient_at(&HUES, (rank * GOLDEN_RATIO).fract()),
        None => gradient_at(&theme.dying_colors(), rank / f32::from(rule.states().max(5) - 3)),
    }
}

impl Palette {
    /// The theme's colours, without grid lines. A rule table's `@COLORS` come before the theme's,
    /// for the background too.
    pub fn new(rule: &Rule, theme: Theme) -> Self {
        let has_own_colors = (1..rule.states()).any(|state| rule.color(state as u8).is_some());
        // Tables choose their colours for Golly's dark background.
        let theme = if has_own_colors { Theme::Dark } else { theme };
        let background = rule.color(0).unwrap_or(theme.background());
        let is_dark = background.iter().map(|&channel| u32::from(channel)).sum::<u32>() < 384;
        let theme = if is_dark { Theme::Dark } else { Theme::Light };
        let contrast = if is_dark { [170, 190, 235] } else { [30, 45, 80] };
        let mut colors =
            vec![background, blend(background, contrast, 0.11), blend(background, contrast, 0.2)];
        colors.extend([blend(background, theme.trail(), 0.36), theme.live()]);
        for state in 1..=u8::MAX {
            let color = rule.color(state).unwrap_or_else(|| default_color(rule, theme, state));
            let share =
                |shade| FAINTEST + (1.0 - FAINTEST) * f32::from(shade) / f32::from(SHADES - 1);
            colors.extend((0..SHADES).map(|shade| blend(background, color, share(shade))));
        }
        let rgba = colors.into_iter().map(|[red, green, blue]| [red, green, blue, 255]).collect();
        Self { rgba, grid_lines: false }
    }

    /// Whether to draw lines between cells of four pixels or more.
    #[must_use]
    pub fn grid_lines(mut self, grid_lines: bool) -> Self {
        self.grid_lines = grid_lines;
        self
    }

    /// The red, green and blue of a state. State 0 is the background.
    pub fn color(&self, state: u8) -> [u8; 3] {
        self.rgb(if state == 0 { BACKGROUND } else { shade_id(state, 1.0) })
    }

    pub(super) fn rgb(&self, id: ColorId) -> Rgb {
        let [red, green, blue, _] = self.rgba[usize::from(id)];
        [red, green, blue]
    }

    /// Whether a colour is anything but a fainter shade.
    #[cfg(feature = "pictures")]
    pub(super) fn is_full_strength(id: ColorId) -> bool {
        id < FIRST_SHADE || (id - FIRST_SHADE) % SHADES == SHADES - 1
    }

    pub(super) fn has_lines_at(&self, cell_pixels: usize) -> bool {
        self.grid_lines && cell_pixels >= MIN_LINED_CELL_PIXELS
    }
}

/// The colour of a live state at a strength from 0 to 1.
#[inline(always)]
pub(super) fn shade_id(state: u8, strength: f32) -> ColorId {
    let shade = ((strength * f32::from(SHADES - 1) + 0.5) as ColorId).min(SHADES - 1);
    FIRST_SHADE + ColorId::from(state - 1) * SHADES + shade
}
