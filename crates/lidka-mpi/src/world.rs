//! All communication between ranks.
//!
//! A rank that meets an error must not return early, since the others would wait for it for ever.
//! It goes on sending the messages that they expect, and passes the error to the next
//! [`World::agree`], where all stop together. The types enforce this: code that communicates
//! returns [`Collective`], and only `agree` turns a local [`Outcome`] into one.

use lidka::Options;
use lidka_cli_shared::{Failure, Outcome, ResourceArgs, signal_code};
use mpi::collective::SystemOperation;
use mpi::topology::{Process, SimpleCommunicator};
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Equivalence, Root, Source};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The rank that reads and writes streams, and prints.
pub const ROOT: usize = 0;

const PANIC_CODE: i32 = 101;

/// A result that is a success on every rank, or a failure on every rank.
pub type Collective<T = ()> = Result<T, Stop>;

/// Why the job ends. Exactly one rank has the message.
pub enum Stop {
    Here(Failure),
    Elsewhere { code: u8 },
}

pub struct World {
    pub rank: usize,
    pub size: usize,
    ranks: SimpleCommunicator,
    _session: mpi::environment::Universe,
}

impl World {
    pub fn join() -> Option<Self> {
        let (session, _) = mpi::initialize_with_threading(mpi::Threading::Funneled)?;
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            SimpleCommunicator::world().abort(PANIC_CODE);
        }));
        let ranks = session.world();
        let (rank, size) = (ranks.rank() as usize, ranks.size() as usize);
        Some(Self { rank, size, ranks, _session: session })
    }

    pub fn is_root(&self) -> bool {
        self.rank == ROOT
    }

    /// Goes on if every rank has succeeded. Otherwise the lowest failing rank reports its error.
    pub fn agree<T>(&self, outcome: Outcome<T>) -> Collective<T> {
        const NO_FAILURE: i64 = i64::MAX;
        let own = match &outcome {
            Ok(_) => NO_FAILURE,
            Err(failure) => (self.rank as i64) << 8 | i64::from(failure.code()),
        };
        let mut first = own;
        self.ranks.all_reduce_into(&own, &mut first, SystemOperation::min());
        match outcome {
            Ok(value) if first == NO_FAILURE => Ok(value),
            Err(failure) if first == own && self.is_root() => Err(Stop::Here(failure)),
            Err(failure) if first == own => {
                Err(Stop::Here(failure.about(format_args!("rank {}", self.rank))))
            }
            _ => Err(Stop::Elsewhere { code: first as u8 }),
        }
    }

    /// The exit code of a signal that has come to any rank.
    pub fn signal_code(&self) -> Option<u8> {
        let (own, mut highest) = (signal_code().unwrap_or(0), 0);
        self.ranks.all_reduce_into(&own, &mut highest, SystemOperation::max());
        (highest > 0).then_some(highest)
    }

    /// Does `work` on the root alone, which alone gets its value.
    pub fn on_root<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Collective<Option<T>> {
        self.agree(self.is_root().then(work).transpose())
    }

    /// Broadcasts the root's value.
    pub fn broadcast<T: Equivalence>(&self, mut value: T) -> T {
        self.process(ROOT).broadcast_into(&mut value);
        value
    }

    /// Broadcasts the root's text.
    pub fn broadcast_text(&self, text: Option<String>) -> String {
        String::from_utf8_lossy(&self.broadcast_bytes(text.unwrap_or_default().into())).into_owned()
    }

    /// Broadcasts the root's bytes.
    pub fn broadcast_bytes(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        bytes.resize(self.broadcast(bytes.len() as u64) as usize, 0);
        // An empty vector has the address 1, which Open MPI takes for `MPI_IN_PLACE`.
        if !bytes.is_empty() {
            self.process(ROOT).broadcast_into(&mut bytes[..]);
        }
        bytes
    }

    /// The values of every rank, in order.
    pub fn gather<const N: usize>(&self, values: [u64; N]) -> Vec<[u64; N]> {
        let mut all = vec![[0; N]; self.size];
        self.ranks.all_gather_into(&values[..], all.as_flattened_mut());
        all
    }

    pub fn send<T: Equivalence>(&self, to: usize, message: &[T]) {
        self.process(to).send(message);
    }

    pub fn receive<T: Equivalence>(&self, from: usize) -> Vec<T> {
        self.process(from).receive_vec().0
    }

    /// Sends `words` to one rank, and replaces them by as many from another.
    pub fn send_receive(&self, words: &mut [u64], to: usize, from: usize) {
        let (to, from) = (self.process(to), self.process(from));
        mpi::point_to_point::send_receive_replace_into(words, &to, &from);
    }

    /// Without `--threads`, ranks that may run on the same cores divide them.
    pub fn options(&self, resources: &ResourceArgs) -> Options {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let cores = status.lines().find(|line| line.starts_with("Cpus_allowed_list"));
        let mut place = DefaultHasher::new();
        (mpi::environment::processor_name().ok(), cores).hash(&mut place);
        let place = [place.finish()];
        let ranks_here = self.gather(place).iter().filter(|other| **other == place).count();
        let share = std::thread::available_parallelism().map_or(1, usize::from) / ranks_here;
        resources.options().threads(resources.threads.unwrap_or(share.max(1)))
    }

    fn process(&self, rank: usize) -> Process<'_> {
        self.ranks.process_at_rank(rank as i32)
    }
}
