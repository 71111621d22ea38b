// What a task wrote before an atomic update is seen by the task whose own update returns after it.
class Mailbox { var Letter, Draft: [1..1] int; var posted: atomic int; }
const box = new Mailbox();
var Seen: [1..1] int;

cobegin with (ref Seen) {
  {
    while box.posted.read() < 100 do currentTask.yieldExecution();
    box.Draft[1] = 42;
    box.Letter <=> box.Draft;
    box.posted.add(1 << 40);
  }
  for i in 1..max(int) {
    const before = box.posted.fetchAdd(1);
    Seen[1] = box.Letter[1];
    if before >= 1 << 40 then break;
  }
}
writeln(Seen);
