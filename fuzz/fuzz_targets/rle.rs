//! RLE, gzip and text encodings.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    lidka_fuzz::files::check(bytes);
    lidka_fuzz::files::check_resaved(bytes);
});
