// The errors of system calls and of input.

// A file of its own, since most programs that print load this one.
module POSIX {
  public use OSPosix, CTypes;
}

private extern proc steeple_failure_message(code: int(32), details: c_ptr(uint(8)), size: int, into: c_ptr(void));

// The runtime's own codes, beside those of `errno`.
param _endOfFile: int(32) = -1, _unexpectedEnd: int(32) = -2, _badFormat: int(32) = -3;

// Linux's values.
private param EPERM = 1, ENOENT = 2, ESRCH = 3, EINTR = 4, EIO = 5, ECHILD = 10, EAGAIN = 11, EACCES = 13,
              EEXIST = 17, ENOTDIR = 20, EISDIR = 21, EPIPE = 32, ECONNABORTED = 103, ECONNRESET = 104,
              ESHUTDOWN = 108, ETIMEDOUT = 110, ECONNREFUSED = 111, EALREADY = 114, EINPROGRESS = 115;

private proc describe(code: int(32), details: string): string {
  var text: string;
  steeple_failure_message(code, details._bytes, details._size, __primitive("address", text));
  return text;
}

// A value of `errno`; zero is success.
record errorCode {
  var _code: int(32);

  proc serialize(writer, ref serializer) throws do writer.write(errorToString(this));

  operator ==(a: errorCode, b: errorCode): bool do return a._code == b._code;
  operator !=(a: errorCode, b: errorCode): bool do return a._code != b._code;
  operator ==(a: errorCode, b: int): bool do return a._code == b;
  operator !=(a: errorCode, b: int): bool do return a._code != b;
}

operator :(code: errorCode, type t: integral): t do return code._code: t;
operator :(code: integral, type t: errorCode): errorCode do return new errorCode(code: int(32));

proc errorToString(error: errorCode): string do return describe(error._code, "");

class SystemError: Error {
  var err: errorCode;
  var details: string;

  proc init(err: errorCode, details: string = "") {
    this.err = err;
    this.details = details;
  }

  override proc message(): string do return describe(err._code, details);
}

class BlockingIoError: SystemError {
  proc init(details: string = "", err = new errorCode(EAGAIN)) { super.init(err, details); }
}

class ChildProcessError: SystemError {
  proc init(details: string = "", err = new errorCode(ECHILD)) { super.init(err, details); }
}

class ConnectionError: SystemError {
  proc init(err: errorCode, details: string = "") { super.init(err, details); }
}

class BrokenPipeError: ConnectionError {
  proc init(details: string = "", err = new errorCode(EPIPE)) { super.init(err, details); }
}

class ConnectionAbortedError: ConnectionError {
  proc init(details: string = "", err = new errorCode(ECONNABORTED)) { super.init(err, details); }
}

class ConnectionRefusedError: ConnectionError {
  proc init(details: string = "", err = new errorCode(ECONNREFUSED)) { super.init(err, details); }
}

class ConnectionResetError: ConnectionError {
  proc init(details: string = "", err = new errorCode(ECONNRESET)) { super.init(err, details); }
}

class FileExistsError: SystemError {
  proc init(details: string = "", err = new errorCode(EEXIST)) { super.init(err, details); }
}

class FileNotFoundError: SystemError {
  proc init(details: string = "", err = new errorCode(ENOENT)) { super.init(err, details); }
}

class InterruptedError: SystemError {
  proc init(details: string = "", err = new errorCode(EINTR)) { super.init(err, details); }
}

class IsADirectoryError: SystemError {
  proc init(details: string = "", err = new errorCode(EISDIR)) { super.init(err, details); }
}

class NotADirectoryError: SystemError {
  proc init(details: string = "", err = new errorCode(ENOTDIR)) { super.init(err, details); }
}

class PermissionError: SystemError {
  proc init(details: string = "", err = new errorCode(EACCES)) { super.init(err, details); }
}

class ProcessLookupError: SystemError {
  proc init(details: string = "", err = new errorCode(ESRCH)) { super.init(err, details); }
}

class TimeoutError: SystemError {
  proc init(details: string = "", err = new errorCode(ETIMEDOUT)) { super.init(err, details); }
}

class IoError: SystemError {
  proc init(details: string = "", err = new errorCode(EIO)) { super.init(err, details); }
}

proc createSystemError(err: errorCode, details: string = ""): owned SystemError {
  select err._code {
    when EAGAIN, EALREADY, EINPROGRESS do return new BlockingIoError(details, err);
    when ECHILD do return new ChildProcessError(details, err);
    when EPIPE, ESHUTDOWN do return new BrokenPipeError(details, err);
    when ECONNABORTED do return new ConnectionAbortedError(details, err);
    when ECONNREFUSED do return new ConnectionRefusedError(details, err);
    when ECONNRESET do return new ConnectionResetError(details, err);
    when EEXIST do return new FileExistsError(details, err);
    when ENOENT do return new FileNotFoundError(details, err);
    when EINTR do return new InterruptedError(details, err);
    when EISDIR do return new IsADirectoryError(details, err);
    when ENOTDIR do return new NotADirectoryError(details, err);
    when EPERM, EACCES do return new PermissionError(details, err);
    when ESRCH do return new ProcessLookupError(details, err);
    when ETIMEDOUT do return new TimeoutError(details, err);
    when EIO do return new IoError(details, err);
    otherwise do return new SystemError(err, details);
  }
}

proc createSystemError(err: int, details: string = ""): owned SystemError do
  return createSystemError(err: errorCode, details);

class EofError: Error {
  var details: string;

  proc init(details: string = "") { this.details = details; }
  override proc message(): string do return describe(_endOfFile, details);
}

class UnexpectedEofError: Error {
  var details: string;

  proc init(details: string = "") { this.details = details; }
  override proc message(): string do return describe(_unexpectedEnd, details);
}

class BadFormatError: Error {
  var details: string;

  proc init(details: string = "") { this.details = details; }
  override proc message(): string do return describe(_badFormat, details);
}

class InsufficientCapacityError: Error {
  var details: string;

  proc init(details: string = "") { this.details = details; }
  override proc message(): string do return "insufficient capacity (" + details + ")";
}

// Throws the error that a status from the runtime stands for.
inline proc _checkStatus(status: int(32)): void throws {
  if status != 0 then throwStatus(status);
}

private proc throwStatus(status: int(32)): void throws {
  select status {
    when _endOfFile do throw new EofError(_failureDetails());
    when _unexpectedEnd do throw new UnexpectedEofError(_failureDetails());
    when _badFormat do throw new BadFormatError(_failureDetails());
    otherwise do throw createSystemError(new errorCode(status), _failureDetails());
  }
}
