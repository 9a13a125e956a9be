//! A suite's two Markdown tables: what was measured, and the ratios beside their targets.

use crate::timing::Sample;
use std::fmt::{self, Display};

pub const MEGABYTE: f64 = (1 << 20) as f64;
const MISSING: &str = "not measured";

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// The ratio is for information.
    Unset,
}

#[derive(Default)]
pub struct Report {
    suite: &'static str,
    /// A row is run if its name contains one of these.
    filters: Vec<String>,
    measurements: Vec<Vec<String>>,
    ratios: Vec<Vec<String>>,
}

impl Report {
    /// An empty report, if `names` select any part of `suite`.
    pub fn for_names(suite: &'static str, names: &[String]) -> Option<Self> {
        let filter = |name: &String| {
            let (name, text) = name.split_once('/').unwrap_or((name, ""));
            (name == suite).then(|| text.to_lowercase())
        };
        let filters: Vec<_> = if names.is_empty() {
            vec![String::new()]
        } else {
            names.iter().filter_map(filter).collect()
        };
        (!filters.is_empty()).then(|| Self { suite, filters, ..Self::default() })
    }

    /// Whether to run the row of this name. If so, says that it starts.
    pub fn starts(&self, row: &str) -> bool {
        let is_wanted = self.filters.iter().any(|text| row.to_lowercase().contains(text));
        if is_wanted {
            eprintln!("{}/{row}", self.suite);
        }
        is_wanted
    }

    /// Adds a row of cells, each with its column's heading.
    pub fn measured<const N: usize>(&mut self, row: &str, cells: [(&str, Option<String>); N]) {
        if self.measurements.is_empty() {
            self.measurements.push(vec!["work".into()]);
        }
        let mut line = vec![row.to_owned()];
        for (heading, cell) in cells {
            let headings = &mut self.measurements[0];
            let column = headings.iter().position(|known| known == heading).unwrap_or_else(|| {
                headings.push(heading.into());
                headings.len() - 1
            });
            line.resize(line.len().max(column + 1), String::new());
            line[column] = cell.unwrap_or(MISSING.into());
        }
        self.measurements.push(line);
    }

    pub fn ratio(&mut self, comparison: impl Display, ratio: Option<f64>, target: Target) {
        if self.ratios.is_empty() {
            self.ratios.push(["comparison", "ratio", "target", "met"].map(Into::into).into());
        }
        let (target, is_met) = match target {
            Target::AtLeast(least) => (format!("≥ {least}"), ratio.map(|ratio| ratio >= least)),
            Target::AtMost(most) => (format!("≤ {most}"), ratio.map(|ratio| ratio <= most)),
            Target::Unset => (String::new(), None),
        };
        let verdict = is_met.map_or("", |is_met| if is_met { "yes" } else { "**no**" });
        let ratio = ratio.map_or(MISSING.into(), figure);
        self.ratios.push(vec![comparison.to_string(), ratio, target, verdict.into()]);
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for table in [&self.measurements, &self.ratios] {
            let Some((headings, rows)) = table.split_first() else { continue };
            let alignments = "--:|".repeat(headings.len() - 1);
            writeln!(f, "\n| {} |\n|---|{alignments}", headings.join(" | "))?;
            for row in rows {
                writeln!(f, "| {} |{}", row.join(" | "), " |".repeat(headings.len() - row.len()))?;
            }
        }
        Ok(())
    }
}

/// A number to three significant digits.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{} µs", figure(seconds * 1e6)),
        ..1.0 => format!("{} ms", figure(seconds * 1e3)),
        _ => format!("{} s", figure(seconds)),
    }
}

pub fn time(sample: Option<Sample>) -> Option<String> {
    sample.map(|sample| duration(sample.seconds))
}

pub fn time_and_memory(sample: Option<Sample>) -> Option<String> {
    sample.map(|sample| {
        format!("{}, {:.0} MB", duration(sample.seconds), sample.peak_bytes / MEGABYTE)
    })
}

/// How many times as fast as `theirs` `ours` is, on the same job.
pub fn speed_up(ours: Option<Sample>, theirs: Option<Sample>) -> Option<f64> {
    Some(theirs?.seconds / ours?.seconds)
}

pub fn fastest(samples: impl IntoIterator<Item = Option<Sample>>) -> Option<Sample> {
    samples.into_iter().flatten().min_by(|a, b| a.seconds.total_cmp(&b.seconds))
}

/// `None` if there are no ratios, or one is missing.
pub fn geometric_mean(ratios: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    let logarithms: Vec<_> =
        ratios.into_iter().map(|ratio| ratio.map(f64::ln)).collect::<Option<_>>()?;
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

#[test]
fn tables_show_gaps_and_missed_targets() {
    assert!(Report::for_names("dense", &["sparse".into()]).is_none());
    let mut report = Report::for_names("dense", &["dense/256".into()]).unwrap();
    assert!(report.starts("256x256") && !report.starts("1024x1024"));
    report.measured("a", [("Lidka", Some(duration(0.01234)))]);
    report.measured("b", [("peer", None)]);
    report.ratio("mean", geometric_mean([Some(1.0), Some(4.0)]), Target::AtLeast(2.5));
    report.ratio("gap", geometric_mean([Some(1.0), None]), Target::AtMost(1.0));
    let expected = "
| work | Lidka | peer |
|---|--:|--:|
| a | 12.3 ms | |
| b |  | not measured |

| comparison | ratio | target | met |
|---|--:|--:|--:|
| mean | 2.00 | ≥ 2.5 | **no** |
| gap | not measured | ≤ 1 |  |
";
    assert_eq!(report.to_string(), expected);
}
