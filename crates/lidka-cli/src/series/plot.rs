//! A line plot, in Braille dots for a terminal or as SVG.
//!
//! Values may be far beyond a float, so axes are exact and only positions along them are floats.

use super::Sample;
use lidka::Int;
use lidka_cli_shared::{abridged, fraction};
use std::iter::successors;

const TEXT_ROWS_PER_TICK: usize = 3;

/// The range of values along one side, and the round numbers to mark on it.
struct Axis {
    start: Int,
    len: Int,
    ticks: Vec<Int>,
}

impl Axis {
    /// From `start` to `end`, with at most `most_ticks` after the first.
    fn new(start: &Int, end: &Int, most_ticks: usize) -> Self {
        let len = (end - start).max(1.into());
        let powers = successors(Some(Int::from(1)), |power| Some(power * 10));
        let mut spacings = powers.flat_map(|power| [1, 2, 5].map(|digit| &power * digit));
        let spacing = spacings.find(|spacing| spacing * most_ticks >= len).unwrap_or_default();
        let ticks = successors(Some(start.clone()), |tick| Some(tick + &spacing));
        let ticks = ticks.take_while(|tick| tick - &spacing < start + &len).collect();
        Self { start: start.clone(), len, ticks }
    }

    fn of_generations(samples: &[Sample], most_ticks: usize) -> Self {
        let mut axis = Self::new(&samples[0].0, &samples[samples.len() - 1].0, most_ticks);
        axis.ticks.retain(|tick| tick - &axis.start <= axis.len);
        axis
    }

    /// From 0 up to a tick.
    fn of_populations(samples: &[Sample]) -> Self {
        let highest = samples.iter().map(|sample| &sample.1).max().unwrap_or(&Int::ZERO).clone();
        let axis = Self::new(&Int::ZERO, &highest, 6);
        Self { len: axis.ticks[axis.ticks.len() - 1].clone(), ..axis }
    }

    /// Where a value lies, from 0 to 1.
    fn position(&self, value: &Int) -> f64 {
        fraction(&(value - &self.start), &self.len)
    }
}

/// At least one sample, in lines of at most `columns` characters.
pub(super) fn text(samples: &[Sample], columns: usize) -> String {
    let up = Axis::of_populations(samples);
    let margin = up.ticks.iter().map(|tick| abridged(tick).len()).max().unwrap_or(0);
    let label_columns = abridged(&samples[samples.len() - 1].0).len() + 3;
    let width = columns.saturating_sub(margin + 2 + label_columns / 2).max(10);
    let across = Axis::of_generations(samples, (width / label_columns).clamp(1, 8));
    let last_row = TEXT_ROWS_PER_TICK * (up.ticks.len() - 1);

    let mut dots = vec![vec![0u8; width]; last_row + 1];
    let point = |(generation, population): &Sample| {
        let down = (1.0 - up.position(population)) * (4 * last_row) as f64 + 1.0;
        (across.position(generation) * (2 * width - 1) as f64, down)
    };
    let mut from = point(&samples[0]);
    for to in samples.iter().map(point) {
        let steps = (to.0 - from.0).abs().max((to.1 - from.1).abs()).ceil().max(1.0);
        for step in 1..=steps as usize {
            let along =
                |from: f64, to: f64| (from + (to - from) * step as f64 / steps).round() as usize;
            let (x, y) = (along(from.0, to.0), along(from.1, to.1));
            dots[y / 4][x / 2] |= [[1, 8], [2, 16], [4, 32], [64, 128]][y % 4][x % 2];
        }
        from = to;
    }

    let mut lines = vec!["population".to_owned()];
    let braille = |&dots: &u8| char::from_u32(0x2800 + u32::from(dots)).filter(|_| dots != 0);
    for (row, dots) in dots.iter().enumerate() {
        let (label, edge) = match (last_row - row) % TEXT_ROWS_PER_TICK {
            0 => (abridged(&up.ticks[(last_row - row) / TEXT_ROWS_PER_TICK]), '┤'),
            _ => (String::new(), '│'),
        };
        let dots: String = dots.iter().map(|dots| braille(dots).unwrap_or(' ')).collect();
        lines.push(format!("{label:>margin$} {edge}{}", dots.trim_end()));
    }
    let (mut rule, mut labels) = (vec!['─'; width], String::new());
    for tick in &across.ticks {
        let column = (across.position(tick) * (2 * width - 1) as f64).round() as usize / 2;
        let label = abridged(tick);
        let start = (margin + 2 + column).saturating_sub(label.len() / 2);
        if labels.len() < start {
            rule[column] = '┬';
            labels = format!("{labels:start$}{label}");
        }
    }
    lines.push(format!("{:margin$} └{}", "", String::from_iter(rule)));
    lines.push(labels);
    lines.push(format!("{:>1$}\n", "generation", margin + 2 + width));
    lines.join("\n")
}

/// At least one sample, as a picture.
pub(super) fn svg(samples: &[Sample]) -> String {
    let (left, right, top, bottom) = (112.0, 752.0, 44.0, 392.0);
    let (across, up) = (Axis::of_generations(samples, 6), Axis::of_populations(samples));
    let x = |generation: &Int| left + (right - left) * across.position(generation);
    let y = |population: &Int| bottom - (bottom - top) * up.position(population);
    let label = |x: f64, y: f64, anchor: &str, text: &str| {
        format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#)
    };
    let mut lines = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="800" height="450" viewBox="0 0 800 450""#
            .into(),
        r##" font-family="sans-serif" font-size="13" fill="#3c4658" role="img">"##.into(),
        "<title>Population against generation</title>".into(),
        r##"<path fill="#fff" d="M0 0h800v450H0z"/>"##.into(),
        label(left - 8.0, top - 20.0, "end", "population"),
        label((left + right) / 2.0, bottom + 44.0, "middle", "generation"),
    ];
    for tick in &up.ticks {
        lines.push(format!(r##"<path stroke="#dde1e8" d="M{left} {:.1}H{right}"/>"##, y(tick)));
        lines.push(label(left - 8.0, y(tick) + 4.5, "end", &abridged(tick)));
    }
    for tick in &across.ticks {
        lines.push(format!(r##"<path stroke="#8a93a3" d="M{:.1} {bottom}v5"/>"##, x(tick)));
        lines.push(label(x(tick), bottom + 21.0, "middle", &abridged(tick)));
    }
    let mut points: Vec<_> =
        samples.iter().map(|(g, p)| format!("{:.1},{:.1}", x(g), y(p))).collect();
    points.dedup();
    let style = r##"fill="none" stroke="#2968c4" stroke-width="1.5" stroke-linejoin="round""##;
    lines.push(format!(r#"<polyline {style} points="{}"/>"#, points.join(" ")));
    lines.push("</svg>\n".into());
    lines.join("\n")
}
