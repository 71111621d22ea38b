record Counter {
  var count: int;
  proc ref increment() { count += 1; }
}
const counter: Counter;
counter.increment(); // error
