//! What the fuzz targets check. Every check panics when it fails.

#[path = "../../crates/lidka/tests/sequences/calls.rs"]
pub mod calls;
pub mod engines;
pub mod files;
#[path = "../../crates/lidka/tests/rules/random.rs"]
pub mod random;
pub mod rules;
#[path = "../../crates/lidka/tests/sequences/scenes.rs"]
mod scenes;

use lidka::{EngineKind, Options};

const ENGINES: [EngineKind; 4] =
    [EngineKind::Auto, EngineKind::Dense, EngineKind::Tiles, EngineKind::HashLife];

/// The limit is far below the fuzzer's own, so that memory which escapes it is noticed.
fn options() -> Options {
    Options::new().threads(1).memory(32 << 20)
}
