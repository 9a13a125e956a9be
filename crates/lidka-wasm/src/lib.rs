//! The engine behind the web page: the library's editor, with a view and tools for pointing.
//!
//! wasm-bindgen makes the glue and the TypeScript types. Integers of any size cross as text.

mod exports;
mod frame;
mod opening;
mod pointing;
mod session;
mod work;

use std::time::Duration;
use wasm_bindgen::prelude::*;

/// An error becomes an exception with its message.
type Outcome<T = ()> = Result<T, JsError>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;
}

fn clock() -> Duration {
    Duration::from_secs_f64(milliseconds() / 1000.0)
}
