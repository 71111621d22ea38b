// Stopwatches, durations, dates and times. The expected values are those of Python's datetime.

use Time, IO;

var watch: stopwatch;
writeln((watch.running, watch.elapsed()));
watch.start();
sleep(0.001);
watch.stop();
const stopped = watch.elapsed();
writeln((watch.running, stopped == watch.elapsed()));
watch.restart();
watch.clear();
write(watch.running, " ");
watch.reset();
writeln((watch.running, watch.elapsed()));

const span = new timeDelta(days=1, hours=2, minutes=3, seconds=4, milliseconds=5);
writeln(span, "|", -span, "|", span * 2, "|", span / 4, "|", abs(-span) == span);
writeln((span.days, span.seconds, span.microseconds, span.totalSeconds(), span > timeDelta.resolution));
writeln(span + span - new timeDelta(weeks=1), "|", 3 * timeDelta.resolution);

const leap = new date(2024, 2, 29);
writeln((leap, leap.toOrdinal(), leap.weekday(), leap.isoWeekDate(), (new date(2021, 1, 3)).isoWeekDate()));
writeln((leap + span, leap - span, leap - new date(2023, 2, 28), date.createFromOrdinal(1), leap.replace(day=1)));
writeln((isLeapYear(1900), isLeapYear(2000), daysInMonth(2023, 2), date.min, date.max, leap < date.max));
writeln(leap.ctime(), "|", leap.strftime("%A %d %B %Y, day %j"), "|", leap: string);

const tea = new time(16, 5, 9, 120);
writeln((tea, tea.hour, tea.minute, tea.second, tea.microsecond, tea.replace(microsecond=0), time.max));
writeln(tea.strftime("%I:%M %p %f %%f"), " ", tea > time.min);

const moment = new dateTime(leap, tea);
writeln((moment, moment + span, moment - span, moment - unixEpoch));
writeln((moment.year, moment.month, moment.day, moment.hour, moment.getDate(), moment.replace(year=2028, hour=0)));
writeln(dateTime.createUtcFromTimestamp(1e9 + 0.5), " ", dateTime.createFromTimestamp(1e9).timestamp());
writeln(dateTime.strptime("3/7/1999 08:15:00.25", "%d/%m/%Y %T.%f"), " ", dateTime.createFromOrdinal(730120).ctime());
writeln(openStringReader("1999-12-31 10:00:01 2000-01-02T03:04:05.5").read(date, time, dateTime));

const present = (dateTime.now(), dateTime.utcNow(), date.today(), date.utcToday(), getCurrentDate(), timeSinceEpoch());
writeln(present(0) > unixEpoch, " ", getCurrentDayOfWeek().type: string);
