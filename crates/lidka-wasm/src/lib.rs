//! The engine behind the web page.
//!
//! The page writes a JSON [`Request`] and any file's bytes into two buffers and calls [`call`],
//! which replaces them by a JSON reply and any bytes of the result. So small an interface needs no
//! generated glue, and the page builds with nothing but the Rust and TypeScript compilers.

#![allow(unsafe_code, reason = "exporting a name is unsafe; there is no unsafe block")]

mod request;
mod session;

use request::Request;
use serde_json::json;
use session::Session;
use std::cell::RefCell;

thread_local! {
    /// The JSON text, then the bytes.
    static BUFFERS: RefCell<[Vec<u8>; 2]> = const { RefCell::new([Vec::new(), Vec::new()]) };
    static SESSION: RefCell<Session> = RefCell::new(Session::new());
}

/// Gives a buffer this length. Says whether there was memory for it.
#[unsafe(no_mangle)]
pub extern "C" fn resize_buffer(which: usize, length: usize) -> bool {
    BUFFERS.with_borrow_mut(|buffers| {
        let buffer = &mut buffers[which];
        buffer.clear();
        buffer.try_reserve(length).map(|()| buffer.resize(length, 0)).is_ok()
    })
}

/// Where a buffer starts, until the next call that changes it.
#[unsafe(no_mangle)]
pub extern "C" fn buffer_start(which: usize) -> *mut u8 {
    BUFFERS.with_borrow_mut(|buffers| buffers[which].as_mut_ptr())
}

/// How long a buffer is.
#[unsafe(no_mangle)]
pub extern "C" fn buffer_length(which: usize) -> usize {
    BUFFERS.with_borrow(|buffers| buffers[which].len())
}

/// Answers the request in the buffers with `{"value": …}` or `{"error": message}`.
#[unsafe(no_mangle)]
pub extern "C" fn call() {
    BUFFERS.with_borrow_mut(|[text, bytes]| {
        let outcome = match serde_json::from_slice::<Request>(text) {
            Ok(request) => SESSION
                .with_borrow_mut(|session| request.answer(session, bytes))
                .map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        let reply = outcome
            .map_or_else(|error| json!({ "error": error }), |value| json!({ "value": value }));
        *text = reply.to_string().into_bytes();
    });
}
