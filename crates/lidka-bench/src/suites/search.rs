//! The soup search.

use super::Suite;
use crate::bench::{Bench, json};
use crate::process::{Finished, Program};
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{MEGABYTE, Report, speed_up};
use crate::timing::{Case, Reading, Sample};
use anyhow::Result;
use std::collections::BTreeMap;

pub const SUITE: Suite = Suite {
    name: "search",
    title: "Soup search",
    method: "Whole processes on 16x16 soups with no symmetry, of B3/S23 unless marked: soups a \
             second and peak memory. The censuses must be equal, but for boats and gliders, which \
             are added together because apgsearch counts a few boats as gliders.",
    run,
};

const SEED: &str = "lidka_a";
const SOUPS: u64 = 20_000;
const MANY_SOUPS: u64 = 1_000_000;

/// Each with its number of soups, and the name of the apgsearch for it, which lies beside Life's.
const OTHER_RULES: [(&str, &str, u64); 8] = [
    ("B3/S12", "b3s12", 20_000),
    ("B3678/S34678", "b3678s34678", 10_000),
    ("B38/S23", "b38s23", 10_000),
    ("B3/S2-i34q", "b3s2-i34q", 300),
    ("B36/S125", "b36s125", 5_000),
    ("23/3/3", "g3b3s23", 3_000),
    ("R2,C0,M1,S7..10,B8..9,NM", "r2b8t9s7t10", 10_000),
    ("R5,C0,M1,S34..58,B34..45,NM", "r5b34t45s34t58", 100),
];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let lidka = |soups, threads| {
        let flags = format!("search --json --seed {SEED} --soups {soups} --threads {threads}");
        Case::new([bench.lidka(flags)], read_lidka)
    };
    let row = "20,000 soups";
    if report.starts(row) {
        let apgsearch = bench.settings.apgsearch.as_ref();
        let apgsearch = apgsearch.map(|path| Program::new(path).args(format!("{SEED} {SOUPS}")));
        let [one, two, apgsearch] =
            bench.time([lidka(SOUPS, 1), lidka(SOUPS, 2), Case::new(apgsearch, read_apgsearch)])?;
        let columns = [("Lidka", one), ("two threads", two), ("apgsearch", apgsearch)];
        report.measured(row, columns.map(|(heading, sample)| (heading, cell(SOUPS, sample))));
        report.ratio("Lidka / apgsearch", speed_up(one, apgsearch), AtLeast(3.0));
        report.ratio("two threads / one", speed_up(two, one), AtLeast(1.9));
    }
    for (rule, name, soups) in OTHER_RULES {
        let row = &format!("{rule}, {soups} soups");
        if report.starts(row) {
            let flags = format!("search --json --seed {SEED} --soups {soups} --threads 1");
            let lidka = Case::new([bench.lidka(format!("{flags} --rule {rule}"))], read_lidka);
            let program = bench.settings.apgsearch.as_ref().map(|life| life.with_file_name(name));
            let program = program.filter(|path| path.is_file());
            let apgsearch = program.map(|path| Program::new(&path).args(format!("{SEED} {soups}")));
            let [one, apgsearch] = bench.time([lidka, Case::new(apgsearch, read_apgsearch)])?;
            let columns = [("Lidka", one), ("apgsearch", apgsearch)];
            report.measured(row, columns.map(|(heading, sample)| (heading, cell(soups, sample))));
            report.ratio(
                format!("Lidka / apgsearch, {rule}"),
                speed_up(one, apgsearch),
                AtLeast(1.5),
            );
        }
    }
    let row = "1,000,000 soups";
    if report.starts(row) {
        let [many, fewer] =
            bench.time([lidka(MANY_SOUPS, 2), lidka(MANY_SOUPS / 10, 2).on_another_job()])?;
        report.measured(row, [("two threads", cell(MANY_SOUPS, many))]);
        let growth = many.zip(fewer).map(|(many, fewer)| many.peak_bytes / fewer.peak_bytes);
        report.ratio("memory for 1,000,000 soups / for 100,000", growth, AtMost(1.5));
    }
    Ok(())
}

fn cell(soups: u64, sample: Option<Sample>) -> Option<String> {
    sample.map(|sample| {
        format!("{:.0}, {:.0} MB", soups as f64 / sample.seconds, sample.peak_bytes / MEGABYTE)
    })
}

fn read_lidka(run: &Finished) -> Option<Reading> {
    let report = json(run)?;
    let counts = report.get("census")?.as_object()?;
    census(counts.iter().map(|(apgcode, count)| Some((apgcode.as_str(), count.as_u64()?))))
}

fn read_apgsearch(run: &Finished) -> Option<Reading> {
    census(run.lines.iter().map(|(_, line)| {
        let (apgcode, count) = line.split_once('\t')?;
        Some((apgcode, count.parse().ok()?))
    }))
}

fn census<'a>(rows: impl Iterator<Item = Option<(&'a str, u64)>>) -> Option<Reading> {
    let mut counts = BTreeMap::new();
    for row in rows {
        let (apgcode, count) = row?;
        let is_boat_or_glider = ["xs5_253", "xq4_153"].contains(&apgcode);
        *counts
            .entry(if is_boat_or_glider { "boats and gliders" } else { apgcode })
            .or_insert(0) += count;
    }
    Some(Reading::result(format!("{counts:?}")))
}
