#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| memcourt_fuzz::ledger(input));
