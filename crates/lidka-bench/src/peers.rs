//! The other programs: finding or installing them, and reading what they print.
//!
//! Each is a separate process, built for this CPU. One that is missing gives a case with no
//! commands, and so "not measured".

use crate::bench::{Bench, cargo};
use crate::process::{Finished, Program};
use crate::timing::{Case, Reading};
use anyhow::Result;
use std::path::{Path, PathBuf};

const LIFELIB_POPULATION_MODULUS: u128 = (1 << 30) + 3;

/// A file in this crate's `peers` folder.
pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(name)
}

/// The command that compiles one of those files for this CPU.
pub fn compiler(name: &str, program: &Path) -> Program {
    let compiler = Program::new("g++").args("-std=c++11 -O3 -march=native -pthread -w");
    compiler.arg(source(name)).arg("-o").arg(program)
}

impl Bench {
    /// The file `name` in the peers' folder. If it is missing, `install` is tried once.
    fn provide(
        &self,
        name: &'static str,
        install: impl FnOnce(&Path) -> Result<Finished>,
    ) -> Option<PathBuf> {
        let path = self.peers_folder.join(name);
        if !path.exists()
            && !self.settings.no_install
            && !self.tried_installs.borrow().contains(&name)
        {
            self.tried_installs.borrow_mut().push(name);
            eprintln!("installing {}", path.display());
            install(&path).inspect_err(|error| eprintln!("warning: {error:#}")).ok()?;
        }
        path.exists().then_some(path)
    }

    /// A Python that has NumPy.
    pub fn python(&self) -> Option<Program> {
        let python = self.provide("venv/bin/python", |python| {
            let environment = self.peers_folder.join("venv");
            Program::new("python3").args("-m venv").arg(&environment).run()?;
            let pip = Program::new(python).args("-m pip install numpy python-lifelib==2.5.6");
            // Half an installation must not pass for a whole one next time.
            pip.run().inspect_err(|_| drop(std::fs::remove_dir_all(environment)))
        })?;
        // Unless the allocator keeps freed memory, most of NumPy's time goes to page faults.
        let python = Program::new(python).env("MALLOC_TRIM_THRESHOLD_", "1000000000");
        Some(python.env("MALLOC_MMAP_THRESHOLD_", "30000000"))
    }

    /// lifelib, with the best of the given engines of `lifelib_driver.cpp`.
    pub fn lifelib(&self, engines: &[&str], file: &Path, generations: u64) -> Case {
        let driver = self.provide("lifelib-driver", |driver| {
            let prepare = "import lifelib; lifelib.set_rules('b3s23'); print(lifelib.lifelib_dir)";
            let python = self.python().ok_or(anyhow::anyhow!("lifelib needs Python"))?;
            let headers = python.arg("-c").arg(prepare).run()?;
            compiler("lifelib_driver.cpp", driver).arg("-I").arg(headers.last_line()).run()
        });
        let command = |engine| {
            Some(Program::new(driver.as_ref()?).arg(engine).arg(file).arg(generations.to_string()))
        };
        Case::new(engines.iter().filter_map(command), |run| Some(Reading::result(run.last_line())))
            .counting_modulo(LIFELIB_POPULATION_MODULUS)
    }

    /// gol_engines, with the best of `engines`. Its `seconds` leave out the clearing of its table,
    /// which cannot be made smaller than 800 MB, and the writing of its result, which cannot be
    /// turned off.
    pub fn gol_engines(&self, engines: &[&str], file: &Path, generations_log2: u32) -> Case {
        let program = self.provide("gol_engines/bin/gol_engines_cli", |_| {
            let install = cargo().env("RUSTFLAGS", "-C target-cpu=native");
            let install = install.args("install gol_engines@0.2.0 --features cli_deps");
            let root = self.peers_folder.join("gol_engines");
            install.args("--bin gol_engines_cli --root").arg(root).run()
        });
        let command = |engine| {
            let flags = format!("update -e {engine} -m 1 -p -g {generations_log2} -o");
            Some(
                Program::new(program.as_ref()?)
                    .args(flags)
                    .arg(self.scratch("output.mc"))
                    .arg(file),
            )
        };
        Case::new(engines.iter().filter_map(command), |run| {
            let ((table_ready, _), (counted, line)) = (run.lines.first()?, run.lines.last()?);
            Some(Reading {
                seconds: Some((*counted - *table_ready).as_secs_f64()),
                result: Some(line.strip_prefix("Population: ")?.replace('_', "")),
            })
        })
    }

    /// `bgolly` with no file yet, if it is installed.
    pub fn bgolly(&self, algorithm: &str) -> Option<Program> {
        Self::bgolly_with_rules(&self.settings.golly.join("Rules"), algorithm)
    }

    fn bgolly_with_rules(rules: &Path, algorithm: &str) -> Option<Program> {
        let folders = std::env::var_os("PATH")?;
        let path = std::env::split_paths(&folders)
            .map(|folder| folder.join("bgolly"))
            .find(|path| path.exists())?;
        Some(bgolly(&path, rules, algorithm))
    }

    /// Golly with the best of `algorithms`, and of its own step size and `steps`. With those it
    /// runs silently, since it would otherwise count the cells after every step.
    pub fn golly(&self, algorithms: &[&str], steps: &[u64], file: &Path, generations: u64) -> Case {
        self.golly_with_rules(
            &self.settings.golly.join("Rules"),
            algorithms,
            steps,
            file,
            generations,
        )
    }

    /// The same, with the rule files of another folder.
    pub fn golly_with_rules(
        &self,
        rules: &Path,
        algorithms: &[&str],
        steps: &[u64],
        file: &Path,
        generations: u64,
    ) -> Case {
        let programs =
            algorithms.iter().filter_map(|algorithm| Self::bgolly_with_rules(rules, algorithm));
        golly_case(programs, steps, file, generations)
    }
}

/// The `bgolly` at `path`, with no file yet.
pub fn bgolly(path: &Path, rules: &Path, algorithm: &str) -> Program {
    // Golly wants the folder's name to end in a slash.
    Program::new(path).args("-M 4000 -a").arg(algorithm).arg("-s").arg(rules.join(""))
}

/// The best of `programs`, with its own step size or one of `steps`.
pub fn golly_case(
    programs: impl IntoIterator<Item = Program>,
    steps: &[u64],
    file: &Path,
    generations: u64,
) -> Case {
    let silent = steps.iter().map(|step| {
        assert_eq!(generations % step, 0, "bgolly would overshoot");
        format!("-q -q -i {step}")
    });
    let step_flags: Vec<_> = [String::new()].into_iter().chain(silent).collect();
    let commands = programs.into_iter().flat_map(|program| {
        let program = program.args(format!("-m {generations}"));
        step_flags.iter().map(move |flags| program.clone().args(flags).arg(file))
    });
    Case::new(commands, read_bgolly)
}

/// The population from a last line such as `1,000: 1,057`, unless the run was silent.
pub fn read_bgolly(run: &Finished) -> Option<Reading> {
    if run.last_line().starts_with("- ") {
        return Some(Reading::default());
    }
    Some(Reading::result(run.last_line().split_once(": ")?.1.replace(',', "")))
}
