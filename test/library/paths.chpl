// Paths as text. The expected values are those of Python's posixpath.

use Path, OS.POSIX;

for path in ("/a/b.tar.gz", "a//b/", "/", "", ".hidden", "é.d/x") do writeln(splitPath(path), splitExt(path));
writeln((dirname("/a/b"), basename("/a/b"), isAbsPath("/a"), isAbsPath("a"), curDir, parentDir, pathSep));
writeln((joinPath("a", "b/", "c"), joinPath("a", "/b"), joinPath(["", "a", ""])));
writeln(normPath(["a//b/./../c/", "../../a/..", "/../a", "//a", "///a", "", "a/.."]));
writeln((commonPath("/a/b/c", "/a/bc", "/a/b"), commonPath(["x/y", "x/./y/z"]), commonPath("/a", "/b")));
writeln((relPath("/a/b/c", "/a/d/e"), relPath("/a", "/a"), relPath("x/y"), relPath("/a", "/"), absPath("/a/../b")));
writeln((replaceExt("a/b.c", "d"), replaceBasename("a/b", "c"), replaceDirname("a/b", "/x")));
setenv("STEEPLE_PLACE", "home", 1);
writeln(expandVars("/$STEEPLE_PLACE/${STEEPLE_PLACE}x/$STEEPLE_UNSET/${/$"));
