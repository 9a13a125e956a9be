//! `lidka-mpi search`: soups shared out in rounds.
//!
//! In each round a rank asks for as many soups as it expects to finish in the round's time, so
//! unequal machines finish together. The censuses then merge up a binary tree to the root. A census
//! does not depend on who ran which soup.

use crate::world::{Collective, Stop, World};
use lidka::analysis::{Census, search};
use lidka::{Control, ErrorKind};
use lidka_cli_shared::{DeferredInterrupt, Failure, SearchArgs, SearchInputs, SearchReporter};
use lidka_cli_shared::{catch_interrupts, exit_code, interrupt_flag};
use std::ops::Range;
use std::time::Instant;

/// Long enough to hide the wait for a round's slowest soup. An error stops the job within it.
const ROUND_SECONDS: f64 = 15.0;
const FIRST_ROUND_SOUPS: u64 = 16;
/// A short round says little about a rank's speed, so rounds grow by no more than this.
const MAX_GROWTH: u64 = 16;

pub fn run(world: &World, arguments: &SearchArgs) -> Collective {
    let inputs = shared_inputs(world, world.on_root(|| arguments.inputs())?);
    let (mut total, mut soups) = world.agree(arguments.plan(&inputs, world.is_root()))?;
    let _interrupt = DeferredInterrupt::until_saved();
    catch_interrupts();
    let mut reporter = world.on_root(|| SearchReporter::new(arguments, &total))?;
    let (options, mut wanted) = (world.options(&arguments.resources), FIRST_ROUND_SOUPS);
    let (first_soup, soups_before) = (soups.start, total.soups());
    // Even with no soups there is a round, which tells the census where it starts.
    let outcome = loop {
        let own = take_share(&mut soups, world.gather([wanted]).as_flattened(), world.rank);
        let (started, mut census) = (Instant::now(), Census::new(total.search()));
        let outcome =
            search(&mut census, own, &options, &mut Control::new().cancel_flag(interrupt_flag()));
        let rate = census.soups() as f64 / started.elapsed().as_secs_f64();
        wanted = ((rate * ROUND_SECONDS) as u64).clamp(1, wanted.saturating_mul(MAX_GROWTH));
        // The soups after those of a rank that has stopped would leave a gap.
        if world.gather([outcome.is_err().into()])[..world.rank].contains(&[1]) {
            census = Census::new(total.search());
        }
        let merged = merge_to_root(world, &mut census).and_then(|()| {
            let Some(reporter) = &mut reporter else { return Ok(()) };
            total.merge(&census).and_then(|()| reporter.after_round(&total))
        });
        let failure = outcome.err().filter(|error| error.kind() != ErrorKind::Cancelled);
        if let Err(stop) = world.agree(failure.map_or(merged, Err).map_err(Failure::from)) {
            break Err(stop);
        }
        let signal_code = world.signal_code();
        if signal_code.is_some() || soups.is_empty() {
            break Ok(signal_code);
        }
    };
    let left = first_soup + (total.soups() - soups_before)..soups.end;
    match outcome {
        Ok(None) => world.agree(reporter.map_or(Ok(()), |it| it.finish(&total, left, Ok(())))),
        Ok(Some(code)) => {
            reporter.map(|it| exit_code(it.finish(&total, left, Err(Failure::interrupted("")))));
            Err(Stop::Elsewhere { code })
        }
        Err(stop) => {
            // The error that ends the job is the one to report, whether or not this works.
            let _ = reporter.map(|mut reporter| reporter.save(&total));
            Err(stop)
        }
    }
}

/// The root's inputs, on every rank.
fn shared_inputs(world: &World, inputs: Option<SearchInputs>) -> SearchInputs {
    let SearchInputs { new_seed, census, patterns } = inputs.unwrap_or_default();
    SearchInputs {
        new_seed: world.broadcast_text(Some(new_seed)),
        census: world.broadcast_bytes(census),
        patterns: world.broadcast_bytes(patterns),
    }
}

/// Takes a round off the front of `soups`, and gives this rank's part. If too few are left for
/// what the ranks want, all get less in proportion.
fn take_share(soups: &mut Range<u64>, wanted: &[u64], rank: usize) -> Range<u64> {
    let before = |rank: usize| wanted[..rank].iter().map(|&count| u128::from(count)).sum::<u128>();
    let (all, start) = (before(wanted.len()), soups.start);
    let round = all.min((soups.end - start).into());
    soups.start += round as u64;
    let first_of = |rank| start + (before(rank) * round / all) as u64;
    first_of(rank)..first_of(rank + 1)
}

fn merge_to_root(world: &World, census: &mut Census) -> lidka::Result<()> {
    let mut outcome = Ok(());
    for distance in
        (0..usize::BITS).map(|bit| 1 << bit).take_while(|&distance| distance < world.size)
    {
        if world.rank & distance != 0 {
            world.send(world.rank - distance, census.to_json().as_bytes());
            break;
        } else if world.rank + distance < world.size {
            let text = world.receive::<u8>(world.rank + distance);
            let other = Census::from_json(&String::from_utf8_lossy(&text));
            outcome = outcome.and(other.and_then(|other| census.merge(&other)));
        }
    }
    outcome
}
