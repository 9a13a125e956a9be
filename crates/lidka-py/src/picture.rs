//! The options of a picture, and saving one that has been made.

use crate::convert::{Big, OrRaise, Sides, rect};
use crate::interrupt;
use lidka::picture::Picture;
use pyo3::prelude::*;
use std::io::Write;
use std::path::PathBuf;

/// The attributes of `lidka._pictures.Style`.
#[derive(FromPyObject)]
pub(crate) struct Style {
    theme: String,
    cell_pixels: Option<u32>,
    frames: Option<u64>,
    step: Big,
    region: Option<Sides>,
    generations: Big,
    history: bool,
    counter: bool,
    escaped_ships: bool,
}

impl Style {
    pub(crate) fn picture(self) -> PyResult<Picture> {
        let picture = Picture::new()
            .theme(self.theme.parse().or_raise()?)
            .step(self.step.0)
            .generations(self.generations.0)
            .history(self.history)
            .counter(self.counter)
            .escaped_ships(self.escaped_ships);
        let picture = self.region.map(rect).into_iter().fold(picture, Picture::region);
        let picture = self.cell_pixels.into_iter().fold(picture, Picture::cell_pixels);
        Ok(self.frames.into_iter().fold(picture, Picture::frames))
    }
}

/// Replaces a file with `bytes`, or leaves it as it was.
#[pyfunction]
pub(crate) fn save_bytes(py: Python, path: PathBuf, bytes: &[u8]) -> PyResult<()> {
    interrupt::run(py, |watch| {
        lidka::write_atomically(&path, |output| Ok(watch.stream(output).write_all(bytes)?))
    })
}
