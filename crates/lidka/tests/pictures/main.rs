//! Drawing, picture files and the way back, through the public API.

#[cfg(feature = "pictures")]
mod counter;
#[cfg(feature = "pictures")]
mod escaped_ships;
#[cfg(feature = "pictures")]
mod files;
#[cfg(feature = "pictures")]
mod guns;
mod history;
#[cfg(feature = "pictures")]
mod trails;
mod viewport;

use lidka::{Document, Options, Universe};

const GLIDER: &str = "bo$2bo$3o!";

fn document(text: &str) -> Document {
    text.parse().unwrap()
}

fn with_rule(rule: &str, cells: &str) -> Document {
    document(&format!("x = 3, y = 3, rule = {rule}\n{cells}"))
}

fn universe(document: Document) -> Universe {
    Universe::new(document, &Options::new()).unwrap()
}
