//! libFuzzer, on the target that `FUZZ_TARGET` names. `scripts/fuzz` builds and runs it.

#![no_main]

use std::{env, fs, panic, path::Path, sync::LazyLock};

static TARGET: LazyLock<&fuzz::Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    let target = fuzz::TARGETS.iter().find(|target| target.name == name);
    target.unwrap_or_else(|| panic!("choose among {:?}", fuzz::TARGETS.map(|it| it.name)))
});

fn start() {
    // libFuzzer's hook would end the run at a panic that the target catches. Others still end it.
    drop(panic::take_hook());
    let corpus = env::var("FUZZ_CORPUS").expect("FUZZ_CORPUS names a folder");
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: start(), |bytes: &[u8]| {
    (TARGET.run)(bytes);
});
