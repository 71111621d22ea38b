// The runtime's operations on paths, for FileSystem, Path and OS.POSIX. `action` names the operation in an error.

use OS;

private extern proc steeple_path_change(const ref action: string, change: int, const ref path: string,
                                        const ref target: string, a: int, b: int): int(32);
private extern proc steeple_path_query(const ref action: string, query: int, const ref path: string,
                                       ref into: string): int(32);

extern "steeple_path_status" proc _pathStatus(const ref action: string, const ref path: string, followLinks: bool,
                                              ref into: _fileStatus): int(32);

enum _pathChange { chdir, chmod, chown, copy, copyMetadata, mkdir, mkdirParents, remove, removeTree, rename, symlink }
enum _pathQuery { cwd, glob, listDir, realPath }

record _timespec {
  var tv_sec, tv_nsec: int;
}

record _fileStatus {
  var st_dev, st_ino: uint;
  var st_mode: uint(32);
  var st_nlink: uint;
  var st_uid, st_gid: uint(32);
  var st_rdev: uint;
  var st_size: int;
  var st_atim, st_mtim, st_ctim: _timespec;
  var st_blksize, st_blocks: int;
}

proc _changePath(action: string, change: _pathChange, path: string, target = "", a = 0, b = 0): void throws do
  _checkStatus(steeple_path_change(action, __primitive("ordinal", change), path, target, a, b));

// Several names are sorted, and separated by NULs.
proc _askAboutPath(action: string, query: _pathQuery, path: string): string throws {
  var answer: string;
  _checkStatus(steeple_path_query(action, __primitive("ordinal", query), path, answer));
  return answer;
}
