//! Timing several programs on one job.
//!
//! They take turns, so that a slow spell of the machine falls on all alike, and each keeps its best
//! time. A contender may have several ways to do the job: the first round tries them all, and later
//! rounds only the best. A result that differs from the others' ends the race with an error.

use crate::bench::Bench;
use crate::process::{Finished, Program};
use anyhow::{Context, Result, ensure};
use std::time::{Duration, Instant};

const MOST_ROUNDS: usize = 30;

/// A run that takes longer than this evens out its own noise, and gets no second round.
const LONG_RUN: Duration = Duration::from_secs(5);

const PATIENCE: Duration = Duration::from_secs(120);

/// A contender that is there only in case it is fast gets this many times the first one's time.
const HOPELESS_FACTOR: u32 = 2;

/// What a program said about its run.
#[derive(Default)]
pub struct Reading {
    /// The time of the part that counts, if that is not the whole process.
    pub seconds: Option<f64>,
    /// The population, or anything else on which the contenders must agree.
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

/// A contender's best figures.
#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub process_seconds: f64,
    pub peak_bytes: f64,
}

pub struct Contender {
    ways: Vec<Program>,
    read: Reader,
    modulus: Option<u128>,
    is_compared: bool,
    is_outsider: bool,
}

impl Contender {
    /// With no `ways`, as for a peer that is not installed, it gives no sample.
    pub fn new(ways: impl IntoIterator<Item = Program>, read: Reader) -> Self {
        let ways = ways.into_iter().collect();
        Self { ways, read, modulus: None, is_compared: true, is_outsider: false }
    }

    /// It does another job, so its result is not compared.
    pub fn on_another_job(self) -> Self {
        Self { is_compared: false, ..self }
    }

    /// It knows the population only modulo this.
    pub fn counting_modulo(self, modulus: u128) -> Self {
        Self { modulus: Some(modulus), ..self }
    }

    /// It is stopped, and gives no sample, if it declines or is far behind the first contender.
    pub fn outsider(self) -> Self {
        Self { is_outsider: true, ..self }
    }

    fn check(&self, result: Option<String>, agreed: &mut Option<String>) -> Result<()> {
        let Some(result) = result.filter(|_| self.is_compared) else { return Ok(()) };
        let agreed = agreed.get_or_insert_with(|| result.clone());
        let expected = match self.modulus {
            Some(modulus) => (agreed.parse::<u128>()? % modulus).to_string(),
            None => agreed.clone(),
        };
        ensure!(
            result == expected,
            "it gives {result}, where the first contender gives {expected}"
        );
        Ok(())
    }
}

/// A contender's fastest way so far.
struct Best {
    way: usize,
    wall_time: Duration,
    sample: Sample,
}

impl Bench {
    pub fn race<const N: usize>(&self, contenders: [Contender; N]) -> Result<[Option<Sample>; N]> {
        let mut bests = [const { None::<Best> }; N];
        let mut agreed = None;
        let started = Instant::now();
        for round in 0..MOST_ROUNDS {
            if round >= 2 && started.elapsed().as_secs_f64() > self.settings.row_seconds {
                break;
            }
            for (index, contender) in contenders.iter().enumerate() {
                let ways = match &bests[index] {
                    None if round == 0 => 0..contender.ways.len(),
                    Some(best) if best.wall_time < LONG_RUN => best.way..best.way + 1,
                    _ => continue,
                };
                for way in ways {
                    let limit = match (&bests[index], &bests[0]) {
                        (Some(own), _) if round == 0 => own.wall_time * 9 / 8,
                        (None, Some(first)) if contender.is_outsider => {
                            first.wall_time * HOPELESS_FACTOR
                        }
                        _ => PATIENCE,
                    };
                    // The margin keeps one hiccup from ruling out a way that takes milliseconds.
                    let limit = limit + Duration::from_millis(50);
                    if let Some(new) = self.attempt(contender, way, limit, &mut agreed)? {
                        keep_better(&mut bests[index], new);
                    }
                }
            }
        }
        Ok(bests.map(|best| best.map(|best| best.sample)))
    }

    fn attempt(
        &self,
        contender: &Contender,
        way: usize,
        limit: Duration,
        agreed: &mut Option<String>,
    ) -> Result<Option<Best>> {
        let program = &contender.ways[way];
        let run = match program.run_within(limit) {
            Err(refusal) if contender.is_outsider => {
                eprintln!("left out: {}", refusal.to_string().trim_end());
                None
            }
            run => run?,
        };
        let Some(run) = run else { return Ok(None) };
        let reading = (contender.read)(&run).with_context(|| {
            format!("`{program}` ends with the unexpected `{}`", run.last_line())
        })?;
        contender
            .check(reading.result, agreed)
            .with_context(|| format!("`{program}` disagrees"))?;
        let process_time = if self.settings.cpu_time { run.cpu_time } else { run.wall_time };
        let process_seconds = process_time.as_secs_f64();
        let seconds = reading.seconds.unwrap_or(process_seconds);
        let sample = Sample { seconds, process_seconds, peak_bytes: run.peak_bytes as f64 };
        Ok(Some(Best { way, wall_time: run.wall_time, sample }))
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
    let contender = || Contender::new([], Reading::self_timed);
    let mut agreed = None;
    let mut check =
        |contender: Contender, result: &str| contender.check(Some(result.into()), &mut agreed);
    assert!(check(contender(), "1003").is_ok());
    assert!(check(contender(), "1004").is_err());
    assert!(check(contender().on_another_job(), "1004").is_ok());
    assert!(check(contender().counting_modulo(1000), "3").is_ok());
    assert!(check(contender().counting_modulo(1000), "4").is_err());
}
