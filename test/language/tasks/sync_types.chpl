// Sync variables of every kind of type, as formals and fields, and tasks inside methods.

enum mood { calm, cross }
record pair { var a: int, b: string; }
class Leaf { var id: int; }

proc relay(channel: sync, in value) {
  begin with (in value) channel.writeEF(value);
  write(channel.readFE(), ";");
}
var z: sync complex, r: sync range, m: sync mood, p: sync pair, b: sync bytes, s: sync shared Leaf?;
relay(z, 1.0 + 2.0i);
relay(r, 1..3);
relay(m, mood.cross);
relay(p, new pair(1, "x"));
relay(b, b"raw");
relay(s, new shared Leaf(2));
writeln();
var signal: sync nothing;
begin signal.writeEF(none);
signal.readFE();

class Account {
  var balance: sync int = 0;
  proc deposit(amount: int) do balance.writeEF(balance.readFE() + amount);
}
const account = new Account();
sync forall i in 1..20 do begin account.deposit(i);
writeln(account.balance.readFF());

record grid {
  var Cells: [1..3] int, total: int;
  proc ref fill() {
    coforall i in 1..3 with (ref this) do Cells[i] = i;
    cobegin with (ref this) {
      total = 6;
      Cells[1] = 9;
    }
  }
}
var g: grid, Shared: [1..2] int;
g.fill();
coforall i in 1..2 do Shared[i] = i;
writeln(g, " ", Shared);

// An empty variable needs no value, so the type needs no default.
class Parcel { const id: int; proc deinit() { write("opened ", id, ";"); } }
{
  var box: sync owned Parcel, shelf: sync shared Parcel = new shared Parcel(2);
  begin box.writeEF(new Parcel(1));
  box.readFE();
  write("holds ", shelf.readFF().id, ";");
  shelf.writeXF(new shared Parcel(3));
  shelf.reset();
  box.writeEF(new Parcel(4));
  write(shelf.isFull, ";");
}
writeln();
var full = 5: sync int, counter = 6: atomic int;
writeln(full.readFE(), " ", counter.read());

// A task has its own copy of each scalar field that it names.
proc ref grid.snapshot() {
  var go: sync bool;
  sync {
    begin { go.readFE(); writeln(total); }
    total = 0;
    go.writeEF(true);
  }
}
g.snapshot();

// And of each string, which may end before the task does.
var released: sync bool;
proc announce(i: int) {
  const name = "task " + i: string;
  begin { released.readFF(); writeln(name); }
}
sync { announce(7); released.writeEF(true); }
