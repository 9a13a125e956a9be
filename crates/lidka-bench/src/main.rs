//! Lidka's benchmark. It runs Lidka and its peers by turns, checks that their results agree, and
//! prints Markdown tables of the ratios beside the targets.
//!
//! Every program runs as a `process` of its own, and `timing` runs several in turn on one job. A
//! file in `suites/` says which to time and what to put in its `report`.

mod bench;
mod peers;
mod process;
mod report;
mod suites;
mod timing;
mod worker;

use anyhow::{Result, ensure};
use bench::Bench;
use clap::Parser;
use report::Report;
use std::path::PathBuf;
use std::time::Instant;
use suites::SUITES;

const EXAMPLES: &str = "\
Examples:
  cargo run --release -p lidka-bench
  cargo run --release -p lidka-bench -- dense --lifealg ../lifealg/lifealgo
  cargo run --release -p lidka-bench -- sparse/acorn hashlife/gotts";

/// Measures Lidka beside other Life programs. Run it on a quiet machine.
#[derive(Parser)]
#[command(after_help = EXAMPLES)]
struct Settings {
    /// SUITE, or SUITE/TEXT for its rows that contain TEXT [default: everything]
    names: Vec<String>,

    /// List the suites
    #[arg(long)]
    list: bool,

    /// The lidka command to measure [default: builds it]
    #[arg(long, value_name = "FILE")]
    lidka: Option<PathBuf>,

    /// lifealg's `lifealgo` program
    #[arg(long, value_name = "FILE")]
    lifealg: Option<PathBuf>,

    /// A program that takes SEED COUNT and prints apgsearch's census as apgcode<TAB>count
    #[arg(long, value_name = "FILE")]
    apgsearch: Option<PathBuf>,

    /// Golly's folder, which holds Patterns and Rules
    #[arg(long, value_name = "DIR", default_value = "/usr/share/golly")]
    golly: PathBuf,

    /// A folder of Golly 5, which holds Patterns, Rules and the program bgolly
    #[arg(long, value_name = "DIR")]
    golly5: Option<PathBuf>,

    /// A folder of large patterns, listed in its patterns.tsv
    #[arg(long, value_name = "DIR", default_value_os_t = bench::workspace().join("../shared/famous"))]
    famous: PathBuf,

    /// Where gol_engines, lifelib and NumPy are installed [default: target/peers]
    #[arg(long, value_name = "DIR")]
    peers: Option<PathBuf>,

    /// Do not install missing peers
    #[arg(long)]
    no_install: bool,

    /// Count whole processes by CPU time, for rough figures on a busy machine
    #[arg(long)]
    cpu_time: bool,

    /// Repeat each row for about this long, and keep the best times
    #[arg(long, value_name = "SECONDS", default_value_t = 3.0)]
    row_seconds: f64,

    #[command(subcommand)]
    worker: Option<worker::WorkerCommand>,
}

fn main() -> Result<()> {
    let settings = Settings::parse();
    if let Some(job) = settings.worker {
        return job.run();
    }
    if settings.list {
        SUITES.iter().for_each(|suite| println!("{:10}{}", suite.name, suite.title));
        return Ok(());
    }
    for name in &settings.names {
        let suite_name = name.split('/').next().unwrap_or_default();
        let is_known = SUITES.iter().any(|suite| suite.name == suite_name);
        ensure!(is_known, "`{suite_name}` is not a suite; --list shows them");
    }
    let bench = Bench::new(settings)?;
    println!("{}", bench.conditions()?);
    let started = Instant::now();
    let mut failures = 0;
    for suite in SUITES {
        let Some(mut report) = Report::for_names(suite.name, &bench.settings.names) else {
            continue;
        };
        if let Err(error) = (suite.run)(&bench, &mut report) {
            eprintln!("error in suite {}: {error:#}", suite.name);
            failures += 1;
        }
        print!("\n### {}\n\n{}\n{report}", suite.title, suite.method);
    }
    eprintln!("finished in {:.0} s", started.elapsed().as_secs_f64());
    ensure!(failures == 0, "{failures} of the suites failed");
    Ok(())
}
