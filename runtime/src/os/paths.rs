//! Questions about paths, and changes to the files that they name.

use crate::text::{Failure, Outcome, Text, status};
use std::ffi::{CStr, CString, OsString};
use std::fs::{self, DirBuilder, FileTimes, Permissions};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{self as unix, DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::{env, io};

/// The constants of `_pathChange`; only Chapel makes them.
#[allow(dead_code)]
#[repr(i64)]
#[derive(Clone, Copy, Debug)]
enum Change {
    Chdir,
    Chmod,
    Chown,
    Copy,
    CopyMetadata,
    Mkdir,
    MkdirParents,
    Remove,
    RemoveTree,
    Rename,
    Symlink,
}

/// The constants of `_pathQuery`.
#[allow(dead_code)]
#[repr(i64)]
#[derive(Clone, Copy, Debug)]
enum Query {
    Cwd,
    Glob,
    ListDir,
    RealPath,
}

/// Chapel's `struct_stat`. C's differs between processors.
#[repr(C)]
struct Status {
    device: u64,
    inode: u64,
    mode: u32,
    links: u64,
    user: u32,
    group: u32,
    special_device: u64,
    size: u64,
    accessed: [i64; 2],
    modified: [i64; 2],
    changed: [i64; 2],
    block_size: u64,
    blocks: u64,
}

fn on_path(action: &Text, path: &Text, operation: impl FnOnce(&Path) -> io::Result<()>) -> i32 {
    crate::wait();
    let path = path.to_os_string();
    let outcome: Outcome = operation(path.as_ref())
        .map_err(|error| Failure::on_path(error, &action.to_os_string().to_string_lossy(), path.as_ref()));
    status(outcome)
}

fn copy_metadata(source: &Path, target: &Path) -> io::Result<()> {
    let metadata = fs::metadata(source)?;
    let times = FileTimes::new().set_accessed(metadata.accessed()?).set_modified(metadata.modified()?);
    fs::File::open(target)?.set_times(times)?;
    unix::chown(target, Some(metadata.uid()), Some(metadata.gid()))
}

/// `numbers` are a mode, or a user and a group, where a negative one stays as it is.
fn apply(change: Change, path: &Path, target: &Path, numbers: [i64; 2]) -> io::Result<()> {
    let mode = numbers[0] as u32;
    match change {
        Change::Chdir => env::set_current_dir(path),
        Change::Chmod => fs::set_permissions(path, Permissions::from_mode(mode)),
        Change::Chown => unix::chown(path, numbers[0].try_into().ok(), numbers[1].try_into().ok()),
        Change::Copy => io::copy(&mut fs::File::open(path)?, &mut fs::File::create(target)?).map(drop),
        Change::CopyMetadata => copy_metadata(path, target),
        Change::Mkdir => DirBuilder::new().mode(mode).create(path),
        Change::MkdirParents => DirBuilder::new().mode(mode).recursive(true).create(path),
        Change::Remove if fs::symlink_metadata(path)?.is_dir() => fs::remove_dir(path),
        Change::Remove => fs::remove_file(path),
        Change::RemoveTree => fs::remove_dir_all(path),
        Change::Rename => fs::rename(path, target),
        Change::Symlink => unix::symlink(path, target),
    }
}

fn glob(pattern: &Path) -> io::Result<Vec<OsString>> {
    let pattern = CString::new(pattern.as_os_str().as_bytes())?;
    unsafe {
        let mut found: libc::glob_t = std::mem::zeroed();
        libc::glob(pattern.as_ptr(), 0, None, &mut found);
        let name = |index| OsString::from_vec(CStr::from_ptr(*found.gl_pathv.add(index)).to_bytes().into());
        let names = (0..found.gl_pathc).map(name).collect();
        libc::globfree(&mut found);
        Ok(names)
    }
}

fn answer(query: Query, path: &Path) -> io::Result<Vec<OsString>> {
    let mut names = match query {
        Query::Cwd => vec![env::current_dir()?.into()],
        Query::Glob => glob(path)?,
        Query::ListDir => fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?,
        Query::RealPath => vec![fs::canonicalize(path)?.into()],
    };
    names.sort();
    Ok(names)
}

#[unsafe(no_mangle)]
extern "C" fn steeple_path_change(action: &Text, change: Change, path: &Text, target: &Text, a: i64, b: i64) -> i32 {
    on_path(action, path, |path| apply(change, path, target.to_os_string().as_ref(), [a, b]))
}

/// Several names are sorted, and separated by NULs.
#[unsafe(no_mangle)]
extern "C" fn steeple_path_query(action: &Text, query: Query, path: &Text, into: &mut Text) -> i32 {
    on_path(action, path, |path| answer(query, path).map(|names| *into = Text::from_os(&names.join("\0".as_ref()))))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_path_status(action: &Text, path: &Text, follow_links: bool, into: &mut Status) -> i32 {
    on_path(action, path, |path| {
        let found = if follow_links { fs::metadata(path) } else { fs::symlink_metadata(path) }?;
        *into = Status {
            device: found.dev(),
            inode: found.ino(),
            mode: found.mode(),
            links: found.nlink(),
            user: found.uid(),
            group: found.gid(),
            special_device: found.rdev(),
            size: found.size(),
            accessed: [found.atime(), found.atime_nsec()],
            modified: [found.mtime(), found.mtime_nsec()],
            changed: [found.ctime(), found.ctime_nsec()],
            block_size: found.blksize(),
            blocks: found.blocks(),
        };
        Ok(())
    })
}
