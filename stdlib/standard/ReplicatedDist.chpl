// Gives each locale a copy of every index and element. There is one locale, so an array is its only copy.

record replicatedDist {
  proc init(targetLocales: [] locale = Locales, purposeMessage = "") {
    _checkPlacement(targetLocales);
  }

  proc type _distributes() {}
  proc rank param do return 0;
}

pragma "fn returns aliasing array"
inline proc _anyArray.replicand(loc: locale) do return this[this._dom];
