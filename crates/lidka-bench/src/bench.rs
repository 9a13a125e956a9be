//! What the suites share: the `lidka` command, input files, and contenders made of them.

use crate::Settings;
use crate::peers::Peers;
use crate::process::{Finished, Program};
use crate::race::{Contender, Reading};
use anyhow::{Context, Result};
use serde_json::Value;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::{env, fs, io};
use tempfile::TempDir;

pub struct Bench {
    pub settings: Settings,
    pub peers: Peers,
    lidka: PathBuf,
    this_program: PathBuf,
    scratch: TempDir,
}

/// The root of the workspace.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn cargo() -> Program {
    Program::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

impl Bench {
    pub fn new(settings: Settings) -> Result<Self> {
        if cfg!(debug_assertions) {
            eprintln!("warning: this is a debug build; add --release for figures that count");
        }
        let this_program = env::current_exe()?;
        let target = this_program.ancestors().nth(2).context("no target folder")?;
        let lidka = match &settings.lidka {
            Some(path) => path.clone(),
            None => {
                eprintln!("building lidka");
                let build = cargo().args("build --release -p lidka-cli --manifest-path");
                build.arg(workspace().join("Cargo.toml")).arg("--target-dir").arg(target).run()?;
                target.join("release/lidka")
            }
        };
        let peers = Peers::new(
            settings.peers.clone().unwrap_or(target.join("peers")),
            !settings.no_install,
        );
        Ok(Self { settings, peers, lidka, this_program, scratch: TempDir::new()? })
    }

    /// The build, the machine and the clock, in a sentence.
    pub fn conditions(&self) -> Result<String> {
        let version = self.lidka("--version").run()?;
        let cpu_info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model =
            cpu_info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        Ok(format!(
            "{} on {} with {} cores. Each figure is the best of interleaved runs, by {}.",
            version.last_line(),
            model.map_or(env::consts::ARCH, |(_, name)| name),
            std::thread::available_parallelism()?,
            if self.settings.cpu_time { "CPU time (rough)" } else { "the wall clock" },
        ))
    }

    pub fn lidka(&self, arguments: impl AsRef<str>) -> Program {
        Program::new(&self.lidka).args(arguments)
    }

    /// `lidka info`, as a whole process.
    pub fn info(&self, file: &Path, generations: u64, flags: &str) -> Contender {
        let program = self.lidka(format!("info --json -g {generations} {flags}")).arg(file);
        Contender::new([program], |run| Some(Reading::result(json(run)?.get("population")?)))
    }

    /// One of the jobs in `worker`.
    pub fn worker(&self, arguments: impl AsRef<str>) -> Program {
        Program::new(&self.this_program).args(arguments)
    }

    /// A place for a file that goes when the benchmark ends.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// An RLE file of half-full soup.
    pub fn soup(&self, width: u64, height: u64, rule: &str) -> Result<PathBuf> {
        let file = self.scratch(&format!("{width}x{height}-{}.rle", rule.replace('/', "_")));
        if !file.exists() {
            let soup = self.lidka(format!("soup {width}x{height} --seed 1 --rule {rule} -o"));
            soup.arg(&file).run()?;
        }
        Ok(file)
    }

    /// An RLE file of a built-in pattern.
    pub fn builtin(&self, name: &str) -> Result<PathBuf> {
        let file = self.scratch(&format!("{name}.rle"));
        self.lidka(format!("run {name} -g 0 -o")).arg(&file).run()?;
        Ok(file)
    }

    /// One of Golly's patterns, unpacked because not every peer reads gzip.
    pub fn golly_pattern(&self, name: &str) -> Result<PathBuf> {
        let path = self.settings.golly.join("Patterns").join(name);
        let original = File::open(&path)
            .with_context(|| format!("{}: install Golly, or give --golly", path.display()))?;
        let Some(plain_name) = name.strip_suffix(".gz") else { return Ok(path) };
        let plain = self.scratch(&plain_name.replace('/', "_"));
        io::copy(&mut flate2::read::MultiGzDecoder::new(original), &mut File::create(&plain)?)?;
        Ok(plain)
    }
}

/// The JSON object that a `lidka` command printed.
pub fn json(run: &Finished) -> Option<Value> {
    serde_json::from_str(run.last_line()).ok()
}
