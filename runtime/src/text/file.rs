//! Open files, and the stretches of them that readers and writers work through.

use super::channel::{Channel, Handle};
use super::encoding::os_string;
use super::failure::{Failure, Outcome, UNEXPECTED_END, status};
use super::reader::Reader;
use super::standard;
use super::string::{Text, slice};
use super::writer::{Sink, Writer};
use parking_lot::Mutex;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

pub struct File {
    /// Readers and writers keep the descriptor alive after the file is closed.
    descriptor: Mutex<Option<Arc<fs::File>>>,
    path: PathBuf,
    /// A standard stream keeps the position that it shares with others, even if it is redirected to a file.
    is_standard: bool,
}

/// A position in a file that is independent of every other, unless the file is a pipe or a terminal.
pub struct Stream {
    file: Arc<fs::File>,
    path: PathBuf,
    seekable: bool,
    pub offset: u64,
    end: u64,
}

impl File {
    fn new(opened: io::Result<fs::File>, path: &Path) -> Outcome<Self> {
        let file = opened.map_err(|error| Failure::on_path(error, "open", path))?;
        Ok(Self { descriptor: Mutex::new(Some(Arc::new(file))), path: path.into(), is_standard: false })
    }

    /// `mode` is the ordinal of an `ioMode`.
    pub fn open(path: &Path, mode: i64) -> Outcome<Self> {
        let mut options = fs::OpenOptions::new();
        match mode {
            0 => options.read(true),
            1 => options.write(true).create(true).truncate(true),
            2 => options.read(true).write(true),
            3 => options.read(true).write(true).create(true).truncate(true),
            _ => options.append(true).create(true),
        };
        Self::new(options.open(path), path)
    }

    pub fn in_memory() -> Outcome<Self> {
        let opened = match unsafe { libc::memfd_create(c"steeple".as_ptr(), libc::MFD_CLOEXEC) } {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(unsafe { fs::File::from_raw_fd(descriptor) }),
        };
        Self::new(opened, Path::new("<memory>"))
    }

    /// Takes over `descriptor` if it is `owned`, and otherwise duplicates it.
    pub unsafe fn adopt(descriptor: i32, owned: bool) -> Outcome<Self> {
        let opened = match descriptor {
            ..0 => Err(io::Error::from_raw_os_error(libc::EBADF)),
            _ if owned => Ok(unsafe { fs::File::from_raw_fd(descriptor) }),
            _ => unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned().map(fs::File::from),
        };
        let file = Self::new(opened, format!("/dev/fd/{descriptor}").as_ref())?;
        Ok(Self { is_standard: descriptor <= libc::STDERR_FILENO, ..file })
    }

    fn temporary() -> Outcome<Self> {
        let directory = env::temp_dir();
        let opened = fs::File::options().read(true).write(true).custom_flags(libc::O_TMPFILE).open(&directory);
        Self::new(opened, &directory)
    }

    pub fn descriptor(&self) -> Outcome<Arc<fs::File>> {
        self.descriptor.lock().clone().ok_or_else(|| Failure::closed("file"))
    }

    pub fn close(&self) {
        *self.descriptor.lock() = None;
    }

    pub fn stream(&self, writing: bool, start: i64, end: i64) -> Outcome<Stream> {
        let file = self.descriptor()?;
        let access = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_GETFL) } & libc::O_ACCMODE;
        let (forbidding, purpose) = if writing { (libc::O_RDONLY, "writing") } else { (libc::O_WRONLY, "reading") };
        if access == forbidding {
            return Err(Failure::new(libc::EBADF, format!("\"{}\" is not open for {purpose}", self.path.display())));
        }
        let seekable = !self.is_standard && (&*file).stream_position().is_ok();
        let mut stream = Stream { file, path: self.path.clone(), seekable, offset: 0, end: u64::MAX };
        stream.seek(start, end)?;
        Ok(stream)
    }
}

impl Stream {
    pub fn stdin() -> Self {
        let file = Arc::new(unsafe { fs::File::from_raw_fd(libc::STDIN_FILENO) });
        Self { file, path: "/dev/stdin".into(), seekable: false, offset: 0, end: u64::MAX }
    }

    pub fn file(&self) -> File {
        File { descriptor: Mutex::new(Some(self.file.clone())), path: self.path.clone(), is_standard: !self.seekable }
    }

    pub fn seek(&mut self, start: i64, end: i64) -> Outcome {
        let start = u64::try_from(start).map_err(|_| Failure::invalid("a region starts before its file"))?;
        if !self.seekable && start != self.offset {
            return Err(Failure::on_path(io::Error::from_raw_os_error(libc::ESPIPE), "seek", &self.path));
        }
        (self.offset, self.end) = (start, start.max(end.max(0) as u64));
        Ok(())
    }

    pub fn room(&self, wanted: usize) -> usize {
        (self.end - self.offset).min(wanted as u64) as usize
    }

    /// Reads some bytes; none only at the end.
    pub fn read(&mut self, into: &mut [u8]) -> Outcome<usize> {
        let room = self.room(into.len());
        let into = &mut into[..room];
        if !self.seekable {
            // The other end may be waiting for a prompt.
            standard::flush_stdout()?;
        }
        let count = loop {
            match if self.seekable { self.file.read_at(into, self.offset) } else { self.file.read(into) } {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result.map_err(|error| Failure::on_path(error, "read", &self.path))?,
            }
        };
        self.offset += count as u64;
        Ok(count)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Outcome {
        if !self.seekable {
            // This may be the same terminal or pipe.
            standard::flush_stdout()?;
        }
        let fitting = &bytes[..self.room(bytes.len())];
        if self.seekable { self.file.write_all_at(fitting, self.offset) } else { self.file.write_all(fitting) }
            .map_err(|error| Failure::on_path(error, "write", &self.path))?;
        self.offset += fitting.len() as u64;
        if fitting.len() < bytes.len() {
            return Err(Failure::new(UNEXPECTED_END, "writing past the end of the region"));
        }
        Ok(())
    }
}

fn deliver(file: Outcome<File>, into: &mut Handle<'static>) -> i32 {
    status(file.map(|file| *into = Handle::share(Arc::new(Channel::File(file)))))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_file_open(path: *const u8, size: usize, mode: i64, into: &mut Handle<'static>) -> i32 {
    crate::wait();
    deliver(File::open(os_string(unsafe { slice(path, size) }).as_ref(), mode), into)
}

#[unsafe(no_mangle)]
extern "C" fn steeple_file_open_unnamed(in_memory: bool, into: &mut Handle<'static>) -> i32 {
    deliver(if in_memory { File::in_memory() } else { File::temporary() }, into)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_file_adopt(descriptor: i32, owned: bool, into: &mut Handle<'static>) -> i32 {
    deliver(unsafe { File::adopt(descriptor, owned) }, into)
}

/// The file of a reader or a writer.
#[unsafe(no_mangle)]
extern "C" fn steeple_channel_file(channel: Handle, into: &mut Handle<'static>) -> i32 {
    let file = match channel.reader() {
        Ok(reader) => reader.input.with(|input| input.stream().map(|stream| stream.file())),
        Err(_) => channel.writer().and_then(Writer::file),
    };
    deliver(file, into)
}

/// Makes a writer or a reader of the bytes `start..end`.
#[unsafe(no_mangle)]
extern "C" fn steeple_file_channel(
    file: Handle,
    writing: bool,
    start: i64,
    end: i64,
    into: &mut Handle<'static>,
) -> i32 {
    status(file.file().and_then(|file| file.stream(writing, start, end)).map(|stream| {
        *into = Handle::share(match writing {
            true => standard::open_writer(Sink::File(stream)),
            false => Arc::new(Channel::Reader(Reader::new(stream))),
        })
    }))
}

fn operate(handle: Handle, action: &str, operation: impl FnOnce(&fs::File, &Path) -> io::Result<()>) -> i32 {
    status(handle.file().and_then(|file| {
        operation(&*file.descriptor()?, &file.path).map_err(|error| Failure::on_path(error, action, &file.path))
    }))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_file_size(handle: Handle, into: &mut u64) -> i32 {
    operate(handle, "size", |file, _| file.metadata().map(|metadata| *into = metadata.len()))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_file_sync(handle: Handle) -> i32 {
    operate(handle, "fsync", |file, _| file.sync_all())
}

#[unsafe(no_mangle)]
extern "C" fn steeple_file_path(handle: Handle, into: &mut Text) -> i32 {
    operate(handle, "path", |_, path| fs::canonicalize(path).map(|path| *into = Text::from_os(path.as_ref())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_keep_to_their_regions() {
        let file = File::in_memory().unwrap();
        file.stream(true, 0, i64::MAX).unwrap().write(b"abcdef").unwrap();
        assert_eq!(file.stream(true, 1, 3).unwrap().write(b"XYZ").unwrap_err().code, UNEXPECTED_END);
        let (mut stream, mut bytes) = (file.stream(false, 0, 5).unwrap(), [0; 8]);
        file.close();
        assert_eq!(stream.read(&mut bytes), Ok(5));
        assert_eq!(&bytes[..5], b"aXYde");
        assert_eq!(stream.read(&mut bytes), Ok(0));
    }

    #[test]
    fn failures_give_the_cause_and_the_path() {
        let missing = File::open("/dev/null/none".as_ref(), 0).err().unwrap();
        assert_eq!(missing.to_string(), "Not a directory (in open with path \"/dev/null/none\")");
        let full = File::open("/dev/full".as_ref(), 1).unwrap();
        assert_eq!(full.stream(true, 0, 9).unwrap().write(b"a").unwrap_err().code, libc::ENOSPC);
        assert_eq!(full.stream(false, 0, 9).err().unwrap().details, "\"/dev/full\" is not open for reading");
    }
}
