//! The suites. To add one, write a file with a `SUITE` and list it here.

mod circuits;
mod classic;
mod dense;
mod famous;
mod files;
mod golly5;
mod hashlife;
mod machine;
mod mpi;
mod parts;
mod picture;
mod python;
mod rules;
mod search;
mod sparse;
mod web;

use crate::bench::Bench;
use crate::report::{Report, Target::AtMost, fastest, speed_up, time};
use crate::timing::{Case, Sample};
use std::path::Path;

pub struct Suite {
    pub name: &'static str,
    pub title: &'static str,
    /// What is measured, and how.
    pub method: &'static str,
    pub run: fn(&Bench, &mut Report) -> anyhow::Result<()>,
}

pub const SUITES: &[Suite] = &[
    machine::SUITE,
    dense::SUITE,
    circuits::SUITE,
    classic::SUITE,
    files::SUITE,
    sparse::SUITE,
    hashlife::SUITE,
    famous::SUITE,
    rules::SUITE,
    golly5::SUITE,
    search::SUITE,
    mpi::SUITE,
    picture::SUITE,
    web::SUITE,
    python::SUITE,
    parts::SUITE,
];

const ENGINES: [&str; 3] = ["dense", "tiles", "hashlife"];

/// Lidka on one thread: with the automatic engine, then with each of `ENGINES`.
fn each_engine(bench: &Bench, file: &Path, generations: u64) -> [Case; 4] {
    let [dense, tiles, hashlife] = ENGINES.map(|engine| {
        bench.info(file, generations, &format!("--threads 1 --engine {engine}")).optional()
    });
    [bench.info(file, generations, "--threads 1"), dense, tiles, hashlife]
}

/// Compares the automatic engine with the best of `ENGINES`, and gives a cell that names that one.
fn compare_engines(
    report: &mut Report,
    row: &str,
    auto: Option<Sample>,
    forced: [Option<Sample>; 3],
) -> (&'static str, Option<String>) {
    let best = fastest(forced);
    report.ratio(format!("{row}: time of auto / best engine"), speed_up(best, auto), AtMost(1.5));
    let is_best = |sample: &Option<Sample>| speed_up(*sample, best) == Some(1.0);
    let cell = forced.iter().position(is_best).zip(time(best));
    ("best engine", cell.map(|(index, time)| format!("{time}, {}", ENGINES[index])))
}
