//! Every engine beside the reference.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // An error only says that the bytes describe no case.
    let _ = lidka_fuzz::engines::check(bytes);
});
