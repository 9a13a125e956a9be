//! Plaintext, Life 1.05 and 1.06, MCell and apgcodes, which its seeds lead to.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lidka_fuzz::files::check(bytes));
