#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    animc_fuzz::fbx(data);
});
