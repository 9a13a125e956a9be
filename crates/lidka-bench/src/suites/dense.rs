//! Boards on which every cell is computed.

use super::Suite;
use super::machine::{compare_gains, register_work};
use crate::bench::Bench;
use crate::process::{Finished, Program};
use crate::report::Target::{AtLeast, AtMost, Unset};
use crate::report::{Report, figure, speed_up};
use crate::timing::{Case, Reading, Sample};
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "dense",
    title: "Dense boards",
    method: "Billions of cell updates a second on half-full soup with dead edges, stepping alone. \
             Every cell is computed: a run starts on fresh soup and ends before the engine may \
             jump a cycle.",
    run,
};

/// The engine looks for a cycle only in a run of at least this many generations.
const SHORTEST_CYCLE_SEARCH: u64 = 8192;
const MAX_GENERATIONS: u64 = 1000;
const MAX_UPDATES_PER_REPEAT: u64 = 1 << 36;
const UPDATES_PER_PROCESS: u64 = 1 << 34;

#[derive(Clone, Copy)]
struct Board {
    width: u64,
    height: u64,
}

/// Other sizes and edges are compared with B3/S23 on this board.
const BASELINE: Board = Board { width: 4096, height: 4096 };

impl Board {
    fn name(self) -> String {
        format!("{}x{}", self.width, self.height)
    }

    fn generations(self) -> u64 {
        MAX_GENERATIONS.min(MAX_UPDATES_PER_REPEAT / (self.width * self.height))
    }

    fn updates(self) -> u64 {
        self.width * self.height * self.generations()
    }

    fn repeats(self) -> u64 {
        UPDATES_PER_PROCESS.div_ceil(self.updates())
    }

    fn rate(self, sample: Option<Sample>) -> Option<f64> {
        sample.map(|sample| self.updates() as f64 / sample.seconds / 1e9)
    }

    fn program(self, bench: &Bench, flags: &str) -> Program {
        let (generations, repeats) = (self.generations(), self.repeats());
        bench.worker(format!("step {} {} {generations} {repeats} {flags}", self.width, self.height))
    }

    fn lidka(self, bench: &Bench, flags: &str) -> Case {
        Case::self_timed([self.program(bench, flags)])
    }

    /// lifealg keeps its first and last rows dead. It computes every cell whatever they hold, so
    /// for its repeats it simply goes on.
    fn lifealg(self, bench: &Bench) -> Result<Case> {
        let Some(path) = &bench.settings.lifealg else {
            return Ok(Case::new([], read_lifealg));
        };
        let (width, height, step) = (self.width, self.height + 2, self.generations());
        let flags =
            format!("-v -v -w {width} -h {height} -i {step} -m {} -f", step * self.repeats());
        let program =
            Program::new(path).args(flags).arg(bench.soup(width, self.height, "B3/S23")?);
        Ok(Case::new(["avx23", "avx22"].map(|name| program.clone().arg(name)), read_lifealg))
    }
}

/// The best interval and the first population, from lines of `SECONDS GENERATION POPULATION`.
fn read_lifealg(run: &Finished) -> Option<Reading> {
    let (mut previous, mut best, mut result) = (0.0, f64::INFINITY, None);
    for (_, line) in &run.lines {
        if let [seconds, _, population] = line.split(' ').collect::<Vec<_>>()[..] {
            let seconds: f64 = seconds.parse().ok()?;
            best = best.min(seconds - previous);
            previous = seconds;
            result.get_or_insert_with(|| population.to_owned());
        }
    }
    result.is_some().then_some(Reading { seconds: Some(best), result })
}

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    for (side, target) in [(256, 1.3), (1024, 2.5), (4096, 2.5), (16384, 2.5)] {
        against_lifealg(bench, report, Board { width: side, height: side }, target)?;
    }
    for (width, height) in [(1000, 1000), (4097, 4097), (100, 100_000)] {
        let board = Board { width, height };
        against_baseline(bench, report, &board.name(), board, "", 0.7)?;
    }
    against_baseline(bench, report, "torus", BASELINE, "--edges wrap", 0.7)?;
    cost_of_cycle_search(bench, report)
}

fn cost_of_cycle_search(bench: &Bench, report: &mut Report) -> Result<()> {
    let row = "looking for a cycle";
    if report.starts(row) {
        let Board { width, height } = BASELINE;
        let runs = [SHORTEST_CYCLE_SEARCH, SHORTEST_CYCLE_SEARCH - 1];
        let [with, without] = bench.time(runs.map(|generations| {
            let program = bench.worker(format!("step {width} {height} {generations} 1"));
            Case::self_timed([program]).on_another_job()
        }))?;
        let comparison = format!("{}: time with / without {row}", BASELINE.name());
        report.ratio(comparison, speed_up(without, with), AtMost(1.02));
    }
    Ok(())
}

fn against_lifealg(bench: &Bench, report: &mut Report, board: Board, target: f64) -> Result<()> {
    let row = board.name();
    if !report.starts(&row) {
        return Ok(());
    }
    let has_avx2 = lidka::instruction_sets().contains(&"avx2");
    let on_avx2 = has_avx2.then(|| board.program(bench, "").env("LIDKA_SIMD", "avx2"));
    let [registers_one, registers_two] = register_work(bench, lidka::instruction_sets()[0]);
    let [one, avx2, two, lifealg, registers @ ..] = bench.time([
        board.lidka(bench, ""),
        Case::self_timed(on_avx2),
        board.lidka(bench, "--threads 2"),
        board.lifealg(bench)?,
        registers_one,
        registers_two,
    ])?;
    let columns = [("Lidka", one), ("on AVX2", avx2), ("two threads", two), ("lifealg", lifealg)];
    report
        .measured(&row, columns.map(|(heading, sample)| (heading, board.rate(sample).map(figure))));
    report.ratio(format!("{row}: Lidka / lifealg"), speed_up(one, lifealg), AtLeast(target));
    report.ratio(format!("{row}: on AVX2 / lifealg"), speed_up(avx2, lifealg), Unset);
    report.ratio(format!("{row}: two threads / one"), speed_up(two, one), AtLeast(1.0));
    if board.width >= BASELINE.width {
        compare_gains(report, &row, [one, two], registers);
    }
    Ok(())
}

fn against_baseline(
    bench: &Bench,
    report: &mut Report,
    row: &str,
    board: Board,
    flags: &str,
    target: f64,
) -> Result<()> {
    if report.starts(row) {
        let [ours, baseline] =
            bench.time([board.lidka(bench, flags), BASELINE.lidka(bench, "").on_another_job()])?;
        let (rate, baseline_rate) = (board.rate(ours), BASELINE.rate(baseline));
        report.measured(row, [("Lidka", rate.map(figure))]);
        let share = rate.zip(baseline_rate).map(|(rate, baseline_rate)| rate / baseline_rate);
        report.ratio(format!("{row} / B3/S23 on {}", BASELINE.name()), share, AtLeast(target));
    }
    Ok(())
}
