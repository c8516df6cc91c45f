//! Writing a shared parameter file, and making one of several.

use foldhash::{HashMap, HashSet};
use model::shared::{SharedFile, SharedGroup, SharedParameter};

use super::{COLUMNS, GROUP_COLUMNS};

/// As Revit saves one: UTF-16, with a byte-order mark and Windows' line ends.
pub fn write(file: &SharedFile) -> Vec<u8> {
    let mut lines = vec![
        "\u{feff}# This is a Revit shared parameter file.".to_owned(),
        "# Do not edit manually.".to_owned(),
        "*META\tVERSION\tMINVERSION".to_owned(),
        "META\t2\t1".to_owned(),
        format!("*GROUP\t{}", GROUP_COLUMNS.join("\t")),
    ];
    let group = |SharedGroup { id, name }: &SharedGroup| format!("GROUP\t{id}\t{name}");
    lines.extend(file.groups.iter().map(group));
    lines.push(format!("*PARAM\t{}", COLUMNS.join("\t")));
    lines.extend(file.parameters.iter().map(parameter_line));
    let text = lines.join("\r\n") + "\r\n";
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn parameter_line(parameter: &SharedParameter) -> String {
    let flag = |is_set| if is_set { "1" } else { "0" };
    let cells = [
        "PARAM",
        &parameter.guid,
        &parameter.name,
        &parameter.data_type,
        &parameter.data_category,
        &parameter.group.to_string(),
        flag(parameter.visible),
        &parameter.description,
        flag(parameter.user_modifiable),
        flag(parameter.hide_when_no_value),
    ];
    cells.join("\t")
}

/// One file with each GUID once, as it first comes. Groups of one name are joined.
pub fn merge<'a>(
    parameters: impl Iterator<Item = (&'a SharedFile, &'a SharedParameter)>,
) -> SharedFile {
    let mut merged = SharedFile::default();
    let (mut guids, mut ids) = (HashSet::default(), HashMap::default());
    for (file, parameter) in parameters.filter(|(_, parameter)| guids.insert(&parameter.guid)) {
        let name = file.group_name(parameter.group);
        let group = *ids.entry(name).or_insert_with(|| {
            let (id, name) = (merged.groups.len() as u32 + 1, name.to_owned());
            merged.groups.push(SharedGroup { id, name });
            id
        });
        merged.parameters.push(SharedParameter {
            group,
            ..parameter.clone()
        });
    }
    merged
}
