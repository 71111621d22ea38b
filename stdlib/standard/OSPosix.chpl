// The contents of OS.POSIX, with the types and values of 64-bit Linux.

use CTypes, OSPaths;

type blkcnt_t = int, blksize_t = int, off_t = int, suseconds_t = int, time_t = int;
type dev_t = uint, ino_t = uint, nlink_t = uint;
type gid_t = uint(32), mode_t = uint(32), uid_t = uint(32);

// errno.h

param E2BIG: c_int = 7, EACCES: c_int = 13, EADDRINUSE: c_int = 98, EADDRNOTAVAIL: c_int = 99;
param EAFNOSUPPORT: c_int = 97, EAGAIN: c_int = 11, EALREADY: c_int = 114, EBADF: c_int = 9, EBADMSG: c_int = 74;
param EBUSY: c_int = 16, ECANCELED: c_int = 125, ECHILD: c_int = 10, ECONNABORTED: c_int = 103;
param ECONNREFUSED: c_int = 111, ECONNRESET: c_int = 104, EDEADLK: c_int = 35, EDESTADDRREQ: c_int = 89;
param EDOM: c_int = 33, EDQUOT: c_int = 122, EEXIST: c_int = 17, EFAULT: c_int = 14, EFBIG: c_int = 27;
param EHOSTUNREACH: c_int = 113, EIDRM: c_int = 43, EILSEQ: c_int = 84, EINPROGRESS: c_int = 115, EINTR: c_int = 4;
param EINVAL: c_int = 22, EIO: c_int = 5, EISCONN: c_int = 106, EISDIR: c_int = 21, ELOOP: c_int = 40;
param EMFILE: c_int = 24, EMLINK: c_int = 31, EMSGSIZE: c_int = 90, EMULTIHOP: c_int = 72, ENAMETOOLONG: c_int = 36;
param ENETDOWN: c_int = 100, ENETRESET: c_int = 102, ENETUNREACH: c_int = 101, ENFILE: c_int = 23;
param ENOBUFS: c_int = 105, ENODEV: c_int = 19, ENOENT: c_int = 2, ENOEXEC: c_int = 8, ENOLCK: c_int = 37;
param ENOLINK: c_int = 67, ENOMEM: c_int = 12, ENOMSG: c_int = 42, ENOPROTOOPT: c_int = 92, ENOSPC: c_int = 28;
param ENOSYS: c_int = 38, ENOTCONN: c_int = 107, ENOTDIR: c_int = 20, ENOTEMPTY: c_int = 39;
param ENOTRECOVERABLE: c_int = 131, ENOTSOCK: c_int = 88, ENOTSUP: c_int = 95, ENOTTY: c_int = 25, ENXIO: c_int = 6;
param EOPNOTSUPP: c_int = 95, EOVERFLOW: c_int = 75, EOWNERDEAD: c_int = 130, EPERM: c_int = 1, EPIPE: c_int = 32;
param EPROTO: c_int = 71, EPROTONOSUPPORT: c_int = 93, EPROTOTYPE: c_int = 91, ERANGE: c_int = 34, EROFS: c_int = 30;
param ESPIPE: c_int = 29, ESRCH: c_int = 3, ESTALE: c_int = 116, ETIMEDOUT: c_int = 110, ETXTBSY: c_int = 26;
param EWOULDBLOCK: c_int = 11, EXDEV: c_int = 18;

private extern proc __errno_location(): c_ptr(c_int);

proc errno: c_int do return __errno_location().deref();

// fcntl.h

param O_ACCMODE: c_int = 0o3, O_APPEND: c_int = 0o2000, O_CLOEXEC: c_int = 0o2000000, O_CREAT: c_int = 0o100;
param O_DSYNC: c_int = 0o10000, O_EXCL: c_int = 0o200, O_NOCTTY: c_int = 0o400, O_NONBLOCK: c_int = 0o4000;
param O_RDONLY: c_int = 0o0, O_RDWR: c_int = 0o2, O_SYNC: c_int = 0o4010000, O_TRUNC: c_int = 0o1000;
param O_WRONLY: c_int = 0o1;

extern proc creat(path: c_ptrConst(c_char), mode: mode_t = 0): c_int;
extern proc open(path: c_ptrConst(c_char), oflag: c_int, mode: mode_t = 0): c_int;

// signal.h

param SIGABRT: c_int = 6, SIGALRM: c_int = 14, SIGBUS: c_int = 7, SIGCHLD: c_int = 17, SIGCONT: c_int = 18;
param SIGFPE: c_int = 8, SIGHUP: c_int = 1, SIGILL: c_int = 4, SIGINT: c_int = 2, SIGKILL: c_int = 9;
param SIGPIPE: c_int = 13, SIGQUIT: c_int = 3, SIGSEGV: c_int = 11, SIGSTOP: c_int = 19, SIGTERM: c_int = 15;
param SIGTRAP: c_int = 5, SIGTSTP: c_int = 20, SIGTTIN: c_int = 21, SIGTTOU: c_int = 22, SIGURG: c_int = 23;
param SIGUSR1: c_int = 10, SIGUSR2: c_int = 12, SIGXCPU: c_int = 24, SIGXFSZ: c_int = 25;

// stdlib.h

extern proc getenv(name: c_ptrConst(c_char)): c_ptr(c_char);
extern proc setenv(name: c_ptrConst(c_char), value: c_ptrConst(c_char), overwrite: c_int): c_int;
extern proc unsetenv(name: c_ptrConst(c_char)): c_int;

// string.h

extern proc strerror(errnum: c_int): c_ptrConst(c_char);
extern proc strlen(s: c_ptrConst(c_char)): c_size_t;
extern proc memcmp(s1: c_ptrConst(void), s2: c_ptrConst(void), n: c_size_t): c_int;
extern proc memcpy(dest: c_ptr(void), src: c_ptrConst(void), n: c_size_t): c_ptr(void);
extern proc memmove(dest: c_ptr(void), src: c_ptrConst(void), n: c_size_t): c_ptr(void);

inline proc memset(s: c_ptr(void), c: integral, n: c_size_t): c_ptr(void) {
  extern "memset" proc fill(s: c_ptr(void), c: c_int, n: c_size_t): c_ptr(void);
  return fill(s, c: c_int, n);
}

// sys/select.h

param FD_SETSIZE: c_int = 1024;

record fd_set {
  var _words: 16*uint;
}

proc FD_ZERO(fdset: c_ptr(fd_set)) { fdset.deref() = new fd_set(); }
proc FD_SET(fd: c_int, fdset: c_ptr(fd_set)) { fdset.deref()._words(fd / 64) |= 1: uint << (fd % 64); }
proc FD_CLR(fd: c_int, fdset: c_ptr(fd_set)) { fdset.deref()._words(fd / 64) &= ~(1: uint << (fd % 64)); }
proc FD_ISSET(fd: c_int, fdset: c_ptr(fd_set)): c_int do return (fdset.deref()._words(fd / 64) >> (fd % 64) & 1): c_int;

extern "select" proc select_posix(nfds: c_int, readfds: c_ptr(fd_set), writefds: c_ptr(fd_set),
                                  errorfds: c_ptr(fd_set), timeout: c_ptr(struct_timeval)): c_int;

// sys/stat.h

param S_IRWXU: mode_t = 0o700, S_IRUSR: mode_t = 0o400, S_IWUSR: mode_t = 0o200, S_IXUSR: mode_t = 0o100;
param S_IRWXG: mode_t = 0o70, S_IRGRP: mode_t = 0o40, S_IWGRP: mode_t = 0o20, S_IXGRP: mode_t = 0o10;
param S_IRWXO: mode_t = 0o7, S_IROTH: mode_t = 0o4, S_IWOTH: mode_t = 0o2, S_IXOTH: mode_t = 0o1;
param S_ISUID: mode_t = 0o4000, S_ISGID: mode_t = 0o2000, S_ISVTX: mode_t = 0o1000;

type struct_stat = _fileStatus, struct_timespec = _timespec;

extern proc chmod(path: c_ptrConst(c_char), mode: mode_t): c_int;

proc stat(path: c_ptrConst(c_char), buf: c_ptr(struct_stat)): c_int {
  const code = _pathStatus("stat", _textBorrow(string, path, _cStringSize(path)), true, buf.deref());
  if code != 0 then __errno_location().deref() = code;
  return (if code == 0 then 0 else -1): c_int;
}

// sys/time.h and time.h

record struct_timeval {
  var tv_sec: time_t;
  var tv_usec: suseconds_t;
}

record struct_timezone {
  var tz_minuteswest, tz_dsttime: c_int;
}

record struct_tm {
  var tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst: c_int;
  var tm_gmtoff: c_long;
  var tm_zone: c_ptrConst(c_char);
}

extern proc gettimeofday(tp: c_ptr(struct_timeval), tzp: c_ptr(struct_timezone)): c_int;
extern proc asctime(timeptr: c_ptr(struct_tm)): c_ptr(c_char);
extern proc asctime_r(timeptr: c_ptr(struct_tm), buf: c_ptr(c_char)): c_ptr(c_char);
extern proc localtime(timer: c_ptr(time_t)): c_ptr(struct_tm);
extern proc localtime_r(timer: c_ptr(time_t), result: c_ptr(struct_tm)): c_ptr(struct_tm);
extern proc time(tloc: c_ptr(time_t)): time_t;

// unistd.h

extern proc close(fildes: c_int): c_int;
extern proc pipe(fildes: c_ptr(c_int)): c_int;
extern proc read(fildes: c_int, buf: c_ptr(void), size: c_size_t): c_ssize_t;
extern proc write(fildes: c_int, buf: c_ptrConst(void), size: c_size_t): c_ssize_t;
