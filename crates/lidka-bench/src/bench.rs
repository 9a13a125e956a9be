//! What the suites share: the `lidka` command, input files, and the cases that time them.

use crate::Settings;
use crate::process::{Finished, Program};
use crate::timing::{Case, Reading};
use anyhow::{Context, Result};
use serde_json::Value;
use std::cell::RefCell;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::{env, fs, io};
use tempfile::TempDir;

pub struct Bench {
    pub settings: Settings,
    /// The peers whose installation has been tried, so that a failure is not repeated.
    pub tried_installs: RefCell<Vec<&'static str>>,
    pub peers_folder: PathBuf,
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

/// The target folder that this program was built in.
fn target_folder() -> Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).context("no target folder")?.into())
}

/// Builds a package of the workspace for release, and gives the path of its `program`.
pub fn build_release(package: &str, program: &str) -> Result<PathBuf> {
    eprintln!("building {program}");
    let target = target_folder()?;
    let build = cargo().args(format!("build --release -p {package} --manifest-path"));
    build.arg(workspace().join("Cargo.toml")).arg("--target-dir").arg(&target).run()?;
    Ok(target.join("release").join(program))
}

impl Bench {
    pub fn new(settings: Settings) -> Result<Self> {
        if cfg!(debug_assertions) {
            eprintln!("warning: this is a debug build; add --release for figures that count");
        }
        let lidka =
            settings.lidka.clone().map_or_else(|| build_release("lidka-cli", "lidka"), Ok)?;
        let peers_folder = settings.peers.clone().unwrap_or(target_folder()?.join("peers"));
        let (this_program, scratch) = (env::current_exe()?, TempDir::new()?);
        let tried_installs = RefCell::default();
        Ok(Self { settings, tried_installs, peers_folder, lidka, this_program, scratch })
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
    pub fn info(&self, file: &Path, generations: u64, flags: &str) -> Case {
        let program = self.lidka(format!("info --json -g {generations} {flags}")).arg(file);
        Case::new([program], read_population)
    }

    /// One of the jobs in `worker`.
    pub fn worker(&self, arguments: impl AsRef<str>) -> Program {
        Program::new(&self.this_program).args(arguments)
    }

    /// A place for a file that is deleted when the benchmark ends.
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

    pub fn golly_pattern(&self, name: &str) -> Result<PathBuf> {
        let path = self.settings.golly.join("Patterns").join(name);
        self.unpacked(&path)
            .with_context(|| format!("{}: install Golly, or give --golly", path.display()))
    }

    /// The file, or a plain copy if it is compressed, because not every peer reads gzip.
    pub fn unpacked(&self, path: &Path) -> Result<PathBuf> {
        let original = File::open(path)?;
        let Some(name) = path.file_stem().filter(|_| path.extension() == Some("gz".as_ref()))
        else {
            return Ok(path.into());
        };
        let plain = self.scratch(&name.to_string_lossy());
        io::copy(&mut flate2::read::MultiGzDecoder::new(original), &mut File::create(&plain)?)?;
        Ok(plain)
    }
}

/// The population that `info --json` printed.
pub fn read_population(run: &Finished) -> Option<Reading> {
    Some(Reading::result(json(run)?.get("population")?))
}

/// The JSON object that a `lidka` command printed.
pub fn json(run: &Finished) -> Option<Value> {
    serde_json::from_str(run.last_line()).ok()
}
