// Stopwatches, sleeping, and dates and times without zones. Reading a clock waits for the task's GPU work.

private extern proc steeple_clock_seconds(): real;
private extern proc steeple_clock_epoch_microseconds(): int;
private extern proc steeple_clock_zone_offset(seconds: int): int;
private extern proc steeple_clock_sleep(seconds: real);

private param perSecond = 1_000_000, perMinute = 60 * perSecond, perHour = 60 * perMinute, perDay = 24 * perHour;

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
    _microseconds = (7 * weeks + days) * perDay + hours * perHour + minutes * perMinute + seconds * perSecond +
                    1000 * milliseconds + microseconds;
  }

  proc days: int do return (_microseconds - mod(_microseconds, perDay)) / perDay;
  proc seconds: int do return mod(_microseconds, perDay) / perSecond;
  proc microseconds: int do return mod(_microseconds, perSecond);
  proc totalSeconds(): real do return _microseconds: real / perSecond;
  proc abs(): timeDelta do return if _microseconds < 0 then -this else this;
  proc type resolution: timeDelta do return new timeDelta(microseconds=1);

  proc serialize(writer, ref serializer) throws {
    if days != 0 then writer.write(days, if days == 1 || days == -1 then " day, " else " days, ");
    writer.writef("%i:%02i:%02i", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if microseconds != 0 then writer.writef(".%06i", microseconds);
  }

  operator +(a: timeDelta, b: timeDelta) do return new timeDelta(microseconds=a._microseconds + b._microseconds);
  operator -(a: timeDelta, b: timeDelta) do return new timeDelta(microseconds=a._microseconds - b._microseconds);
  operator -(a: timeDelta) do return new timeDelta(microseconds=-a._microseconds);
  operator *(a: timeDelta, factor: int) do return new timeDelta(microseconds=a._microseconds * factor);
  operator *(factor: int, a: timeDelta) do return a * factor;
  operator /(a: timeDelta, divisor: int) do return new timeDelta(microseconds=a._microseconds / divisor);
}

enum dayOfWeek { Monday = 1, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday }

proc isLeapYear(year: int): bool do return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

private proc monthLength(year: int, month: int): int {
  if month == 2 then return if isLeapYear(year) then 29 else 28;
  return if month == 4 || month == 6 || month == 9 || month == 11 then 30 else 31;
}

proc daysInMonth(year: int, month: int): int throws {
  if month < 1 || month > 12 then throw new IllegalArgumentError("month must be between 1 and 12");
  return monthLength(year, month);
}

private proc daysBeforeYear(year: int): int {
  const past = year - 1;
  return 365 * past + past / 4 - past / 100 + past / 400;
}

private proc checked(value: int, low: int, high: int, name: string): int {
  if value < low || value > high then halt(name, " must be between ", low, " and ", high, ", not ", value);
  return value;
}

// A day of the proleptic Gregorian calendar.
record date {
  var year, month, day: int;

  proc init(year: int = 1, month: int = 1, day: int = 1) {
    this.year = checked(year, 1, 9999, "year");
    this.month = checked(month, 1, 12, "month");
    this.day = checked(day, 1, monthLength(year, month), "day");
  }

  proc type today(): date do return dateTime.now().getDate();

  proc type createFromOrdinal(ordinal: int): date {
    var y = ordinal / 366 + 1;
    while daysBeforeYear(y + 1) < ordinal do y += 1;
    var m = 1, d = ordinal - daysBeforeYear(y);
    while d > monthLength(y, m) {
      d -= monthLength(y, m);
      m += 1;
    }
    return new date(y, m, d);
  }

  proc toOrdinal(): int {
    var ordinal = daysBeforeYear(year) + day;
    for past in 1..<month do ordinal += monthLength(year, past);
    return ordinal;
  }

  proc weekday(): dayOfWeek do return __primitive("from ordinal", dayOfWeek, (toOrdinal() - 1) % 7);
  proc serialize(writer, ref serializer) throws do writer.writef("%04i-%02i-%02i", year, month, day);

  operator +(a: date, b: timeDelta) do return date.createFromOrdinal(a.toOrdinal() + b.days);
  operator -(a: date, b: timeDelta) do return date.createFromOrdinal(a.toOrdinal() - b.days);
  operator -(a: date, b: date) do return new timeDelta(days=a.toOrdinal() - b.toOrdinal());
}

// A time of day.
record time {
  var _microseconds: int;

  proc init(hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) {
    _microseconds = checked(hour, 0, 23, "hour") * perHour + checked(minute, 0, 59, "minute") * perMinute +
                    checked(second, 0, 59, "second") * perSecond +
                    checked(microsecond, 0, perSecond - 1, "microsecond");
  }

  proc hour: int do return _microseconds / perHour;
  proc minute: int do return _microseconds / perMinute % 60;
  proc second: int do return _microseconds / perSecond % 60;
  proc microsecond: int do return _microseconds % perSecond;

  proc serialize(writer, ref serializer) throws {
    writer.writef("%02i:%02i:%02i", hour, minute, second);
    if microsecond != 0 then writer.writef(".%06i", microsecond);
  }
}

private proc afterEpoch(microseconds: int, isLocal: bool): dateTime {
  const ahead = if isLocal then steeple_clock_zone_offset(microseconds / perSecond) else 0;
  return new dateTime(1970, 1, 1) + new timeDelta(seconds=ahead, microseconds=microseconds);
}

record dateTime {
  var _date: date;
  var _time: time;

  proc init(year: int = 1, month: int = 1, day: int = 1,
            hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) {
    _date = new date(year, month, day);
    _time = new time(hour, minute, second, microsecond);
  }

  proc init(d: date, t: time = new time()) {
    _date = d;
    _time = t;
  }

  proc type now(): dateTime do return afterEpoch(steeple_clock_epoch_microseconds(), isLocal=true);
  proc type utcNow(): dateTime do return afterEpoch(steeple_clock_epoch_microseconds(), isLocal=false);

  proc type createFromTimestamp(timestamp: real): dateTime do
    return afterEpoch(round(timestamp * perSecond): int, isLocal=true);

  proc type createUtcFromTimestamp(timestamp: real): dateTime do
    return afterEpoch(round(timestamp * perSecond): int, isLocal=false);

  proc year: int do return _date.year;
  proc month: int do return _date.month;
  proc day: int do return _date.day;
  proc hour: int do return _time.hour;
  proc minute: int do return _time.minute;
  proc second: int do return _time.second;
  proc microsecond: int do return _time.microsecond;
  proc getDate(): date do return _date;
  proc getTime(): time do return _time;
  proc serialize(writer, ref serializer) throws do writer.write(_date, "T", _time);

  operator +(a: dateTime, b: timeDelta): dateTime {
    const sinceMidnight = b + new timeDelta(microseconds=a._time._microseconds);
    var timeOfDay: time;
    timeOfDay._microseconds = mod(sinceMidnight._microseconds, perDay);
    return new dateTime(a._date + sinceMidnight, timeOfDay);
  }

  operator -(a: dateTime, b: timeDelta): dateTime do return a + (-b);

  operator -(a: dateTime, b: dateTime): timeDelta do
    return (a._date - b._date) + new timeDelta(microseconds=a._time._microseconds - b._time._microseconds);
}
