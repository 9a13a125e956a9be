//! `.rule` files, and a step under each that is accepted.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lidka_fuzz::rules::check_file(
    &String::from_utf8_lossy(bytes)
));
