//! Jobs under `mpirun` on loopback, compared with the library in one process.

#![cfg(unix)]

mod boards;
mod failures;
mod job;
mod search;
