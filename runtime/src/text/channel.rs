//! The counted handles behind Chapel's `file`, `fileReader` and `fileWriter`.

use super::failure::{Failure, Outcome};
use super::file::File;
use super::reader::{Input, Reader};
use super::writer::Writer;
use std::sync::Arc;

pub enum Channel {
    File(File),
    Reader(Reader),
    Writer(Writer),
}

/// A channel as Chapel passes it; `None` if its variable was only default-initialised.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Handle<'a>(pub Option<&'a Channel>);

impl<'a> Handle<'a> {
    /// Gives Chapel this count of `channel`.
    pub fn share(channel: Arc<Channel>) -> Handle<'static> {
        Handle(Some(unsafe { &*Arc::into_raw(channel) }))
    }

    pub fn file(self) -> Outcome<&'a File> {
        match self.0 {
            Some(Channel::File(file)) => Ok(file),
            _ => Err(Failure::closed("file")),
        }
    }

    pub fn reader(self) -> Outcome<&'a Reader> {
        match self.0 {
            Some(Channel::Reader(reader)) => Ok(reader),
            _ => Err(Failure::closed("fileReader")),
        }
    }

    pub fn writer(self) -> Outcome<&'a Writer> {
        match self.0 {
            Some(Channel::Writer(writer)) => Ok(writer),
            _ => Err(Failure::closed("fileWriter")),
        }
    }
}

fn is_counted(channel: *const Channel) -> bool {
    !channel.is_null() && !super::standard::is_standard(channel)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_channel_retain(channel: *const Channel) {
    if is_counted(channel) {
        unsafe { Arc::increment_strong_count(channel) }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_channel_release(channel: *const Channel) {
    if is_counted(channel) {
        unsafe { Arc::decrement_strong_count(channel) }
    }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_channel_is_open(handle: Handle) -> bool {
    match handle.0 {
        Some(Channel::File(file)) => file.descriptor().is_ok(),
        Some(Channel::Reader(reader)) => reader.input.with(|input| input.is_open()),
        Some(Channel::Writer(writer)) => writer.is_open(),
        None => false,
    }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_channel_close(handle: Handle) -> i32 {
    match handle.0 {
        Some(Channel::File(file)) => file.close(),
        Some(Channel::Reader(reader)) => reader.input.with(Input::close),
        Some(Channel::Writer(writer)) => return super::failure::status(writer.close()),
        None => {}
    }
    0
}

#[unsafe(no_mangle)]
extern "C" fn steeple_channel_offset(handle: Handle) -> u64 {
    match handle.0 {
        Some(Channel::Reader(reader)) => reader.input.with(|input| input.offset()),
        Some(Channel::Writer(writer)) => writer.offset(),
        _ => 0,
    }
}

/// Confines a reader or writer to the bytes `start..end` of its file.
#[unsafe(no_mangle)]
extern "C" fn steeple_channel_seek(handle: Handle, start: i64, end: i64) -> i32 {
    super::failure::status(match handle.reader() {
        Ok(reader) => reader.input.with(|input| input.seek(start, end)),
        Err(_) => handle.writer().and_then(|writer| writer.seek(start, end)),
    })
}

/// Excludes other tasks from a reader or writer, or admits them again.
#[unsafe(no_mangle)]
extern "C" fn steeple_channel_lock(handle: Handle, locked: bool) {
    match handle.0 {
        Some(Channel::Reader(reader)) if locked => reader.input.take(),
        Some(Channel::Writer(writer)) if locked => writer.output.take(),
        Some(Channel::Reader(reader)) => reader.input.give_up(),
        Some(Channel::Writer(writer)) => writer.output.give_up(),
        _ => {}
    }
}
