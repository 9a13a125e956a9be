//! `lidka-mpi search`: soups shared out in rounds.
//!
//! In each round a rank asks for as many soups as it expects to finish in the round's time, so
//! unequal machines finish together. The censuses then merge up a binary tree to the root. A census
//! does not depend on who ran which soup.

use crate::world::{Collective, World};
use lidka::Control;
use lidka::analysis::{Census, Search, search};
use lidka::internal::{decode_census, encode_census};
use lidka_cli_shared::{Failure, SearchArgs};
use std::ops::Range;
use std::time::Instant;

/// Long enough to hide the wait for a round's slowest soup. An error stops the job within it.
const ROUND_SECONDS: f64 = 30.0;
const FIRST_ROUND_SOUPS: u64 = 64;
/// A short round says little about a rank's speed, so rounds grow by no more than this.
const MAX_GROWTH: u64 = 16;

pub fn run(world: &World, arguments: &SearchArgs) -> Collective {
    let seed = world.broadcast_text(world.is_root().then(|| arguments.seed()));
    let (plan, mut soups) = world.agree(arguments.plan(&seed))?;
    let options = world.options(&arguments.resources);
    let (mut total, mut wanted) = (Census::new(&plan), FIRST_ROUND_SOUPS);
    // Even with no soups there is a round, which tells the census where it starts.
    loop {
        let own = take_share(&mut soups, world.gather([wanted]).as_flattened(), world.rank);
        let (started, mut census) = (Instant::now(), Census::new(&plan));
        world.agree({
            let outcome = search(&mut census, own, &options, &mut Control::new());
            let rate = census.soups() as f64 / started.elapsed().as_secs_f64();
            wanted = ((rate * ROUND_SECONDS) as u64).clamp(1, wanted.saturating_mul(MAX_GROWTH));
            outcome.map_err(Failure::from)
        })?;
        world.agree(merge_to_root(world, &plan, &mut census).map_err(Failure::from))?;
        world.on_root(|| Ok(total.merge(&census)?))?;
        if soups.is_empty() {
            return world.on_root(|| arguments.print(&total, &seed)).map(drop);
        }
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

fn merge_to_root(world: &World, plan: &Search, census: &mut Census) -> lidka::Result<()> {
    let mut outcome = Ok(());
    for distance in
        (0..usize::BITS).map(|bit| 1 << bit).take_while(|&distance| distance < world.size)
    {
        if world.rank & distance != 0 {
            world.send(world.rank - distance, encode_census(census).as_bytes());
            break;
        } else if world.rank + distance < world.size {
            let text = world.receive::<u8>(world.rank + distance);
            let other = decode_census(plan, &String::from_utf8_lossy(&text));
            outcome = outcome.and(other.and_then(|other| census.merge(&other)));
        }
    }
    outcome
}
