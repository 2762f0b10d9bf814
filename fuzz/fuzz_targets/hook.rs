#![no_main]

// The fuzzer's own hook would also abort on a panic that the product catches. Any other still ends the run.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |input: &[u8]| memcourt_fuzz::hook(input));
