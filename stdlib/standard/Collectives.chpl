// A reusable barrier for a fixed number of tasks.

class _BarrierState {
  var tasks: int;
  // Both only grow. The arrivals of phase `p` are numbered from `p * tasks`.
  var arrivals, departures: atomic int;
  // Arrivals, and the tasks that are waiting to make theirs.
  var tickets: atomic int;

  proc await(const ref count: atomic int, target: int) {
    while count.read() < target do currentTask.yieldExecution();
  }

  // No task enters a phase until all have left the one before, so `wait` can tell its phase without a ticket.
  proc arrive() {
    if tasks < 1 then halt("a barrier needs at least one task");
    const ticket = tickets.fetchAdd(1);
    await(departures, ticket - ticket % tasks);
    arrivals.add(1);
  }

  proc phaseEnd(): int do return (departures.read() / tasks + 1) * tasks;

  proc depart() {
    await(arrivals, phaseEnd());
    departures.add(1);
  }
}

// Copies refer to one barrier.
record barrier {
  var _state: shared _BarrierState;

  proc init(numTasks: int = 0) {
    this._state = new shared _BarrierState(numTasks);
  }

  // Blocks until every task has come.
  proc barrier() {
    _state.arrive();
    _state.depart();
  }

  // The two halves of `barrier`, between which a task may do other work.
  proc notify() do _state.arrive();
  proc wait() do _state.depart();

  // Whether some task has yet to notify.
  proc pending(): bool do return _state.arrivals.read() < _state.phaseEnd();

  // No task may be using the barrier.
  proc reset(nTasks: int) {
    _state.tasks = nTasks;
    _state.arrivals.write(0);
    _state.departures.write(0);
    _state.tickets.write(0);
  }
}
