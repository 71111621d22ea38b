// Stopwatches, sleeping and durations. Reading a clock waits for the task's GPU work.

public use TimeDates;

private extern proc steeple_clock_seconds(): real;
private extern proc steeple_clock_epoch_microseconds(): int;
private extern proc steeple_clock_sleep(seconds: real);

// In microseconds.
param _perSecond = 1_000_000, _perMinute = 60 * _perSecond, _perHour = 60 * _perMinute, _perDay = 24 * _perHour;

proc sleep(t: real): void {
  if t < 0 then warning("sleep() called with negative time parameter: '", t, "'");
  else steeple_clock_sleep(t);
}

proc timeSinceEpoch(): timeDelta do return new timeDelta(microseconds=steeple_clock_epoch_microseconds());

record stopwatch {
  var _started, _accumulated: real;
  var running: bool;

  proc ref start(): void {
    if running {
      warning("start called on a stopwatch that has not been stopped");
    } else {
      _started = steeple_clock_seconds();
      running = true;
    }
  }

  proc ref stop(): void {
    if !running then warning("stop called on a stopwatch that has not been started");
    _accumulated = elapsed();
    running = false;
  }

  proc ref clear(): void {
    _accumulated = 0.0;
    if running then _started = steeple_clock_seconds();
  }

  proc ref reset(): void {
    running = false;
    clear();
  }

  proc ref restart(): void {
    running = true;
    clear();
  }

  proc elapsed(): real do return if running then _accumulated + (steeple_clock_seconds() - _started) else _accumulated;
}

// A duration. Only `days` is ever negative.
record timeDelta {
  var _microseconds: int;

  proc init(days: int = 0, seconds: int = 0, microseconds: int = 0, milliseconds: int = 0,
            minutes: int = 0, hours: int = 0, weeks: int = 0) {
    _microseconds = (7 * weeks + days) * _perDay + hours * _perHour + minutes * _perMinute + seconds * _perSecond +
                    1000 * milliseconds + microseconds;
  }

  proc init(timestamp: real) {
    _microseconds = round(timestamp * _perSecond): int;
  }

  proc days: int do return (_microseconds - mod(_microseconds, _perDay)) / _perDay;
  proc seconds: int do return mod(_microseconds, _perDay) / _perSecond;
  proc microseconds: int do return mod(_microseconds, _perSecond);
  proc totalSeconds(): real do return _microseconds: real / _perSecond;
  proc totalMilliseconds(): real do return _microseconds / 1000.0;
  proc totalMicroseconds(): int do return _microseconds;
  proc abs(): timeDelta do return if _microseconds < 0 then -this else this;
  proc type resolution: timeDelta do return new timeDelta(microseconds=1);

  proc serialize(writer, ref serializer) throws {
    var text = if days == 0 then "" else days: string + if days == 1 || days == -1 then " day, " else " days, ";
    text += "%i:%02i:%02i".format(seconds / 3600, seconds / 60 % 60, seconds % 60);
    if microseconds != 0 then text += ".%06i".format(microseconds);
    writer.write(text);
  }

  operator +(a: timeDelta, b: timeDelta) do return new timeDelta(microseconds=a._microseconds + b._microseconds);
  operator -(a: timeDelta, b: timeDelta) do return new timeDelta(microseconds=a._microseconds - b._microseconds);
  operator -(a: timeDelta) do return new timeDelta(microseconds=-a._microseconds);
  operator *(a: timeDelta, factor: int) do return new timeDelta(microseconds=a._microseconds * factor);
  operator *(factor: int, a: timeDelta) do return a * factor;
  operator /(a: timeDelta, divisor: int) do return new timeDelta(microseconds=a._microseconds / divisor);
}

proc abs(t: timeDelta): timeDelta do return t.abs();
