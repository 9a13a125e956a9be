//! The options that name a pattern and say how to step it, and the loading of that pattern.

use crate::values::{EDGES, ENGINE, parse_memory, parse_threads};
use crate::{Failure, Outcome, warn};
use lidka::internal::{find_rule, reader_assuming, reader_beside, reader_for_path};
use lidka::{Document, Edges, EngineKind, Options, Reader, Rule, Topology};
use std::io::{self, BufReader, IsTerminal};
use std::path::{Path, PathBuf};

const STANDARD_INPUT_BUFFER_BYTES: usize = 1 << 16;

const NO_PATTERN: &str = "\
no pattern was given
Name a file, a built-in pattern such as `glider` (`lidka patterns` lists them) or an apgcode,
or pipe a pattern in. To type or paste one, give `-` and end with";

const END_OF_INPUT: &str = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };

/// Threads and memory.
#[derive(clap::Args, Debug)]
pub struct ResourceArgs {
    /// Use at most this many threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads, help_heading = "Resources")]
    pub threads: Option<usize>,

    #[command(flatten)]
    memory: MemoryArgs,
}

impl ResourceArgs {
    /// The same, for the library.
    pub fn options(&self) -> Options {
        self.memory.options().threads(self.threads.unwrap_or(0))
    }
}

#[derive(clap::Args, Debug)]
pub struct MemoryArgs {
    /// Use at most this much memory, such as 500M or 4G [default: half of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory, help_heading = "Resources")]
    memory: Option<u64>,
}

impl MemoryArgs {
    pub fn options(&self) -> Options {
        self.memory.into_iter().fold(Options::new(), Options::memory)
    }
}

/// A pattern, and the options of every command that steps one.
#[derive(clap::Args, Debug)]
pub struct InputArgs {
    /// A file, a built-in name or an apgcode; `-` or nothing reads standard input
    pub pattern: Option<PathBuf>,

    /// Replace the pattern's rule, such as B36/S23, HighLife or B3/S23:T512,512
    #[arg(long, help_heading = "Rule and edges")]
    pub rule: Option<String>,

    /// Make the pattern a board of its own size, or put it on the unbounded plane (open)
    #[arg(long, value_parser = EDGES, help_heading = "Rule and edges")]
    pub edges: Option<Edges>,

    /// Look here for .rule files, after the pattern's own folder
    #[arg(long = "rule-dir", value_name = "DIR", help_heading = "Rule and edges")]
    #[arg(value_hint = clap::ValueHint::DirPath)]
    pub rule_dirs: Vec<PathBuf>,

    /// Changes the time taken, never the result
    #[arg(long, value_parser = ENGINE, default_value = "auto", help_heading = "Resources")]
    pub engine: EngineKind,

    /// Threads and memory.
    #[command(flatten)]
    pub resources: ResourceArgs,
}

impl InputArgs {
    /// Threads, memory and engine, for the library.
    pub fn options(&self) -> Options {
        self.resources.options().engine(self.engine)
    }

    /// Whether no pattern was named and none is piped in.
    pub fn is_missing(&self) -> bool {
        self.pattern.is_none() && io::stdin().is_terminal()
    }

    /// Reads the pattern, and prints the reader's warnings.
    ///
    /// # Errors
    /// If there is none, or it cannot be read. The message names the file.
    pub fn load(&self) -> Outcome<Document> {
        self.load_with(&self.reader())
    }

    /// Like `load`, with a [`reader`](Self::reader) that has been adjusted.
    ///
    /// # Errors
    /// If there is no pattern, or it cannot be read.
    pub fn load_with(&self, reader: &Reader) -> Outcome<Document> {
        if self.is_missing() {
            return Err(Failure::usage(format_args!("{NO_PATTERN} {END_OF_INPUT}.")));
        }
        let path = self.pattern.as_deref().filter(|path| *path != Path::new("-"));
        let source = path.map_or("standard input".into(), Path::to_string_lossy);
        let read = match path {
            Some(path) => Self::read_named(reader, path),
            None => {
                let input =
                    BufReader::with_capacity(STANDARD_INPUT_BUFFER_BYTES, io::stdin().lock());
                reader.read(input).map_err(Failure::from)
            }
        };
        // The file is not blamed for a fault in `--rule`.
        let document =
            read.or_else(|failure| self.given_rule(reader).and(Err(failure.about(&source))))?;
        for warning in document.warnings() {
            warn(format_args!("{source}: {warning}"));
        }
        Ok(document)
    }

    /// Reads a second pattern, which is to be a part of `whole`, onto the plane. It has that one's
    /// rule unless it names its own. The names that reports give to objects are taken too.
    ///
    /// # Errors
    /// If it cannot be read. The message names the file.
    pub fn load_part(&self, path: &Path, whole: &Document) -> Outcome<Document> {
        let reader = self.beside_pattern(&reader_assuming(&self.plain_reader(), whole.rule()));
        let reader = reader.edges(Edges::Open);
        let code = path.to_str().and_then(lidka::internal::apgcode_of_name);
        let part = Self::read_named(&reader, path).or_else(|failure| match code {
            Some(code) if !path.is_file() => Self::read_named(&reader, Path::new(code)),
            _ => Err(failure),
        });
        let part = part.map_err(|failure| failure.about(path.display()))?;
        part.warnings().iter().for_each(|text| warn(format_args!("{}: {text}", path.display())));
        Ok(part)
    }

    /// A reader that applies these options.
    pub fn reader(&self) -> Reader {
        let mut reader = self.plain_reader();
        if let Some(rule) = &self.rule {
            reader = reader.rule(rule);
        }
        if let Some(edges) = self.edges {
            reader = reader.edges(edges);
        }
        reader
    }

    /// The same without `--rule` and `--edges`.
    pub fn plain_reader(&self) -> Reader {
        self.rule_dirs.iter().fold(Reader::new().options(&self.options()), Reader::rule_dir)
    }

    /// Makes `reader` look for rules in the pattern's folder first, whatever file it reads.
    pub fn beside_pattern(&self, reader: &Reader) -> Reader {
        reader_beside(reader, self.pattern.as_deref().unwrap_or(Path::new("")))
    }

    /// What `--rule` names, if it was given. It is looked for beside the pattern first.
    ///
    /// # Errors
    /// If that is no rule.
    pub fn given_rule(&self, reader: &Reader) -> Outcome<Option<(Rule, Topology)>> {
        let found = self.rule.as_ref().map(|text| find_rule(&self.beside_pattern(reader), text));
        found.transpose().map_err(|error| Failure::from(error).about("--rule"))
    }

    fn read_named(reader: &Reader, path: &Path) -> Outcome<Document> {
        // An apgcode may be too long to be a file's name, and Windows forbids some characters.
        let is_absent = match reader_for_path(reader, path).1.try_exists() {
            Ok(exists) => !exists,
            Err(error) => error.kind() == io::ErrorKind::InvalidFilename,
        };
        if is_absent || path.is_dir() {
            let name = path.to_string_lossy();
            if let Some(document) = reader.read_name(&name)? {
                return Ok(document);
            }
            return Err(if is_absent {
                not_found(&name)
            } else {
                Failure::input("it is a folder")
            });
        }
        Ok(reader.read_path(path)?)
    }
}

fn not_found(name: &str) -> Failure {
    const LEAST_LIKENESS: f64 = 0.8;
    if name.starts_with('[') || name.contains('$') || name.ends_with('!') {
        return Failure::input("no such file; to give the cells themselves, pipe them in");
    } else if name.contains(['.', '/', '\\']) {
        return Failure::input("no such file");
    }
    let name = name.to_lowercase();
    let nearest = lidka::builtins()
        .iter()
        .map(|builtin| (strsim::jaro(&name, builtin.name()), builtin.name()))
        .filter(|&(likeness, _)| likeness >= LEAST_LIKENESS)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let advice = match nearest {
        Some((_, nearest)) => format!("did you mean `{nearest}`?"),
        None => "`lidka patterns` lists those".into(),
    };
    Failure::input(format_args!("no such file or built-in pattern; {advice}"))
}
