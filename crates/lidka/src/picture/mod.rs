//! Drawing, for every front end.
//!
//! A [`Viewport`] is a window of pixels on the plane, and a [`Palette`] gives the colours. A frame
//! costs about as much as it has pixels, however many cells they cover. [`History`] lets a viewer
//! step back. With the `pictures` feature, `Picture` frames a document by itself and writes PNG,
//! SVG or animated GIF.
//!
//! ```
//! use lidka::picture::{Palette, Theme, Viewport};
//! use lidka::{Document, Options, Universe};
//!
//! let mut universe = Universe::new("acorn".parse::<Document>()?, &Options::new())?;
//! universe.advance(1000)?;
//! let mut viewport = Viewport::new(640, 480);
//! viewport.fit(&universe.bounds().unwrap(), 16);
//! let mut rgba = vec![0; 640 * 480 * 4];
//! viewport.draw(&universe, &Palette::new(universe.rule(), Theme::Dark), &mut rgba)?;
//! # Ok::<(), lidka::Error>(())
//! ```

#[cfg(feature = "pictures")]
mod files;
mod frame;
mod hexagons;
#[cfg(any(feature = "pictures", feature = "internal"))]
mod motion;
mod palette;
#[cfg(test)]
mod tests;
mod viewport;

pub use crate::universe::History;
#[cfg(feature = "pictures")]
pub use files::{Picture, PictureFormat, Rendered};
#[cfg(any(feature = "pictures", feature = "internal"))]
pub(crate) use motion::PeriodicMotion;
pub use palette::{Palette, Theme};
pub use viewport::Viewport;
