//! Every notation of rules and grids.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lidka_fuzz::rules::check_notation(
    &String::from_utf8_lossy(bytes)
));
