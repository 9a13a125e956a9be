//! Large, well-known patterns that are not part of Golly's collection or of this repository.

use super::machine::register_work;
use super::{Suite, compare_engines, each_engine};
use crate::bench::Bench;
use crate::report::Target::{AtLeast, AtMost, Unset};
use crate::report::{Report, fastest, geometric_mean, speed_up, time, time_and_memory};
use crate::timing::Case;
use anyhow::{Context, Result, bail};
use std::fs;
use std::path::{Path, PathBuf};

pub const SUITE: Suite = Suite {
    name: "famous",
    title: "Famous patterns",
    method: "Whole processes on one thread with default flags, unless the row says otherwise. \
             Golly has 4,000 MB and the best of four step sizes. gol_engines runs Life alone, with \
             the better of HashLife and StreamLife, and its time is the net one.",
    run,
};

/// A run far beyond the listed one, where only StreamLife keeps up.
const LONG_STREAMS: (&str, u32) = ("10hd-demonoid-c12700.mc.gz", 18);

/// Files, and the base-2 logarithm of the generations, that take HashLife some seconds.
const LONG_HASHLIFE: [(&str, u32); 6] = [
    ("gemini.mc.gz", 17),
    ("caterpillar.mc.gz", 9),
    ("10hd-demonoid-c12700.mc.gz", 16),
    ("lisp-varlife.mc", 22),
    ("computer-8bit.mc", 18),
    ("tubular-geminoid.rle", 25),
];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let folder = &bench.settings.famous;
    let Ok(table) = fs::read_to_string(folder.join("patterns.tsv")) else {
        eprintln!("skipped: there is no patterns.tsv in {}; give --famous", folder.display());
        return Ok(());
    };
    let mut rows = Vec::new();
    for line in table.lines().skip(1) {
        let [name, generations, population, algorithm, ..] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            bail!("patterns.tsv has too few columns in `{line}`");
        };
        let exponent = generations.parse::<u64>().with_context(|| line.to_owned())?.ilog2();
        let listed = Workload { name, exponent, population: Some(population), algorithm };
        rows.extend(listed.measure(bench, report)?);
    }
    let means = [
        ("Lidka / Golly", geometric_mean(rows.iter().map(|row| row.over_golly)), AtLeast(5.0)),
        (
            "Lidka / gol_engines",
            geometric_mean(rows.iter().filter_map(|row| row.over_gol_engines).map(Some)),
            AtLeast(3.0),
        ),
        (
            "time of auto / best engine",
            geometric_mean(rows.iter().map(|row| row.auto)),
            AtMost(1.15),
        ),
    ];
    for (comparison, mean, target) in means {
        report.ratio(format!("geometric mean: {comparison}"), mean, target);
    }
    let (name, exponent) = LONG_STREAMS;
    Workload { name, exponent, population: None, algorithm: "HashLife" }.measure(bench, report)?;
    two_threads(bench, report)
}

struct Workload<'a> {
    name: &'a str,
    exponent: u32,
    /// Golly's result, if it is on record.
    population: Option<&'a str>,
    /// Golly's best.
    algorithm: &'a str,
}

struct Ratios {
    over_golly: Option<f64>,
    over_gol_engines: Option<f64>,
    auto: Option<f64>,
}

fn row_name(name: &str, exponent: u32) -> String {
    format!("{} at 2^{exponent}", name.split('.').next().unwrap_or(name))
}

fn unpacked(bench: &Bench, name: &str) -> Result<PathBuf> {
    let path = bench.settings.famous.join(name);
    bench.unpacked(&path).with_context(|| path.display().to_string())
}

/// The rule and the population at a generation.
fn outcome(bench: &Bench, file: &Path, generations: u64) -> Result<[String; 2]> {
    let run = bench.lidka(format!("info --json -g {generations}")).arg(file).run()?;
    let json = crate::bench::json(&run).context("lidka printed no JSON")?;
    Ok(["rule", "population"].map(|field| json[field].to_string().replace('"', "")))
}

impl Workload<'_> {
    fn measure(&self, bench: &Bench, report: &mut Report) -> Result<Option<Ratios>> {
        let row = row_name(self.name, self.exponent);
        if !report.starts(&row) {
            return Ok(None);
        }
        let (file, generations) = (unpacked(bench, self.name)?, 1 << self.exponent);
        let [rule, population] = outcome(bench, &file, generations)?;
        if self.population.is_some_and(|recorded| recorded != population) {
            bail!("{row}: Lidka gives {population}, which is not the population on record");
        }
        let gol_engines = match &*rule {
            "B3/S23" => bench.gol_engines(&["streamlife-st", "hashlife-st"], &file, self.exponent),
            _ => Case::self_timed([]),
        };
        let steps = [2, 4, 6].map(|shift| (generations >> shift).max(1));
        // QuickLife gains nothing from longer steps, and refuses them on a bounded grid.
        let steps = if self.algorithm == "QuickLife" { &[1] } else { &steps[..] };
        let rules = &bench.settings.famous;
        let golly = bench.golly_with_rules(rules, &[self.algorithm], steps, &file, generations);
        // Beyond the runs on record, Golly would take minutes.
        let golly = if self.population.is_some() { golly } else { golly.optional() };
        let [auto, dense, tiles, hashlife] = each_engine(bench, &file, generations);
        let [auto, gol_engines, golly, forced @ ..] =
            bench.time([auto, gol_engines, golly, dense, tiles, hashlife])?;
        let best_peer = fastest([gol_engines, golly]);
        report.ratio(format!("{row}: Lidka / best peer"), speed_up(auto, best_peer), AtLeast(1.0));
        report.ratio(format!("{row}: Lidka / Golly"), speed_up(auto, golly), AtLeast(1.5));
        let best_engine = compare_engines(report, &row, auto, forced);
        let cells = [
            ("Lidka", time_and_memory(auto)),
            ("gol_engines", time(gol_engines)),
            ("Golly", time_and_memory(golly)),
            best_engine,
        ];
        report.measured(&row, cells);
        Ok(Some(Ratios {
            over_golly: speed_up(auto, golly),
            over_gol_engines: speed_up(auto, gol_engines),
            auto: speed_up(fastest(forced), auto),
        }))
    }
}

fn two_threads(bench: &Bench, report: &mut Report) -> Result<()> {
    let mut gains = Vec::new();
    for (name, exponent) in LONG_HASHLIFE {
        let row = format!("threads, HashLife, {}", row_name(name, exponent));
        if !report.starts(&row) {
            continue;
        }
        let file = unpacked(bench, name)?;
        let [one, two] = [1, 2].map(|threads| {
            bench.info(&file, 1 << exponent, &format!("--engine hashlife --threads {threads}"))
        });
        let [first, second] = register_work(bench, lidka::instruction_sets()[0]);
        let [one, two, first, second] = bench.time([one, two, first, second])?;
        let cells = [("Lidka", time_and_memory(one)), ("two threads", time_and_memory(two))];
        report.measured(&row, cells);
        report.ratio(format!("{row}: two threads / one"), speed_up(two, one), AtLeast(1.5));
        report.ratio(format!("{row}: the same on register work"), speed_up(second, first), Unset);
        let memory = one.zip(two).map(|(one, two)| two.peak_bytes / one.peak_bytes);
        report.ratio(format!("{row}: memory of two threads / one"), memory, AtMost(1.25));
        gains.push(speed_up(two, one));
    }
    report.ratio("geometric mean: two threads / one", geometric_mean(gains), AtLeast(1.5));
    Ok(())
}
