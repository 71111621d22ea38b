// Files and directories by name. Listings are always sorted.

use OS, OSPaths, Path;

private param typeBits = 0o170000, directoryType = 0o040000, fileType = 0o100000, linkType = 0o120000;

private proc statusOf(action: string, name: string): _fileStatus throws {
  var status: _fileStatus;
  _checkStatus(_pathStatus(action, name, true, status));
  return status;
}

// Zero if nothing has this name.
private proc typeOf(action: string, name: string, followLinks = true): int throws {
  param missing = 2, notADirectory = 20;
  var status: _fileStatus;
  const code = _pathStatus(action, name, followLinks, status);
  if code != missing && code != notADirectory then _checkStatus(code);
  return status.st_mode & typeBits;
}

proc exists(name: string): bool throws do return typeOf("exists", name) != 0;
proc isDir(name: string): bool throws do return typeOf("isDir", name) == directoryType;
proc isFile(name: string): bool throws do return typeOf("isFile", name) == fileType;
proc isSymlink(name: string): bool throws do return typeOf("isSymlink", name, followLinks=false) == linkType;
proc getFileSize(name: string): int throws do return statusOf("getFileSize", name).st_size;
proc getUid(name: string): int throws do return statusOf("getUid", name).st_uid;
proc getGid(name: string): int throws do return statusOf("getGid", name).st_gid;

proc isMount(name: string): bool throws {
  if typeOf("isMount", name, followLinks=false) != directoryType then return false;
  const own = statusOf("isMount", name), parent = statusOf("isMount", joinPath(name, parentDir));
  return own.st_dev != parent.st_dev || own.st_ino == parent.st_ino;
}

proc sameFile(file1: string, file2: string): bool throws {
  const a = statusOf("sameFile", file1), b = statusOf("sameFile", file2);
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// Changes

proc locale.cwd(): string throws do return _askAboutPath("cwd", _pathQuery.cwd, curDir);
proc locale.chdir(name: string): void throws do _changePath("chdir", _pathChange.chdir, name);

proc locale.umask(mask: int): int {
  extern "umask" proc setMask(mask: uint(32)): uint(32);
  return setMask(mask: uint(32));
}

proc chown(name: string, uid: int, gid: int): void throws do
  _changePath("chown", _pathChange.chown, name, "", uid, gid);

proc remove(name: string): void throws do _changePath("remove", _pathChange.remove, name);

proc rename(oldname: string, newname: string): void throws do
  _changePath("rename", _pathChange.rename, oldname, newname);

proc symlink(oldName: string, newName: string): void throws do
  _changePath("symlink", _pathChange.symlink, oldName, newName);

proc mkdir(name: string, mode: int = 0o777, parents = false): void throws {
  if name.isEmpty() then throw new FileNotFoundError("mkdir called with illegal path: ''");
  _changePath("mkdir", if parents then _pathChange.mkdirParents else _pathChange.mkdir, name, "", mode);
}

private proc requireDirectory(action: string, name: string): void throws {
  if statusOf(action, name).st_mode & typeBits != directoryType then
    throw new NotADirectoryError("in " + action + " with path \"" + name + "\"");
}

proc rmTree(root: string): void throws {
  requireDirectory("rmTree", root);
  _changePath("rmTree", _pathChange.removeTree, root);
}

proc moveDir(src: string, dest: string): void throws {
  requireDirectory("moveDir", src);
  if isDir(dest) then throw new IsADirectoryError("in moveDir with path \"" + dest + "\"");
  try {
    rename(src, dest);
  } catch e: SystemError {
    param acrossDevices = 18;
    if e.err != acrossDevices then throw e;
    copyTree(src, dest, copySymbolically=true);
    rmTree(src);
  }
}

// If `dest` is a directory, the copy goes inside it.
proc copy(src: string, dest: string, metadata = false, permissions = true): void throws {
  const target = if isDir(dest) then joinPath(dest, basename(src)) else dest, status = statusOf("copy", src);
  if status.st_mode & typeBits == directoryType then throw new IsADirectoryError("in copy with path \"" + src + "\"");
  if exists(target) && sameFile(src, target) then
    throw new IllegalArgumentError("'" + src + "' and '" + target + "' are the same file");
  _changePath("copy", _pathChange.copy, src, target);
  if metadata then _changePath("copy", _pathChange.copyMetadata, src, target);
  if permissions then _changePath("copy", _pathChange.chmod, target, "", status.st_mode & ~typeBits);
}

proc copyTree(src: string, dest: string, copySymbolically = false, metadata = false): void throws {
  requireDirectory("copyTree", src);
  if exists(dest) then throw new FileExistsError("in copyTree with path \"" + dest + "\"");
  // Listed first, in case `dest` is inside `src`.
  const names = _askAboutPath("copyTree", _pathQuery.listDir, src);
  mkdir(dest, parents=true);
  for name in each(names) {
    const from = joinPath(src, name), to = joinPath(dest, name);
    if copySymbolically && isSymlink(from) then symlink(realPath(from), to);
    else if isDir(from) then copyTree(from, to, copySymbolically, metadata);
    else copy(from, to, metadata);
  }
  if metadata then _changePath("copyTree", _pathChange.copyMetadata, src, dest);
  _changePath("copyTree", _pathChange.chmod, dest, "", statusOf("copyTree", src).st_mode & ~typeBits);
}

// Listings

private iter each(names: string): string {
  for name in names.split("\x00", ignoreEmpty=true) do yield name;
}

// The names in a directory, separated by NULs. What cannot be listed is reported and taken for empty.
private proc entries(path: string, hidden: bool, dirs: bool, files: bool, listlinks: bool): string {
  var wanted: string;
  try {
    for name in each(_askAboutPath("listDir", _pathQuery.listDir, path)) {
      const full = joinPath(path, name);
      if (!hidden && name.startsWith(".")) || (!listlinks && isSymlink(full)) then continue;
      if (if isDir(full) then dirs else files) then wanted += name + "\x00";
    }
  } catch e {
    warning(e.message());
  }
  return wanted;
}

iter listDir(path: string = ".", hidden = false, dirs = true, files = true, listlinks = true): string {
  for name in each(entries(path, hidden, dirs, files, listlinks)) do yield name;
}

private proc addDirectories(ref found: string, path: string, topdown: bool, depth: int, hidden: bool,
                            followlinks: bool): void {
  if topdown then found += path + "\x00";
  if depth > 0 then
    for name in listDir(path, hidden, files=false, listlinks=followlinks) do
      addDirectories(found, path + "/" + name, topdown, depth - 1, hidden, followlinks);
  if !topdown then found += path + "\x00";
}

iter walkDirs(path: string = ".", topdown = true, depth = max(int), hidden = false, followlinks = false,
              sort = false): string {
  var found: string;
  addDirectories(found, path, topdown, depth, hidden, followlinks);
  for name in each(found) do yield name;
}

iter findFiles(startdir: string = ".", recursive = false, hidden = false): string {
  for directory in walkDirs(startdir, depth=if recursive then max(int) else 0, hidden=hidden) do
    for name in listDir(directory, hidden, dirs=false) do yield directory + "/" + name;
}

iter glob(pattern: string = "*"): string {
  for name in each(try! _askAboutPath("glob", _pathQuery.glob, pattern)) do yield name;
}

// In parallel, the names are gathered first.

iter walkDirs(param tag: iterKind, path: string = ".", topdown = true, depth = max(int), hidden = false,
              followlinks = false, sort = false): string where tag == iterKind.standalone {
  const names = walkDirs(path, topdown, depth, hidden, followlinks, sort);
  forall name in names do yield name;
}

iter findFiles(param tag: iterKind, startdir: string = ".", recursive = false, hidden = false): string
    where tag == iterKind.standalone {
  const names = findFiles(startdir, recursive, hidden);
  forall name in names do yield name;
}

iter glob(param tag: iterKind, pattern: string = "*"): string where tag == iterKind.standalone {
  const names = glob(pattern);
  forall name in names do yield name;
}
