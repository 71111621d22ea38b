// Paths as text. Only `absPath`, `realPath` and `relPath` ask the file system.

use IO, OSPaths;

param curDir = ".", parentDir = "..", pathSep = "/";

proc isAbsPath(path: string): bool do return path.startsWith(pathSep);
proc dirname(path: string): string do return splitPath(path)(0);
proc basename(path: string): string do return splitPath(path)(1);

// The directory, which ends with a separator only if it is the root, and what follows it.
proc splitPath(path: string): (string, string) {
  const cut = path.rfind(pathSep): int + 1;
  const head = _textPart(path, 0, cut), trimmed = head.strip(pathSep, leading=false);
  return (if trimmed.isEmpty() then head else trimmed, _textPart(path, cut, path.numBytes));
}

// The dots that start a name are not an extension.
proc splitExt(path: string): (string, string) {
  const name = basename(path).strip(".", trailing=false), dot = name.rfind("."): int;
  const cut = if dot < 0 then path.numBytes else path.numBytes - name.numBytes + dot;
  return (_textPart(path, 0, cut), _textPart(path, cut, path.numBytes));
}

// An absolute part discards those before it.
private proc joined(const ref parts): string {
  var path: string;
  for part in parts {
    if isAbsPath(part) then path = part;
    else if path.isEmpty() || path.endsWith(pathSep) then path += part;
    else path += pathSep + part;
  }
  return path;
}

proc joinPath(paths: string...): string do return joined(paths);
proc joinPath(paths: [] string): string do return joined(paths);

proc normPath(path: string): string {
  // POSIX leaves the meaning of exactly two leading separators to the system.
  const root = if !isAbsPath(path) then "" else if path.startsWith("//") && !path.startsWith("///") then "//" else "/";
  var rest: string;
  for part in components(path) {
    if part != parentDir then rest = joinPath(rest, part);
    else if !rest.isEmpty() && basename(rest) != parentDir then rest = dirname(rest);
    else if root.isEmpty() then rest = joinPath(rest, part);
  }
  return if root.isEmpty() && rest.isEmpty() then curDir else root + rest;
}

private iter components(path: string): string {
  for part in path.split(pathSep, ignoreEmpty=true) do
    if part != curDir then yield part;
}

// The leading components that two paths share.
private proc sharedPrefix(a: string, b: string): string {
  if isAbsPath(a) != isAbsPath(b) then return "";
  const left = components(a), right = components(b);
  var prefix = if isAbsPath(a) then pathSep else "";
  for i in 0..<min(left.size, right.size) {
    if left[i] != right[i] then break;
    prefix = joinPath(prefix, left[i]);
  }
  return prefix;
}

private proc sharedByAll(const ref paths): string {
  var prefix: string;
  for (path, i) in zip(paths, 0..) do prefix = if i == 0 then path else sharedPrefix(prefix, path);
  return prefix;
}

proc commonPath(paths: string...): string do return sharedByAll(paths);
proc commonPath(paths: [] string): string do return sharedByAll(paths);

proc absPath(path: string): string throws do
  return normPath(if isAbsPath(path) then path else joinPath(_askAboutPath("absPath", _pathQuery.cwd, path), path));

proc realPath(path: string): string throws do return _askAboutPath("realPath", _pathQuery.realPath, path);

proc relPath(path: string, start: string = curDir): string throws {
  const target = absPath(path), origin = absPath(start), common = sharedPrefix(target, origin);
  var way = curDir;
  for components(origin[common.size..]) do way = joinPath(way, parentDir);
  return normPath(way + pathSep + target[common.size..]);
}

proc absPath(f: file): string throws do return f.path;
proc realPath(f: file): string throws do return f.path;
proc relPath(f: file, start: string = curDir): string throws do return relPath(f.path, start);

// Replaces `$NAME` and `${NAME}`, unless the variable is not set.
proc expandVars(path: string): string {
  extern proc getenv(name: c_ptrConst(int(8))): c_ptr(int(8));
  var (expanded, dollar, rest) = path.partition("$");
  while !dollar.isEmpty() {
    const isBraced = rest.startsWith("{") && rest.contains("}");
    var size = 0;
    if isBraced then size = rest.partition("}")(0).size + 1;
    else while size < rest.size && (rest[size].isAlnum() || rest[size] == "_") do size += 1;
    const name = if isBraced then rest[1..<size - 1] else rest[..<size], value = getenv(name.c_str());
    if value == nil then expanded += "$" + rest[..<size];
    else expanded += try! string.createCopyingBuffer(value, policy=decodePolicy.escape);
    const following = rest[size..].partition("$");
    expanded += following(0);
    (dollar, rest) = (following(1), following(2));
  }
  return expanded;
}

private proc splitFileName(path: string): (string, string) throws {
  if path.endsWith(pathSep) then throw new IllegalArgumentError("path", "'" + path + "' has no file name");
  return splitPath(path);
}

proc replaceDirname(path: string, newDirname: string): string throws do
  return joinPath(newDirname, splitFileName(path)(1));

proc replaceBasename(path: string, newBasename: string): string throws {
  if newBasename.endsWith(pathSep) then
    throw new IllegalArgumentError("newBasename", "'" + newBasename + "' is not a file name");
  return joinPath(dirname(path), newBasename);
}

proc replaceExt(path: string, newExt: string): string throws {
  splitFileName(path);
  if newExt.contains(pathSep) then throw new IllegalArgumentError("newExt", "an extension cannot contain '/'");
  const extension = newExt.strip(".", trailing=false);
  return splitExt(path)(0) + if newExt.isEmpty() then "" else "." + extension;
}
