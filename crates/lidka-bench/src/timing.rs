//! Timing several programs on one job.
//!
//! Each is a [`Case`]. The cases run in turn, so that a busy machine slows all alike, and each
//! keeps its best time. A case may have several commands, such as one for each of Golly's
//! algorithms: the first round tries them all, and later rounds only the fastest. A result that
//! differs from the others' is an error.

use crate::bench::Bench;
use crate::process::{Finished, Program};
use anyhow::{Context, Result, ensure};
use std::time::{Duration, Instant};

const MAX_ROUNDS: usize = 30;

/// A run that takes longer than this evens out its own noise, and gets no second round.
const LONG_RUN: Duration = Duration::from_secs(5);

/// A command that runs longer than this is stopped, and gives no sample.
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// An [optional](Case::optional) case gets this many times the first case's time.
const OPTIONAL_LIMIT_FACTOR: u32 = 2;

/// What a program said about its run.
#[derive(Default)]
pub struct Reading {
    /// The time of the part that counts, if that is not the whole process.
    pub seconds: Option<f64>,
    /// The population, or anything else on which the cases must agree.
    pub result: Option<String>,
}

impl Reading {
    pub fn result(result: impl ToString) -> Self {
        Self { seconds: None, result: Some(result.to_string()) }
    }

    /// From a last line of `SECONDS` or `SECONDS RESULT`.
    pub fn self_timed(run: &Finished) -> Option<Self> {
        let mut words = run.last_line().split(' ');
        let seconds = Some(words.next()?.parse().ok()?);
        Some(Self { seconds, result: words.next().map(str::to_owned) })
    }
}

pub type Reader = fn(&Finished) -> Option<Reading>;

/// A case's best figures.
#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub process_seconds: f64,
    pub peak_bytes: f64,
}

/// One program to time on a job.
pub struct Case {
    commands: Vec<Program>,
    read: Reader,
    modulus: Option<u128>,
    is_compared: bool,
    is_optional: bool,
}

impl Case {
    /// With no `commands`, as for a peer that is not installed, it gives no sample.
    pub fn new(commands: impl IntoIterator<Item = Program>, read: Reader) -> Self {
        let commands = commands.into_iter().collect();
        Self { commands, read, modulus: None, is_compared: true, is_optional: false }
    }

    /// A program that prints its own time, as [`Reading::self_timed`] reads it.
    pub fn self_timed(commands: impl IntoIterator<Item = Program>) -> Self {
        Self::new(commands, Reading::self_timed)
    }

    /// It does another job, so its result is not compared.
    pub fn on_another_job(self) -> Self {
        Self { is_compared: false, ..self }
    }

    /// It knows the population only modulo this.
    pub fn counting_modulo(self, modulus: u128) -> Self {
        Self { modulus: Some(modulus), ..self }
    }

    /// It is stopped, and gives no sample, if it fails or is far behind the first case.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    fn check(&self, result: Option<String>, agreed: &mut Option<String>) -> Result<()> {
        let Some(result) = result.filter(|_| self.is_compared) else { return Ok(()) };
        let agreed = agreed.get_or_insert_with(|| result.clone());
        let expected = match self.modulus {
            Some(modulus) => (agreed.parse::<u128>()? % modulus).to_string(),
            None => agreed.clone(),
        };
        ensure!(result == expected, "it gives {result}, where the first case gives {expected}");
        Ok(())
    }
}

/// A case's fastest command so far.
struct Best {
    command: usize,
    wall_time: Duration,
    sample: Sample,
}

impl Bench {
    /// Times the cases in turn, and gives the best sample of each.
    pub fn time<const N: usize>(&self, cases: [Case; N]) -> Result<[Option<Sample>; N]> {
        let mut bests = [const { None::<Best> }; N];
        let mut agreed = None;
        let started = Instant::now();
        for round in 0..MAX_ROUNDS {
            if round >= 2 && started.elapsed().as_secs_f64() > self.settings.row_seconds {
                break;
            }
            for (index, case) in cases.iter().enumerate() {
                let commands = match &bests[index] {
                    None if round == 0 => 0..case.commands.len(),
                    Some(best) if best.wall_time < LONG_RUN => best.command..best.command + 1,
                    _ => continue,
                };
                for command in commands {
                    let limit = match (&bests[index], &bests[0]) {
                        (Some(own), _) if round == 0 => own.wall_time * 9 / 8,
                        (None, Some(first)) if case.is_optional => {
                            first.wall_time * OPTIONAL_LIMIT_FACTOR
                        }
                        _ => TIME_LIMIT,
                    };
                    // The margin keeps one delay from ruling out a command of milliseconds.
                    let limit = limit + Duration::from_millis(50);
                    if let Some(new) = self.attempt(case, command, limit, &mut agreed)? {
                        keep_better(&mut bests[index], new);
                    }
                }
            }
        }
        Ok(bests.map(|best| best.map(|best| best.sample)))
    }

    fn attempt(
        &self,
        case: &Case,
        command: usize,
        limit: Duration,
        agreed: &mut Option<String>,
    ) -> Result<Option<Best>> {
        let program = &case.commands[command];
        let run = match program.run_within(limit) {
            Err(error) if case.is_optional => {
                eprintln!("left out: {}", error.to_string().trim_end());
                None
            }
            run => run?,
        };
        let Some(run) = run else { return Ok(None) };
        let reading = (case.read)(&run).with_context(|| {
            format!("`{program}` ends with the unexpected `{}`", run.last_line())
        })?;
        case.check(reading.result, agreed).with_context(|| format!("`{program}` disagrees"))?;
        let process_time = if self.settings.cpu_time { run.cpu_time } else { run.wall_time };
        let process_seconds = process_time.as_secs_f64();
        let seconds = reading.seconds.unwrap_or(process_seconds);
        let sample = Sample { seconds, process_seconds, peak_bytes: run.peak_bytes as f64 };
        Ok(Some(Best { command, wall_time: run.wall_time, sample }))
    }
}

fn keep_better(best: &mut Option<Best>, mut new: Best) {
    if let Some(old) = best {
        let process_seconds = old.sample.process_seconds.min(new.sample.process_seconds);
        (old.sample.process_seconds, new.sample.process_seconds) =
            (process_seconds, process_seconds);
        if old.sample.seconds <= new.sample.seconds {
            return;
        }
    }
    *best = Some(new);
}

#[test]
fn a_different_result_is_an_error() {
    let case = || Case::self_timed([]);
    let mut agreed = None;
    let mut check = |case: Case, result: &str| case.check(Some(result.into()), &mut agreed);
    assert!(check(case(), "1003").is_ok());
    assert!(check(case(), "1004").is_err());
    assert!(check(case().on_another_job(), "1004").is_ok());
    assert!(check(case().counting_modulo(1000), "3").is_ok());
    assert!(check(case().counting_modulo(1000), "4").is_err());
}
