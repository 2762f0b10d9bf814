#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| memcourt_fuzz::policy(input));
