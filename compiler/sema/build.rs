//! Lists the standard library, so that `include_str!` embeds it.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../stdlib");
    let mut table = String::new();
    for folder in ["internal", "standard"] {
        let directory = root.join(folder);
        println!("cargo::rerun-if-changed={}", directory.display());
        let mut paths = fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "chpl"));
        paths.sort();
        let _ = writeln!(table, "const {}: &[(&str, &str)] = &[", folder.to_uppercase());
        for path in paths {
            let _ = writeln!(table, "({:?}, include_str!({path:?})),", path.file_stem().unwrap_or_default());
        }
        table.push_str("];\n");
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("stdlib.rs"), table)
}
