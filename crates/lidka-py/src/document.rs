//! A pattern with its rule, grid and notes. It never changes.

use crate::analysis::with_memory;
use crate::convert::{Big, OrRaise, Sides, rect, sides};
use crate::interrupt::{self, Watch};
use crate::picture::Style;
use crate::rule::Rule;
use lidka::internal::{Edit, edit};
use lidka::picture::Picture;
use lidka::{Format, Options, Pattern, Reader, Topology, Transform, Universe, Writer};
use numpy::{
    PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1, PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::sync::Arc;

/// The rule's name if it replaces the file's, the folders for `.rule` files, and the edges.
type Reading = (Option<String>, Vec<PathBuf>, Option<String>);

/// The generation, name, author and comments.
type Notes = (Big, Option<String>, Option<String>, Vec<String>);

#[pyclass(frozen, module = "lidka._native")]
pub(crate) struct Document(pub(crate) lidka::Document);

fn reader((rule, folders, edges): Reading) -> PyResult<Reader> {
    let mut reader = folders.into_iter().fold(Reader::new(), Reader::rule_dir);
    if let Some(rule) = rule {
        reader = reader.rule(&rule);
    }
    if let Some(edges) = edges {
        reader = reader.edges(edges.parse().or_raise()?);
    }
    Ok(reader)
}

fn run_options(engine: &str, threads: usize, memory: Option<u64>) -> PyResult<Options> {
    Ok(with_memory(Options::new().engine(engine.parse().or_raise()?).threads(threads), memory))
}

impl Document {
    pub(crate) fn new(cells: Pattern, rule: &Rule) -> PyResult<Self> {
        lidka::Document::new(cells, rule.rule.clone(), rule.topology.clone()).map(Self).or_raise()
    }

    /// Other cells, under this rule and at this generation.
    fn derive(
        &self,
        py: Python,
        rule: &Rule,
        make: impl FnOnce(&Pattern) -> lidka::Result<Pattern> + Send,
    ) -> PyResult<Self> {
        py.detach(|| {
            let mut derived = Self::new(make(self.0.pattern()).or_raise()?, rule)?;
            derived.0.set_generation(self.0.generation());
            Ok(derived)
        })
    }

    /// Gives warnings. `format` is a pattern format, one with `.gz` after it, or a picture's.
    fn write(
        &self,
        format: &str,
        picture: &Picture,
        watch: &Arc<Watch>,
        output: &mut dyn Write,
    ) -> lidka::Result<Vec<String>> {
        let (document, output) = (&self.0, watch.stream(output));
        if let Ok(format) = format.parse() {
            let (options, control) = (watch.options(&Options::new()), &mut watch.control());
            let rendered = picture.write(format, document, &options, control, output)?;
            return Ok(rendered.warnings().to_vec());
        }
        match format.strip_suffix(".gz") {
            Some(format) => Writer::new(format.parse()?).gzip(true).write(document, output),
            None => document.write(output, format.parse()?),
        }
    }
}

#[pymethods]
impl Document {
    #[staticmethod]
    fn read_file(py: Python, path: PathBuf, reading: Reading) -> PyResult<Self> {
        let (reader, file) = lidka::internal::reader_for_path(&reader(reading)?, &path);
        interrupt::run(py, |watch| reader.read(BufReader::new(watch.stream(File::open(file)?))))
            .map(Self)
    }

    #[staticmethod]
    fn read_bytes(py: Python, bytes: &[u8], reading: Reading) -> PyResult<Self> {
        let reader = reader(reading)?;
        interrupt::run(py, |watch| reader.read(BufReader::new(watch.stream(bytes)))).map(Self)
    }

    #[staticmethod]
    fn read_name(name: &str, reading: Reading) -> PyResult<Option<Self>> {
        Ok(reader(reading)?.read_name(name).or_raise()?.map(Self))
    }

    /// From an array in C order.
    #[staticmethod]
    fn from_states(py: Python, states: PyReadonlyArray2<u8>, rule: &Rule) -> PyResult<Self> {
        let (bytes, height, width) = (states.as_slice()?, states.shape()[0], states.shape()[1]);
        py.detach(|| Self::new(Pattern::from_bytes(bytes, width, height).or_raise()?, rule))
    }

    /// From x, y and state, over and over.
    #[staticmethod]
    fn from_cells(py: Python, numbers: PyReadonlyArray1<i64>, rule: &Rule) -> PyResult<Self> {
        let cells =
            numbers.as_slice()?.as_chunks().0.iter().map(|&[x, y, state]| (x, y, state as u8));
        py.detach(|| Self::new(Pattern::from_cells(cells).or_raise()?, rule))
    }

    /// From a [`macrocell`](Self::macrocell).
    #[staticmethod]
    fn restore(py: Python, macrocell: &[u8], rule: &Rule, notes: Notes) -> PyResult<Self> {
        let cells = Self::read_bytes(py, macrocell, Reading::default())?;
        let Self(mut document) = Self::new(cells.0.pattern().clone(), rule)?;
        document.set_generation(notes.0.0);
        document.set_name(notes.1);
        document.set_author(notes.2);
        document.set_comments(notes.3);
        Ok(Self(document))
    }

    /// The cells alone, on the plane, under a rule that has enough states and needs no file.
    fn macrocell(&self, py: Python) -> PyResult<Vec<u8>> {
        interrupt::run(py, |watch| {
            let rule = match self.0.rule().states() {
                2 => lidka::Rule::default(),
                states => format!("23/3/{states}").parse()?,
            };
            let mut bytes = Vec::new();
            let cells = lidka::Document::new(self.0.pattern().clone(), rule, Topology::PLANE)?;
            cells.write(watch.stream(&mut bytes), Format::Macrocell)?;
            Ok(bytes)
        })
    }

    #[getter]
    fn rule(&self) -> Rule {
        Rule { rule: self.0.rule().clone(), topology: self.0.topology().clone() }
    }

    #[getter]
    fn notes(&self) -> (Big, Option<&str>, Option<&str>, Vec<String>) {
        let document = &self.0;
        (
            Big(document.generation().into()),
            document.name(),
            document.author(),
            document.comments().to_vec(),
        )
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    #[getter]
    fn population(&self) -> Big {
        Big(self.0.pattern().population())
    }

    #[getter]
    fn bounds(&self) -> Option<Sides> {
        self.0.pattern().bounds().map(sides)
    }

    /// The whole grid, if it is finite.
    #[getter]
    fn area(&self) -> Option<Sides> {
        self.0.topology().area().map(sides)
    }

    fn get(&self, x: Big, y: Big) -> u8 {
        self.0.pattern().get(x.0, y.0)
    }

    fn has_same_cells(&self, py: Python, other: &Self) -> bool {
        py.detach(|| self.0.pattern() == other.0.pattern())
    }

    /// x, y and state, over and over.
    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let cells = py.detach(|| self.0.pattern().cells()).or_raise()?;
        let numbers: Vec<_> = cells.into_iter().map(|(x, y, state)| [x, y, state.into()]).collect();
        Ok(PyArray1::from_vec(py, numbers.into_flattened()))
    }

    fn fill(&self, py: Python, region: Sides, mut states: PyReadwriteArray1<u8>) -> PyResult<()> {
        let states = states.as_slice_mut()?;
        py.detach(|| self.0.pattern().to_bytes(&rect(region), states)).or_raise()
    }

    fn advance(
        &self,
        py: Python,
        generations: Big,
        engine: &str,
        threads: usize,
        memory: Option<u64>,
    ) -> PyResult<Self> {
        let options = run_options(engine, threads, memory)?;
        interrupt::run(py, |watch| {
            let mut universe = Universe::new(self.0.clone(), &watch.options(&options))?;
            universe.advance_to(universe.generation() + generations.0, &mut watch.control())?;
            universe.document().map(Self)
        })
    }

    /// The populations now and after each of `steps` steps: those before the first that needs more
    /// than 64 bits, and the rest.
    fn series<'py>(
        &self,
        py: Python<'py>,
        steps: usize,
        step: Big,
        engine: &str,
        threads: usize,
        memory: Option<u64>,
    ) -> PyResult<(Bound<'py, PyArray1<i64>>, Vec<Big>)> {
        let options = run_options(engine, threads, memory)?;
        let (small, large) = interrupt::run(py, |watch| {
            let mut universe = Universe::new(self.0.clone(), &watch.options(&options))?;
            let (mut small, mut large, mut control) = (Vec::new(), Vec::new(), watch.control());
            // A short step ends before it looks for Ctrl-C.
            for index in (0..=steps).take_while(|_| !watch.is_interrupted()) {
                if index > 0 {
                    universe.advance_to(universe.generation() + &step.0, &mut control)?;
                }
                let population = universe.population();
                match i64::try_from(&population) {
                    Ok(population) if large.is_empty() => small.push(population),
                    _ => large.push(Big(population)),
                }
            }
            Ok((small, large))
        })?;
        Ok((PyArray1::from_vec(py, small), large))
    }

    /// A rule with no grid leaves the grid as it is.
    fn with_rule(&self, py: Python, rule: &Rule) -> PyResult<Self> {
        let grid = Some(rule.topology.clone()).filter(|grid| *grid != Topology::PLANE);
        py.detach(|| {
            // An edit that changes nothing drops the warnings that were given before.
            let cells = edit(&self.0, &Edit::Add(Pattern::default()), &Options::new())?;
            cells.with_rule(rule.rule.clone(), grid)
        })
        .map(Self)
        .or_raise()
    }

    fn plain(&self, py: Python) -> PyResult<Self> {
        py.detach(|| self.0.plain(&Options::new())).map(Self).or_raise()
    }

    fn translate(&self, py: Python, dx: Big, dy: Big) -> PyResult<Self> {
        self.derive(py, &self.rule(), |cells| cells.translate(dx.0, dy.0))
    }

    fn crop(&self, py: Python, region: Sides) -> PyResult<Self> {
        self.derive(py, &self.rule(), |cells| cells.crop(&rect(region)))
    }

    /// Mirrors along each of `axes` in turn, in which `d` is the diagonal.
    fn mirror(&self, py: Python, axes: &str, in_place: bool) -> PyResult<Self> {
        let transform = match axes {
            "" => Transform::Identity,
            "x" => Transform::FlipX,
            "y" => Transform::FlipY,
            "xy" => Transform::Rotate180,
            "d" => Transform::Transpose,
            "dx" => Transform::RotateClockwise,
            "dy" => Transform::RotateCounterclockwise,
            _ => return Err(PyValueError::new_err(format!("unknown axes `{axes}`"))),
        };
        if in_place {
            return self.derive(py, &self.rule(), |cells| cells.transform_in_place(transform));
        }
        let turned = py.detach(|| edit(&self.0, &Edit::Turn(transform), &Options::new()));
        let turned = Self(turned.or_raise()?);
        // This drops the name and comments, as the other changes of cells do.
        turned.derive(py, &turned.rule(), |cells| Ok(cells.clone()))
    }

    fn union(&self, py: Python, other: &Self) -> PyResult<Self> {
        self.derive(py, &self.rule(), |cells| cells.union(other.0.pattern()))
    }

    fn intersection(&self, py: Python, other: &Self) -> PyResult<Self> {
        self.derive(py, &self.rule(), |cells| cells.intersection(other.0.pattern()))
    }

    fn difference(&self, py: Python, other: &Self) -> PyResult<Self> {
        self.derive(py, &self.rule(), |cells| cells.difference(other.0.pattern()))
    }

    fn symmetric_difference(&self, py: Python, other: &Self) -> PyResult<Self> {
        self.derive(py, &self.rule(), |cells| cells.symmetric_difference(other.0.pattern()))
    }

    fn is_subset(&self, py: Python, other: &Self) -> PyResult<bool> {
        py.detach(|| self.0.pattern().is_subset(other.0.pattern())).or_raise()
    }

    /// The bytes of a file, and warnings.
    fn encode(&self, py: Python, format: &str, style: Style) -> PyResult<(Vec<u8>, Vec<String>)> {
        let (picture, mut bytes) = (style.picture()?, Vec::new());
        let warnings = interrupt::run(py, |watch| self.write(format, &picture, watch, &mut bytes))?;
        Ok((bytes, warnings))
    }

    /// Gives warnings.
    fn save(&self, py: Python, path: PathBuf, format: &str, style: Style) -> PyResult<Vec<String>> {
        let picture = style.picture()?;
        interrupt::run(py, |watch| {
            lidka::write_atomically(&path, |output| self.write(format, &picture, watch, output))
        })
    }
}
