//! Writes a generated library to a folder: `library DIR [COUNT] [SEED]`.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let folder = PathBuf::from(
        arguments
            .next()
            .ok_or("usage: library DIR [COUNT] [SEED]")?,
    );
    let count = arguments.next().map_or(Ok(60), |count| count.parse())?;
    let seed = arguments.next().map_or(Ok(1), |seed| seed.parse())?;

    for file in simulate::library(seed, count) {
        let path = folder.join(&file.path);
        fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        fs::write(path, file.bytes)?;
    }
    println!("Wrote {count} families to {}", folder.display());
    Ok(())
}
