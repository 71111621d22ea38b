// Version numbers, and the version of the Chapel language that Steeple implements.

const chplVersion = new versionValue(2, 9, 0);

// A version that is known at compile time, so that comparisons are params.
record versionValue {
  param major: int;
  param minor: int;
  param update: int = 0;
  param commit: string = "";

  proc serialize(writer, ref serializer) throws do writer.write(this: string);
}

record version {
  var major, minor, update: int;
  var commit: string;

  proc init() {}

  proc init(major: int, minor: int, update: int = 0, commit: string = "") {
    this.major = major;
    this.minor = minor;
    this.update = update;
    this.commit = commit;
  }

  proc init=(other) where isVersion(other) {
    major = other.major;
    minor = other.minor;
    update = other.update;
    commit = other.commit;
  }

  proc serialize(writer, ref serializer) throws do writer.write(this: string);
}

private proc isVersion(const ref x) param do return x.type == version || isSubtype(x.type, versionValue(?));

operator =(ref lhs: version, rhs: versionValue(?)) { lhs = rhs: version; }

operator :(x: versionValue(?), type t: version): version do return new version(x.major, x.minor, x.update, x.commit);

operator :(x: versionValue(?), type t: string) param {
  return "version " + x.major: string + "." + x.minor: string + "." + x.update: string +
         (if x.commit == "" then "" else " (" + x.commit + ")");
}

operator :(x: version, type t: string): string {
  return _concatenate("version ", x.major, ".", x.minor, ".", x.update,
                      if x.commit == "" then "" else " (" + x.commit + ")");
}

// A commit comes before the release that has its numbers. Two commits of one release have no order.

private proc order(a: versionValue(?), b: versionValue(?)) param: int {
  if a.major != b.major then return a.major - b.major;
  else if a.minor != b.minor then return a.minor - b.minor;
  else if a.update != b.update then return a.update - b.update;
  else if a.commit == b.commit then return 0;
  else if a.commit == "" then return 1;
  else if b.commit == "" then return -1;
  else compilerError("can't compare versions that only differ by commit IDs");
}

private proc order(const ref a, const ref b): int where a.type == version || b.type == version {
  const (left, right) = ((a.major, a.minor, a.update), (b.major, b.minor, b.update));
  if left != right then return if left < right then -1 else 1;
  if a.commit == b.commit then return 0;
  if a.commit != "" && b.commit != "" then halt("can't compare versions that only differ by commit IDs");
  return if a.commit == "" then 1 else -1;
}

operator ==(a: versionValue(?), b: versionValue(?)) param do return a: string == b: string;
operator !=(a: versionValue(?), b: versionValue(?)) param do return a: string != b: string;
operator <(a: versionValue(?), b: versionValue(?)) param do return order(a, b) < 0;
operator <=(a: versionValue(?), b: versionValue(?)) param do return order(a, b) <= 0;
operator >(a: versionValue(?), b: versionValue(?)) param do return order(a, b) > 0;
operator >=(a: versionValue(?), b: versionValue(?)) param do return order(a, b) >= 0;

private proc compareLate(const ref a, const ref b) param do
  return isVersion(a) && isVersion(b) && (a.type == version || b.type == version);

operator ==(a: record, b: record): bool where compareLate(a, b) do return a: string == b: string;
operator !=(a: record, b: record): bool where compareLate(a, b) do return a: string != b: string;
operator <(a: record, b: record): bool where compareLate(a, b) do return order(a, b) < 0;
operator <=(a: record, b: record): bool where compareLate(a, b) do return order(a, b) <= 0;
operator >(a: record, b: record): bool where compareLate(a, b) do return order(a, b) > 0;
operator >=(a: record, b: record): bool where compareLate(a, b) do return order(a, b) >= 0;
