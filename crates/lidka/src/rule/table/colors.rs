//! The `@COLORS` section. As in Golly, a line that makes no sense is passed over: colours never
//! change a result, so they are no reason to refuse a rule.

use super::Section;

#[derive(Clone, Copy)]
enum ColorEntry {
    State(u8, [u8; 3]),
    /// From state 1 to the last state.
    Gradient([u8; 3], [u8; 3]),
}

/// The section's entries, of which later ones win.
#[derive(Clone, Default)]
pub(in crate::rule) struct RuleColors(Vec<ColorEntry>);

impl RuleColors {
    pub(super) fn parse(section: &Section) -> Self {
        let entries = section.lines.iter().filter_map(|line| {
            let words = line.text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
            match words.map_while(|word| word.parse().ok()).take(6).collect::<Vec<u8>>()[..] {
                [r, g, b, last_r, last_g, last_b] => {
                    Some(ColorEntry::Gradient([r, g, b], [last_r, last_g, last_b]))
                }
                [state, r, g, b, ..] => Some(ColorEntry::State(state, [r, g, b])),
                _ => None,
            }
        });
        Self(entries.collect())
    }

    pub(in crate::rule) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(in crate::rule) fn get(&self, state: u8, states: u16) -> Option<[u8; 3]> {
        self.0.iter().rev().filter(|_| u16::from(state) < states).find_map(|&entry| match entry {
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
