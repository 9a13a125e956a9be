//! Many calls on one universe, with the cells checked after each.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // An error only says that the bytes describe no more calls.
    let _ = lidka_fuzz::calls::check(bytes, &mut Default::default());
});
