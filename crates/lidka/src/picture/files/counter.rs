//! The generation counter, in a strip below the cells so that it hides none.
//!
//! Its letters are squares of whole pixels, so they are sharp at any size and need no font.

use crate::{Error, Int, Result};

/// A letter is 5 by 7 dots, and has a blank column after it.
const LETTER_DOTS: u32 = 6;
const PADDING_DOTS: u32 = 2;
const STRIP_DOTS: u32 = 7 + 2 * PADDING_DOTS;

/// Dots of one pixel are used only where no larger ones fit.
const USUAL_DOT_PIXELS: u32 = 2;

/// A picture whose size is not given is widened up to this to hold the counter.
const MAX_WIDENED_PIXELS: u32 = 480;

/// The rows of a letter, with the leftmost dot in the highest of five bits.
fn rows_of(letter: char) -> [u8; 7] {
    match letter {
        '0' => [14, 17, 17, 17, 17, 17, 14],
        '1' => [4, 12, 4, 4, 4, 4, 14],
        '2' => [14, 17, 1, 2, 4, 8, 31],
        '3' => [14, 17, 1, 6, 1, 17, 14],
        '4' => [2, 6, 10, 18, 31, 2, 2],
        '5' => [31, 16, 30, 1, 1, 17, 14],
        '6' => [6, 8, 16, 30, 17, 17, 14],
        '7' => [31, 1, 2, 4, 8, 8, 8],
        '8' => [14, 17, 17, 14, 17, 17, 14],
        '9' => [14, 17, 17, 15, 1, 2, 12],
        'G' => [14, 17, 16, 23, 17, 17, 15],
        'e' => [0, 0, 14, 17, 31, 16, 14],
        'n' => [0, 0, 22, 25, 17, 17, 17],
        ',' => [0, 0, 0, 0, 4, 4, 8],
        '.' => [0, 0, 0, 0, 0, 0, 4],
        '-' => [0, 0, 0, 14, 0, 0, 0],
        '~' => [0, 0, 8, 21, 2, 0, 0],
        _ => [0; 7],
    }
}

/// The ways to write a generation, from the best to the shortest.
#[derive(Clone, Copy)]
enum Notation {
    /// `Gen 1,234,567`
    Full,
    /// `1234567`
    Digits,
    /// `~1.23e6`
    Approximate,
}

impl Notation {
    fn text(self, generation: &Int) -> String {
        let sign = if generation.is_negative() { "-" } else { "" };
        let digits = generation.abs().to_string();
        match self {
            Self::Full => {
                let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
                format!("Gen {sign}{}", Vec::from_iter(groups).join(","))
            }
            Self::Approximate if digits.len() > 7 => {
                format!("~{sign}{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1)
            }
            _ => format!("{sign}{digits}"),
        }
    }
}

/// How the counter is written, which stays the same through an animation.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    notation: Notation,
    dot_pixels: u32,
    /// The pixels that the longest text needs.
    pub(super) width: u32,
}

/// The counter of one frame.
pub(super) struct Label {
    pub(super) text: String,
    pub(super) dot_pixels: usize,
    pub(super) height: usize,
}

impl Counter {
    /// A counter for the generations from `first` to `last`, below a picture of `size`. If that is
    /// fixed, the counter must fit within it.
    pub(super) fn new(size: (u32, u32), is_fixed: bool, [first, last]: [&Int; 2]) -> Result<Self> {
        let (width, height) = size;
        let room = if is_fixed { width } else { width.max(MAX_WIDENED_PIXELS) };
        let mut largest = (width.max(height) / 320).max(USUAL_DOT_PIXELS);
        if is_fixed {
            // The strip takes at most a quarter of the height, or else the least that it can.
            let least = u32::from(height > STRIP_DOTS);
            largest = largest.min((height / (4 * STRIP_DOTS)).max(least));
        }
        let [full, digits, approximate] = [Notation::Full, Notation::Digits, Notation::Approximate]
            .map(|notation| {
                let letters = notation.text(first).len().max(notation.text(last).len()) as u32;
                let dots = letters.saturating_mul(LETTER_DOTS).saturating_add(2 * PADDING_DOTS - 1);
                let dot_pixels = largest.min(room / dots);
                Self { notation, dot_pixels, width: dots * dot_pixels }
            });
        // A large picture is seen scaled down, so its dots must not shrink much.
        let least = (largest / 2).max(1);
        let usual = largest.min(USUAL_DOT_PIXELS).max(least);
        let choices = [(full, usual), (digits, usual), (digits, least), (approximate, 1)];
        let choice = choices.into_iter().find(|(counter, needed)| counter.dot_pixels >= *needed);
        choice.map(|(counter, _)| counter).ok_or_else(|| {
            let message =
                format!("a picture of {width} x {height} pixels has no room for the counter");
            Error::invalid(message)
        })
    }

    /// The height of the strip in pixels.
    pub(super) fn height(self) -> u32 {
        STRIP_DOTS * self.dot_pixels
    }

    pub(super) fn label(self, generation: &Int) -> Label {
        let (dot_pixels, height) = (self.dot_pixels as usize, self.height() as usize);
        Label { text: self.notation.text(generation), dot_pixels, height }
    }
}

impl Label {
    /// The top-left pixel of each dot, from the corner of the strip.
    pub(super) fn dots(&self) -> impl Iterator<Item = (usize, usize)> {
        let padding = PADDING_DOTS as usize;
        let letters = (padding..).step_by(LETTER_DOTS as usize).zip(self.text.chars());
        let dots = letters.flat_map(move |(left, letter)| {
            (padding..).zip(rows_of(letter)).flat_map(move |(y, row)| {
                (0..5).filter(move |x| row << x & 16 != 0).map(move |x| (left + x, y))
            })
        });
        dots.map(|(x, y)| (x * self.dot_pixels, y * self.dot_pixels))
    }
}
