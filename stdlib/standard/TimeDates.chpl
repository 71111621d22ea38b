// Dates and times of day, without zones; part of Time.

use Time;

private extern proc steeple_clock_zone_offset(seconds: int): int;
private extern proc steeple_clock_format(seconds: int, const ref format: string, ref into: string);
private extern proc steeple_clock_parse(const ref text: string, const ref format: string, ref fields: 6*int): int;

param MINYEAR = 1, MAXYEAR = 9999;

const unixEpoch = new dateTime(1970, 1, 1);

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
    this.year = checked(year, MINYEAR, MAXYEAR, "year");
    this.month = checked(month, 1, 12, "month");
    this.day = checked(day, 1, monthLength(year, month), "day");
  }

  proc type min: date do return new date(MINYEAR, 1, 1);
  proc type max: date do return new date(MAXYEAR, 12, 31);
  proc type resolution: timeDelta do return new timeDelta(days=1);
  proc type today(): date do return dateTime.now().getDate();
  proc type utcToday(): date do return dateTime.utcNow().getDate();

  // A part that is zero stays as it is.
  proc replace(year = 0, month = 0, day = 0): date {
    return new date(if year > 0 then year else this.year, if month > 0 then month else this.month,
                    if day > 0 then day else this.day);
  }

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

  // The year, week and weekday of ISO 8601, where a week belongs to the year of its Thursday.
  proc isoWeekDate(): (int, int, int) {
    const number = weekday(): int, thursday = date.createFromOrdinal(toOrdinal() + 4 - number);
    return (thursday.year, (thursday.toOrdinal() - daysBeforeYear(thursday.year) + 6) / 7, number);
  }

  proc _text(): string do return try! "%04i-%02i-%02i".format(year, month, day);
  proc serialize(writer, ref serializer) throws do writer.write(_text());
  proc ref deserialize(reader, ref deserializer) throws { this = readMoment(reader, "%Y-%m-%d").getDate(); }

  operator +(a: date, b: timeDelta) do return date.createFromOrdinal(a.toOrdinal() + b.days);
  operator +(a: timeDelta, b: date) do return b + a;
  operator -(a: date, b: timeDelta) do return date.createFromOrdinal(a.toOrdinal() - b.days);
  operator -(a: date, b: date) do return new timeDelta(days=a.toOrdinal() - b.toOrdinal());
}

// A time of day.
record time {
  var _microseconds: int;

  proc init(hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) {
    _microseconds = checked(hour, 0, 23, "hour") * _perHour + checked(minute, 0, 59, "minute") * _perMinute +
                    checked(second, 0, 59, "second") * _perSecond +
                    checked(microsecond, 0, _perSecond - 1, "microsecond");
  }

  proc hour: int do return _microseconds / _perHour;
  proc minute: int do return _microseconds / _perMinute % 60;
  proc second: int do return _microseconds / _perSecond % 60;
  proc microsecond: int do return _microseconds % _perSecond;

  proc type min: time do return new time();
  proc type max: time do return new time(23, 59, 59, _perSecond - 1);
  proc type resolution: timeDelta do return timeDelta.resolution;

  // A part that is negative stays as it is.
  proc replace(hour = -1, minute = -1, second = -1, microsecond = -1): time {
    return new time(if hour < 0 then this.hour else hour, if minute < 0 then this.minute else minute,
                    if second < 0 then this.second else second,
                    if microsecond < 0 then this.microsecond else microsecond);
  }

  proc _text(): string do return this.strftime(if microsecond == 0 then "%T" else "%T.%f");
  proc serialize(writer, ref serializer) throws do writer.write(_text());
  proc ref deserialize(reader, ref deserializer) throws { this = readMoment(reader, "%T").getTime(); }
}

private proc readMoment(reader, format: string): dateTime throws {
  const text = reader.read(string);
  return dateTime.strptime(text, if text.contains(".") then format + ".%f" else format);
}

private proc afterEpoch(microseconds: int, isLocal: bool): dateTime {
  const ahead = if isLocal then steeple_clock_zone_offset(microseconds / _perSecond) else 0;
  return unixEpoch + new timeDelta(seconds=ahead, microseconds=microseconds);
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

  proc type min: dateTime do return new dateTime(date.min, time.min);
  proc type max: dateTime do return new dateTime(date.max, time.max);
  proc type resolution: timeDelta do return timeDelta.resolution;
  proc type createFromOrdinal(ordinal: int): dateTime do return new dateTime(date.createFromOrdinal(ordinal));
  proc type now(): dateTime do return afterEpoch(timeSinceEpoch()._microseconds, isLocal=true);
  proc type utcNow(): dateTime do return afterEpoch(timeSinceEpoch()._microseconds, isLocal=false);

  proc type createFromTimestamp(timestamp: real): dateTime do
    return afterEpoch(round(timestamp * _perSecond): int, isLocal=true);

  proc type createUtcFromTimestamp(timestamp: real): dateTime do
    return afterEpoch(round(timestamp * _perSecond): int, isLocal=false);

  proc year: int do return _date.year;
  proc month: int do return _date.month;
  proc day: int do return _date.day;
  proc hour: int do return _time.hour;
  proc minute: int do return _time.minute;
  proc second: int do return _time.second;
  proc microsecond: int do return _time.microsecond;
  proc getDate(): date do return _date;
  proc getTime(): time do return _time;
  proc serialize(writer, ref serializer) throws do writer.write(_date._text() + "T" + _time._text());
  proc ref deserialize(reader, ref deserializer) throws { this = readMoment(reader, "%Y-%m-%dT%T"); }

  proc replace(year = 0, month = 0, day = 0, hour = -1, minute = -1, second = -1, microsecond = -1): dateTime do
    return new dateTime(_date.replace(year, month, day), _time.replace(hour, minute, second, microsecond));

  // Seconds since the epoch, if this is local time. The second lookup allows for a change of the clocks.
  proc timestamp(): real {
    const asUtc = (this - unixEpoch).totalSeconds();
    return asUtc - steeple_clock_zone_offset(asUtc: int - steeple_clock_zone_offset(asUtc: int));
  }

  operator +(a: dateTime, b: timeDelta): dateTime {
    const sinceMidnight = b + new timeDelta(microseconds=a._time._microseconds);
    var timeOfDay: time;
    timeOfDay._microseconds = mod(sinceMidnight._microseconds, _perDay);
    return new dateTime(a._date + sinceMidnight, timeOfDay);
  }

  operator +(a: timeDelta, b: dateTime): dateTime do return b + a;
  operator -(a: dateTime, b: timeDelta): dateTime do return a + (-b);

  operator -(a: dateTime, b: dateTime): timeDelta do
    return (a._date - b._date) + new timeDelta(microseconds=a._time._microseconds - b._time._microseconds);
}

proc getCurrentDate(): (int, int, int) {
  const today = date.today();
  return (today.year, today.month, today.day);
}

proc getCurrentDayOfWeek(): dayOfWeek do return date.today().weekday();

// Text, in the formats of C's `strftime`, with `%f` for microseconds.

proc dateTime.strftime(fmt: string): string {
  const digits = (_perSecond + microsecond): string;
  const format = "%%".join(for part in fmt.split("%%") do part.replace("%f", digits[1..]));
  const elapsed = this - unixEpoch;
  var text: string;
  steeple_clock_format(elapsed.days * 86400 + elapsed.seconds, format, text);
  return text;
}

// `%f` may only come last.
proc type dateTime.strptime(date_string: string, format = "%a %b %d %H:%M:%S %Y"): dateTime {
  const hasFraction = format.endsWith("%f");
  var fields: 6*int;
  const used = steeple_clock_parse(date_string, format[..<format.size - 2 * hasFraction], fields);
  const rest = if used < 0 then "" else _textPart(date_string, used, date_string.numBytes);
  if used < 0 || (if hasFraction then !rest.isDigit() || rest.size > 6 else !rest.isEmpty()) then
    halt("'", date_string, "' does not match the format '", format, "'");
  return new dateTime((...fields), try! (rest + "0" * (6 - rest.size)): int);
}

proc date.strftime(fmt: string): string do return (new dateTime(this)).strftime(fmt);
proc time.strftime(fmt: string): string do return (new dateTime(new date(1900), this)).strftime(fmt);
proc date.ctime(): string do return (new dateTime(this)).ctime();
proc dateTime.ctime(): string do return this.strftime("%a %b %e %H:%M:%S %Y");
