//! The program under test.

use std::sync::LazyLock;

/// The one that cargo has built, unless `LIDKA_PROGRAM` names another, such as the wheel's.
pub static PROGRAM: LazyLock<String> =
    LazyLock::new(|| std::env::var("LIDKA_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_lidka").into()));
