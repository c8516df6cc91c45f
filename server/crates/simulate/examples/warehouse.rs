//! Writes a scenario for `tallyard replay`: `warehouse DIR [MINUTES] [HALLS] [SEED]`.

use std::{env, error::Error, fs, io::Write, path::PathBuf};

use simulate::{Plan, Warehouse, csv};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let folder = PathBuf::from(
        arguments
            .next()
            .ok_or("usage: warehouse DIR [MINUTES] [HALLS] [SEED]")?,
    );
    let minutes: u32 = arguments.next().map_or(Ok(30), |minutes| minutes.parse())?;
    let mut warehouse = Warehouse::new(Plan {
        halls: arguments.next().map_or(Ok(1), |halls| halls.parse())?,
        seed: arguments.next().map_or(Ok(1), |seed| seed.parse())?,
        incidents_from_s: Some(600),
        ..Plan::default()
    });

    let site = warehouse.site();
    fs::create_dir_all(&folder)?;
    fs::write(
        folder.join("sites.json"),
        serde_json::to_vec_pretty(&[&site])?,
    )?;
    fs::write(
        folder.join("rules.json"),
        serde_json::to_vec_pretty(&warehouse.rules())?,
    )?;
    let create = |name| fs::File::create(folder.join(name));
    let mut files = [
        create("items.csv")?,
        create("reads.csv")?,
        create("sensors.csv")?,
    ];
    let mut texts = [csv::ITEMS, csv::READS, csv::SENSORS].map(String::from);
    let mut count = 0;
    for _ in 0..minutes * 60 {
        let (second, [items, reads, sensors]) = (warehouse.step(), &mut texts);
        count += second.reads.reads.len();
        csv::items(items, &second.arrived);
        csv::reads(reads, &site.id, &second.reads);
        csv::sensors(sensors, &site.id, &second.measurements);
        for (file, text) in files.iter_mut().zip(&mut texts) {
            file.write_all(text.as_bytes())?;
            text.clear();
        }
    }
    println!("Wrote {count} reads to {}", folder.display());
    Ok(())
}
