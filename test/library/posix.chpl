// The C library through OS.POSIX, and the errors of OS.

use OS, OS.POSIX;

var ends: c_array(c_int, 2), received: c_array(c_char, 8);
writeln(pipe(ends), " ", POSIX.write(ends[1], "hello".c_str(), 5));
var ready: fd_set, patience: struct_timeval;
FD_ZERO(c_ptrTo(ready));
FD_SET(ends[0], c_ptrTo(ready));
writeln(select_posix(ends[0] + 1, c_ptrTo(ready), nil, nil, c_ptrTo(patience)), FD_ISSET(ends[0], c_ptrTo(ready)));
FD_CLR(ends[0], c_ptrTo(ready));
writeln(FD_ISSET(ends[0], c_ptrTo(ready)), read(ends[0], c_ptrTo(received), 7), close(ends[0]), close(ends[1]));
memset(c_ptrTo(received), 0x4a, 1);
memmove(c_ptrTo(received) + 1, c_ptrTo(received), 2);
memcpy(c_ptrTo(received) + 4, "!".c_str(), 1);
writeln(string.createCopyingBuffer(c_ptrTo(received)), strlen(c_ptrTo(received)), memcmp("a".c_str(), "a".c_str(), 1));

writeln(open("/no/such/file", O_RDONLY | O_CLOEXEC) == -1 && errno == ENOENT);
var status: struct_stat;
writeln(stat("/no/such/file", c_ptrTo(status)) == -1 && errno == ENOENT);
writeln(stat("/", c_ptrTo(status)), " ", status.st_mode & S_IXUSR != 0, " ", status.st_mtim.tv_nsec >= 0);
writeln(string.createCopyingBuffer(strerror(EACCES)), " ", errorToString(EEXIST: errorCode));
writeln(createSystemError(EISDIR, "why"));

setenv("TZ", "UTC", 1);
var second: time_t = 86400, parts: struct_tm, now: struct_timeval;
localtime_r(c_ptrTo(second), c_ptrTo(parts));
writeln(string.createCopyingBuffer(asctime(c_ptrTo(parts))).strip(), " ", string.createCopyingBuffer(getenv("TZ")));
writeln(gettimeofday(c_ptrTo(now), nil), " ", time(nil) > 0, " ", unsetenv("TZ"), " ", getenv("TZ") == nil);
