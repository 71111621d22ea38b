// Starting other programs, and talking to them through pipes.

use IO;

private extern proc steeple_process_spawn(const ref executable: string, const ref arguments: string,
                                          const ref environment: string, const ref styles: 3*int, ref pid: int,
                                          ref pipes: 3*int): int(32);
private extern proc steeple_process_wait(pid: int, blocking: bool, ref running: bool, ref code: int): int(32);
private extern proc steeple_process_signal(pid: int, signal: int): int(32);
private extern proc steeple_process_communicate(input: c_ptr(void), output: c_ptr(void), errors: c_ptr(void)): int(32);

// `stdout` sends standard error where standard output goes. `bufferAll` holds all input until `communicate`.
enum pipeStyle { forward, close, pipe, stdout, bufferAll }

record subprocess {
  param locking: bool;
  var pid: int;
  var running: bool;
  // The negated signal, if one ended the process.
  var exitCode: int;
  var _input: fileWriter(locking);
  var _output, _errors: fileReader(locking);
}

private proc piped(const ref channel, name: string) throws {
  if channel._channel.handle == nil then
    throw createSystemError(22, "subprocess was not configured with a " + name + " pipe");
  return channel;
}

proc subprocess.stdin throws do return piped(_input, "stdin");
proc subprocess.stdout throws do return piped(_output, "stdout");
proc subprocess.stderr throws do return piped(_errors, "stderr");

proc ref subprocess._reap(blocking: bool): void throws {
  if running then _checkStatus(steeple_process_wait(pid, blocking, running, exitCode));
}

proc ref subprocess.poll(): void throws do this._reap(blocking=false);

// Closes the process's input, keeps all of its output for later reads, and waits for it.
proc ref subprocess.communicate(): void throws {
  _checkStatus(steeple_process_communicate(_input._channel.handle, _output._channel.handle, _errors._channel.handle));
  this._reap(blocking=true);
}

proc ref subprocess.wait(buffer = true): void throws {
  if buffer then this.communicate();
  _input.close();
  this._reap(blocking=true);
}

proc subprocess.close(): void throws {
  _input.close();
  _output.close();
  _errors.close();
}

// The number of a process that has been waited for may belong to another by now.
proc subprocess.sendPosixSignal(signal: int): void throws {
  if !running then throw new ProcessLookupError("the subprocess has ended");
  _checkStatus(steeple_process_signal(pid, signal));
}

proc subprocess.abort(): void throws do this.sendPosixSignal(6);
proc subprocess.kill(): void throws do this.sendPosixSignal(9);
proc subprocess.alarm(): void throws do this.sendPosixSignal(14);
proc subprocess.terminate(): void throws do this.sendPosixSignal(15);

// Each string, followed by a NUL.
private proc packed(const ref strings): string throws {
  var all: string;
  for item in strings {
    if item.contains("\x00") then throw new IllegalArgumentError("an argument or a setting cannot contain a NUL");
    all += item + "\x00";
  }
  return all;
}

private proc inherited() {
  var settings: [0..<0] string;
  return settings;
}

// An empty `env` passes this program's on. The executable, `args[0]` by default, is looked for along `PATH`.
proc spawn(args: [] string, env: [] string = inherited(), executable = "", stdin = pipeStyle.forward,
           stdout = pipeStyle.forward, stderr = pipeStyle.forward, param locking = true): subprocess(locking) throws {
  if args.size == 0 then throw new IllegalArgumentError("args", "it must name a program");
  if stdin == pipeStyle.stdout || stdout == pipeStyle.stdout then
    throw new IllegalArgumentError("only stderr can have pipeStyle.stdout");
  const program = if executable.isEmpty() then args.first else executable;
  const styles = (__primitive("ordinal", stdin), __primitive("ordinal", stdout), __primitive("ordinal", stderr));
  var child: subprocess(locking), pipes: 3*int;
  _checkStatus(steeple_process_spawn(program, packed(args), packed(env), styles, child.pid, pipes));
  child.running = true;
  if pipes(0) >= 0 then child._input = (new file(pipes(0), own=true)).writer(locking);
  if pipes(1) >= 0 then child._output = (new file(pipes(1), own=true)).reader(locking);
  if pipes(2) >= 0 then child._errors = (new file(pipes(2), own=true)).reader(locking);
  if stdin == pipeStyle.bufferAll then child._input.mark();
  return child;
}

proc spawnshell(command: string, env: [] string = inherited(), stdin = pipeStyle.forward, stdout = pipeStyle.forward,
                stderr = pipeStyle.forward, executable = "/bin/sh", shellarg = "-c",
                param locking = true): subprocess(locking) throws {
  if command.isEmpty() then throw new IllegalArgumentError("command", "it cannot be empty");
  return spawn([executable, shellarg, command], env, executable, stdin, stdout, stderr, locking);
}
