//! Starting a job, and the same work in one process.

use lidka::{Document, Format, Options, Universe};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

#[derive(Clone, Copy, Debug)]
pub enum Link {
    Memory,
    Tcp,
}

/// A folder to run jobs in.
pub struct Site(TempDir);

impl Site {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// `mpirun`, with no program yet. A job that hangs fails.
    pub fn launcher(&self, link: Link) -> Command {
        let mut command = Command::new("mpirun");
        let common = "--timeout 200 --oversubscribe --bind-to none --mca pml ob1 \
                      --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1";
        let link = match link {
            Link::Memory => "--mca btl self,vader",
            Link::Tcp => "--mca btl self,tcp --mca btl_tcp_if_include lo",
        };
        command.args(common.split_whitespace()).args(link.split(' '));
        if fs::metadata(self.0.path()).unwrap().uid() == 0 {
            command.arg("--allow-run-as-root");
        }
        // Jobs that start at the same moment race to make Open MPI's session folder.
        command.env("TMPDIR", self.0.path()).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn command(&self, ranks: usize, link: Link, arguments: &str) -> Command {
        let mut command = self.launcher(link);
        add_ranks(&mut command, ranks, arguments);
        command
    }

    /// Runs a job that must succeed, and gives its standard output.
    pub fn run(&self, ranks: usize, link: Link, arguments: &str) -> Vec<u8> {
        succeeded(self.command(ranks, link, arguments).output().unwrap())
    }
}

pub fn add_ranks(command: &mut Command, ranks: usize, arguments: &str) {
    command.args(["-np", &ranks.to_string(), env!("CARGO_BIN_EXE_lidka-mpi")]);
    command.args(arguments.split_whitespace());
}

pub fn succeeded(output: Output) -> Vec<u8> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn advanced(document: &Document, generations: u64) -> Document {
    let mut universe = Universe::new(document.clone(), &Options::new().threads(1)).unwrap();
    universe.advance(generations).unwrap();
    universe.document().unwrap()
}

pub fn written(document: &Document, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.write(&mut bytes, format).unwrap();
    bytes
}
