//! How states are shown: the `@COLORS` and `@NAMES` sections. As in Golly, a line that makes no
//! sense is passed over. These never change a result, so they are no reason to refuse a rule.

use super::Section;
use crate::rule::cursor::excerpt;

#[derive(Clone, Copy)]
enum ColorEntry {
    State(u8, [u8; 3]),
    /// From state 1 to the last state.
    Gradient([u8; 3], [u8; 3]),
}

/// Colours and names of states, of which later ones win.
#[derive(Clone, Default)]
pub(in crate::rule) struct StateStyles {
    colors: Vec<ColorEntry>,
    names: Vec<(u8, String)>,
}

impl StateStyles {
    /// From the colour, as 0xRRGGBB, and the name of each state in turn.
    pub(in crate::rule) fn built_in<S: Into<String>>(
        states: impl Iterator<Item = (u32, S)>,
    ) -> Self {
        let entries = states.zip(0..).map(|((color, name), state)| {
            let [_, color @ ..] = color.to_be_bytes();
            (ColorEntry::State(state, color), (state, name.into()))
        });
        let (colors, names) = entries.unzip();
        Self { colors, names }
    }

    pub(super) fn parse(colors: Option<&Section>, names: Option<&Section>) -> Self {
        let names = names.iter().flat_map(|section| &section.lines).filter_map(|line| {
            let (state, name) = line.with_comment.split_once(char::is_whitespace)?;
            Some((state.parse().ok()?, excerpt(name.trim())))
        });
        let colors = colors.iter().flat_map(|section| &section.lines).filter_map(|line| {
            let words = line.text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
            match words.map_while(|word| word.parse().ok()).take(6).collect::<Vec<u8>>()[..] {
                [r, g, b, last_r, last_g, last_b] => {
                    Some(ColorEntry::Gradient([r, g, b], [last_r, last_g, last_b]))
                }
                [state, r, g, b, ..] => Some(ColorEntry::State(state, [r, g, b])),
                _ => None,
            }
        });
        Self { colors: colors.collect(), names: names.collect() }
    }

    pub(in crate::rule) fn is_empty(&self) -> bool {
        self.colors.is_empty() && self.names.is_empty()
    }

    pub(in crate::rule) fn extend(&mut self, later: Self) {
        self.colors.extend(later.colors);
        self.names.extend(later.names);
    }

    #[cfg_attr(not(feature = "internal"), allow(dead_code))]
    pub(in crate::rule) fn name(&self, state: u8) -> Option<&str> {
        self.names.iter().rfind(|&&(named, _)| named == state).map(|(_, name)| name.as_str())
    }

    pub(in crate::rule) fn color(&self, state: u8, states: u16) -> Option<[u8; 3]> {
        let mut entries = self.colors.iter().rev().filter(|_| u16::from(state) < states);
        entries.find_map(|&entry| match entry {
            ColorEntry::State(coloured, color) => (coloured == state).then_some(color),
            ColorEntry::Gradient(first, last) => {
                let (step, steps) = (u16::from(state.checked_sub(1)?), (states - 2).max(1));
                let mix = |first: u8, last: u8| {
                    u16::from(first) * (steps - step) + u16::from(last) * step
                };
                Some([0, 1, 2].map(|channel| (mix(first[channel], last[channel]) / steps) as u8))
            }
        })
    }
}
