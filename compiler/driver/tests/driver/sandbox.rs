//! A working directory and a `TMPDIR` of a test's own.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

pub const STEEPLE: &str = env!("CARGO_BIN_EXE_steeple");

pub const HELLO: &str = "writeln(\"hello\");\n";

/// Prints 55. Its loop is on line 3, and fuses with no later one.
pub const KERNEL: &str = "on here.gpus[0] {
  var A: [1..10] int;
  forall i in 1..10 with (ref A) do A[i] = i;
  writeln(A[10] + 5 * A[9]);
}
";

/// Needs the GPU's math library.
pub const MATH_KERNEL: &str = "use Math;
on here.gpus[0] {
  var A: [1..10] real;
  forall i in 1..10 with (ref A) do A[i] = sin(i: real) + lgamma(i: real) + tgamma(i: real(32));
  writeln(A[1]);
}
";

pub struct Sandbox(TempDir);

/// A finished command.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let sandbox = Sandbox(TempDir::new().unwrap());
        fs::create_dir(sandbox.path("")).unwrap();
        fs::create_dir(sandbox.outside("tmp")).unwrap();
        sandbox
    }

    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    /// In the working directory.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.outside("project").join(name)
    }

    /// Beside the working directory.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Text that starts with `#!` becomes an executable script.
    pub fn write(&self, name: impl AsRef<Path>, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if text.starts_with("#!") {
            // A script that this process wrote could still be open in another test's forked child, and fail to start.
            run(Command::new("sh").args(["-c", "printf %s \"$0\" > \"$1\"", text]).arg(&path)).succeeds();
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        } else {
            fs::write(path, text).unwrap();
        }
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))).into()
    }

    pub fn list(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Asserts that `TMPDIR` is empty, and that the working directory holds these files alone.
    #[track_caller]
    pub fn holds_only(&self, names: &[&str]) {
        assert_eq!(self.list(self.outside("tmp")), [""; 0], "in TMPDIR");
        assert_eq!(self.list(""), names);
    }

    #[track_caller]
    pub fn needs_only_the_c_library(&self, name: &str) {
        let listing = run(self.command(llvm_tool("llvm-readelf")).args(["--needed-libs", name])).succeeds().stdout;
        let glibc = ["libc.so", "libm.so", "ld-linux", "libpthread.so", "libdl.so", "librt.so"];
        let mut needed = listing.lines().map(str::trim).filter(|line| line.contains(".so"));
        assert!(
            listing.contains("libc.so") && needed.all(|name| glibc.iter().any(|part| name.starts_with(part))),
            "{listing}"
        );
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.path("")).env("TMPDIR", self.outside("tmp")).stdin(Stdio::null());
        // The SDK overrides stay, since they may be how this machine's SDKs are found.
        let is_setting = |name: &String| name == "CC" || name.starts_with("CHPL_") && !name.ends_with("_PATH");
        for name in env::vars().map(|(name, _)| name).filter(is_setting) {
            command.env_remove(name);
        }
        command
    }

    /// `steeple` with a line of arguments, split as a shell would. The device is `cpu` unless they name a GPU.
    pub fn steeple_command(&self, arguments: &str) -> Command {
        let mut command = self.command(STEEPLE);
        command.args(shlex::split(arguments).unwrap());
        if !arguments.contains("--gpu-arch") {
            command.env("CHPL_GPU", "cpu");
        }
        command
    }

    pub fn steeple(&self, arguments: &str) -> Ran {
        run(&mut self.steeple_command(arguments))
    }

    pub fn execute(&self, name: &str) -> Ran {
        run(&mut self.command(self.path(name)))
    }
}

pub fn run(command: &mut Command) -> Ran {
    let done = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ran { code: done.status.code(), stdout: text(&done.stdout), stderr: text(&done.stderr) }
}

impl Ran {
    #[track_caller]
    pub fn succeeds(self) -> Ran {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, expected: &str) {
        assert_eq!(self.succeeds().stdout, expected);
    }

    /// An ordinary failure, not a crash.
    #[track_caller]
    pub fn fails(self) -> Ran {
        assert!(matches!(self.code, Some(1 | 2)), "status {:?}\n{}{}", self.code, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Ran {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(words), "expected {words:?} in:\n{all}");
        self
    }

    #[track_caller]
    pub fn omits(self, words: &str) -> Ran {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(!all.contains(words), "did not expect {words:?} in:\n{all}");
        self
    }
}

/// A tool of the LLVM that the compiler was built with.
pub fn llvm_tool(name: &str) -> PathBuf {
    Path::new(env!("STEEPLE_LLVM_BIN")).join(name)
}
