// Makes a tree of files in a directory of its own, and asks about it.

use FileSystem, Path, IO, OS, CTypes;

extern proc mkdtemp(template: c_ptr(c_char)): c_ptr(c_char);
var name: c_array(c_char, 64);
for (letter, i) in zip(b"/tmp/steeple-XXXXXX", 0..) do name[i] = letter: c_char;
const root = realPath(string.createCopyingBuffer(mkdtemp(name))), home = here.cwd();
here.chdir(root);

mkdir("a/b/c", parents=true);
for path in ("a/one.txt", "a/.hidden", "a/b/two.txt") do openWriter(path).write(path);
open("a/one.txt", ioMode.a).writer().write("+");
symlink("b", "a/link");
writeln((exists("a"), exists("z"), isDir("a/link"), isFile("a"), isSymlink("a/link"), isMount("/"), isMount("a")));
writeln((getFileSize("a/one.txt"), sameFile("a/b", "a/link"), relPath(realPath("a/link")), here.cwd() == root));
writeln(listDir("a"), " | ", listDir("a", hidden=true, dirs=false), " | ", listDir("a", files=false, listlinks=false));
writeln(walkDirs("a"), " | ", walkDirs("a", topdown=false, depth=1, followlinks=true));
writeln(findFiles("a"), " | ", findFiles("a", recursive=true), " | ", glob("a/*/*.txt"));
var size: int;
forall path in findFiles("a", recursive=true, hidden=true) with (+ reduce size) do size += getFileSize(path);
forall glob("a/*") with (+ reduce size) do size += 100;
forall walkDirs("a") with (+ reduce size) do size += 1000;
writeln(size);

copy("a/one.txt", "a/b", metadata=true);
rename("a/b/one.txt", "a/b/moved.txt");
copyTree("a", "copy", copySymbolically=true);
moveDir("copy", "d");
remove("d/one.txt");
remove("d/b/c");
chown("d", getUid("a"), getGid("a"));
writeln(findFiles("d", recursive=true), " ", isSymlink("d/link"), " ", openReader("d/b/moved.txt").readAll());
writeln(relPath(open("d/b/two.txt", ioMode.r)));
const mask = here.umask(0o027);
writeln(here.umask(mask));

try { mkdir("a"); } catch e { writeln(e); }
try { remove("a"); } catch e { writeln(e); }
try { getFileSize("z"); } catch e { writeln(e); }
try { rmTree("a/one.txt"); } catch e { writeln(e); }
try { copy("a/one.txt", "a"); } catch e { writeln(e); }

here.chdir(home);
rmTree(root);
writeln(exists(root));
