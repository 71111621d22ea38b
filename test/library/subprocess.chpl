// Child processes, their pipes and how they end.

use Subprocess, OS.POSIX;

writeln("before");
var echo = spawn(["echo", "a  b", "$HOME"]);
echo.wait();
writeln((echo.running, echo.exitCode, echo.pid > 0));

var shell = spawnshell("echo $GREETING; echo oops >&2; exit 3", ["GREETING=a=b"], stdout=pipeStyle.pipe,
                       stderr=pipeStyle.stdout);
for line in shell.stdout.lines() do write("> ", line);
shell.wait();
writeln(shell.exitCode);
try { shell.stdin.writeln(); } catch e { writeln(e.message()); }

// More than a pipe holds, in both directions.
var cat = spawn(["cat"], stdin=pipeStyle.bufferAll, stdout=pipeStyle.pipe, stderr=pipeStyle.pipe);
for i in 1..100_000 do cat.stdin.writeln(i);
cat.communicate();
var (number, total) = (0, 0);
while cat.stdout.read(number) do total += number;
writeln(total, " ", cat.stderr.read(number));
cat.close();

var waiting = spawn(["cat"], stdin=pipeStyle.pipe);
waiting.poll();
write(waiting.running, " ");
waiting.kill();
waiting.wait(buffer=false);
writeln(waiting.exitCode == -SIGKILL);

var mute = spawnshell("echo lost", stdout=pipeStyle.close, stderr=pipeStyle.close);
mute.wait();
writeln(mute.exitCode != 0);

try { spawn(["no-such-program"]); } catch e { writeln(e); }
