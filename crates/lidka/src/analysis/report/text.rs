//! A report in words.

use super::{Identification, Kind};
use crate::analysis::names::object_name;
use crate::ash::cells::Motion;
use crate::error::counted;
use crate::{Int, Rule};
use std::fmt;

impl Identification {
    fn headline(&self) -> String {
        let cells = counted(&self.population, "cell");
        let period = self.period().unwrap_or(0);
        let (lifespan, left) = self.end.clone().unwrap_or((0, Int::ZERO));
        let (end, left) = (&self.start + lifespan, counted(left, "cell"));
        match self.kind {
            Kind::StillLife => format!("A still life of {cells}."),
            Kind::Oscillator => format!("An oscillator of {cells}, with period {period}."),
            Kind::Spaceship => {
                let (dx, dy) = self.displacement().unwrap_or_default();
                let moves = [(dx, "left", "right"), (dy, "up", "down")]
                    .into_iter()
                    .filter(|leg| leg.0 != 0);
                let moves = moves.map(|(cells, back, on)| {
                    format!("{} {}", cells.abs(), if cells < 0 { back } else { on })
                });
                let (speed, moves) =
                    (self.speed().unwrap_or_default(), moves.collect::<Vec<_>>().join(" and "));
                format!(
                    "A spaceship of {cells}, with period {period} and speed {speed}: \
                     each period it moves {moves}."
                )
            }
            Kind::Dies if lifespan == 0 => "Empty: it has no live cells.".to_owned(),
            Kind::Dies => format!("Dies out at generation {end}."),
            Kind::Settles if period > 0 => {
                format!("Enters a cycle of period {period} at generation {end}, with {left}.")
            }
            Kind::Settles => format!("Settles at generation {end}, with {left}."),
            Kind::Grows if period > 0 => {
                let source = self.source.as_ref().map(|source| {
                    let speed = self.speed().map(|speed| format!(" with speed {speed}"));
                    let output =
                        if source.emits.is_empty() { "." } else { ", and each period emits:" };
                    format!("\nIt is a {}{}{output}", source.class, speed.unwrap_or_default())
                });
                format!(
                    "Grows for ever, linearly, with period {period}.{}",
                    source.unwrap_or_default()
                )
            }
            Kind::Grows => "Grows for ever, quadratically.".to_owned(),
            Kind::Unknown => {
                format!("Unknown. {}", self.seen().map(|seen| seen.text).unwrap_or_default())
            }
        }
    }
}

pub(crate) fn speed_text(motion: Motion) -> String {
    let (shift, generations) = motion.velocity();
    let [dx, dy] = shift.map(i64::abs);
    let (cells, direction) = match (dx.max(dy), dx.min(dy)) {
        (long, short) if short != 0 && short != long => (format!("({long},{short})"), ""),
        (long, short) => {
            let cells = if long == 1 { String::new() } else { long.to_string() };
            (cells, if short == 0 { " orthogonal" } else { " diagonal" })
        }
    };
    let divisor = if generations == 1 { String::new() } else { format!("/{generations}") };
    format!("{cells}c{divisor}{direction}")
}

/// With two decimals, or none if it is whole.
fn rounded(number: f64) -> String {
    if number.fract() == 0.0 { number.to_string() } else { format!("{number:.2}") }
}

impl fmt::Display for Identification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        let populations = self.min_population().zip(self.max_population());
        let volatility = self.volatility().zip(self.strict_volatility());
        let facts = [
            ("name:", self.name().map(String::from)),
            ("apgcode:", self.apgcode().map(String::from)),
            (
                "population:",
                populations.map(|(least, most)| {
                    if least == most { least.to_string() } else { format!("{least} to {most}") }
                }),
            ),
            ("heat:", self.heat().map(rounded)),
            ("mod:", self.modulus().map(|count| count.to_string())),
            ("rotor:", self.rotor().map(|cells| counted(cells, "cell"))),
            ("stator:", self.stator().map(|cells| counted(cells, "cell"))),
            (
                "volatility:",
                volatility
                    .map(|(all, strict)| format!("{}, strictly {}", rounded(all), rounded(strict))),
            ),
            ("least rule:", self.min_rule().map(Rule::to_string)),
            ("greatest rule:", self.max_rule().map(Rule::to_string)),
        ];
        let shown = || facts.iter().filter_map(|(label, value)| Some((label, value.as_ref()?)));
        let width = shown().map(|(label, _)| label.len()).max().unwrap_or(0);
        for (label, value) in shown() {
            write!(f, "\n  {label:width$} {value}")?;
        }
        let census: Vec<_> =
            self.census().into_iter().flatten().chain(self.emits().into_iter().flatten()).collect();
        let name = |code| object_name(&self.plain_rule, code).unwrap_or_default();
        let digits = census.first().map_or(0, |(_, count)| count.to_string().len());
        let name_width = census.iter().map(|(code, _)| name(code).len()).max().unwrap_or(0);
        let gap = if name_width == 0 { "" } else { "  " };
        for (code, count) in census {
            write!(f, "\n  {count:digits$}  {:name_width$}{gap}{code}", name(code))?;
        }
        Ok(())
    }
}
