//! Jobs under `mpirun` on loopback, compared with the library in one process.

mod boards;
mod failures;
mod job;
mod search;
