// Parses the arguments of `main`: positional ones, options, flags, subcommands and a pass-through.

use IO, List, Path;

private extern proc steeple_config_delimiter(): int;

class ArgumentError: Error {
  proc init(msg: string) { super.init(msg); }
}

// Where a parser leaves what it finds.
class Argument {
  var _present: bool;
  var _values: list(string);

  proc hasValue(): bool do return _present && !_values.isEmpty();

  proc value(): string {
    if !hasValue() then halt("No value in this argument to return");
    return _values[0];
  }

  proc valueAsBool(): bool {
    var truth: bool;
    if !parseBool(value(), truth) then halt("Boolean requested but could not convert ", value(), " to bool");
    return truth;
  }

  iter values(): string {
    for each in _values do yield each;
  }
}

// A subclass may print help in its own way.
class HelpHandler {
  var _helpMessage: string;

  proc printHelp() do writeln(_helpMessage);
}

private proc parseBool(text: string, ref truth: bool): bool {
  const word = text.strip().toLower();
  truth = word == "true" || word == "yes" || word == "1";
  return truth || word == "false" || word == "no" || word == "0";
}

// In the order of a usage line.
enum _argumentKind { positional, flag, option, subcommand, passThrough }

class _definition {
  var kind: _argumentKind;
  var name, help, valueName: string;
  var visible, required: bool;
  var least, most: int;
  // What introduces it on the command line; a negation makes a flag false.
  var spellings, negations: list(string);
  var defaults: list(string);
  var result = new shared Argument();

  proc counts: string do return least: string + ".." + if most == max(int) then "" else most: string;

  proc synopsis: string {
    if kind == _argumentKind.positional then return "<" + valueName + ">" + if most > 1 then "..." else "";
    var text = ", ".join(spellings);
    for negation in negations do text += ", " + negation;
    return text + if most == 0 then "" else if least > 0 then " <" + valueName + ">" else " [" + valueName + "]";
  }

  proc check(): void throws {
    const count = result._values.size;
    if !result._present {
      if required then throw new ArgumentError(name + " Required value missing");
    } else if kind <= _argumentKind.option && count < least {
      throw new ArgumentError(name + " Not enough values: expected " + counts + " got " + count: string);
    } else if kind == _argumentKind.option && count > most {
      throw new ArgumentError(name + " Too many values: expected " + counts + " got " + count: string);
    }
  }
}

private proc spellingsOf(name: string) do return [if name.startsWith("-") then name else "--" + name];

private proc define(kind: _argumentKind, name: string, numArgs, required: bool, const defaultValue, help: string,
                    visible: bool, const valueName) throws {
  var made = new shared _definition(kind, name.strip("-", trailing=false), help, "", visible, required);
  if isNothingValue(valueName) then made.valueName = made.name.toUpper(); else made.valueName = valueName;
  if isRangeValue(numArgs) {
    if !numArgs.hasLowBound() then throw new ArgumentError("numArgs must have a low bound");
    else made.least = numArgs.lowBound;
    if numArgs.hasHighBound() then made.most = numArgs.highBound; else made.most = max(int);
  } else {
    (made.least, made.most) = (numArgs, numArgs);
  }
  if made.least < 0 then throw new ArgumentError("numArgs cannot be negative");
  if isStringValue(defaultValue) || (isBoolValue(defaultValue) && kind == _argumentKind.flag) then
    made.defaults.pushBack(defaultValue: string);
  else if isArrayValue(defaultValue) || defaultValue.type == list(string) then
    for each in defaultValue do made.defaults.pushBack(each);
  else if !isNothingValue(defaultValue) then
    throw new ArgumentError("Only string and list of strings are supported as default values at this time");
  return made;
}

record argumentParser {
  var _definitions: list(shared _definition);
  var _addHelp, _exitOnError, _exitAfterHelp: bool;
  var _help: shared HelpHandler = new shared HelpHandler();
  var _helpFlag: string;

  proc init(addHelp = true, exitOnError = true, exitAfterHelp = true, in helpHandler: ?h = none,
            helpMessage: ?t = none) {
    if !isNothingValue(helpHandler) && !isNothingValue(helpMessage) then
      compilerError("Cannot set help message and help handler, choose one.");
    _addHelp = addHelp;
    _exitOnError = exitOnError;
    _exitAfterHelp = exitAfterHelp;
    init this;
    if isOwnedClassValue(helpHandler) then _help = shared.adopt(helpHandler);
    else if !isNothingValue(helpHandler) then _help = helpHandler;
    if !isNothingValue(helpMessage) then _help._helpMessage = helpMessage;
    if addHelp then try! addFlag(helpName, ["-h", "--help"], defaultValue=false, help="Display this message and exit");
  }

  // Whether there was a help flag, and which.
  proc helpFlagPresent(): (bool, string) do return (!_helpFlag.isEmpty(), _helpFlag);
}

// Help lists the options by name, and this one sorts first.
private param helpName = "ArgumentParserAddedHelp";

// Definitions

proc argumentParser._find(spelling: string): borrowed _definition? {
  for known in _definitions do
    if known.spellings.contains(spelling) || known.negations.contains(spelling) then return known.borrow();
  return nil;
}

proc argumentParser._spell(made: borrowed _definition, const opts: [] string): void throws {
  for spelling in opts {
    if !spelling.startsWith("-") then
      throw new ArgumentError("'" + spelling + "' must start with '-' or '--', or be a positional argument");
    if _find(spelling) != nil then throw new ArgumentError("Option flag " + spelling + " is previously defined");
    made.spellings.pushBack(spelling);
  }
}

proc ref argumentParser._add(made: shared _definition): shared Argument throws {
  for known in _definitions do
    if known.name == made.name then throw new ArgumentError("Option name " + made.name + " is previously defined");
  _definitions.pushBack(made);
  return made.result;
}

proc ref argumentParser.addArgument(name: string, numArgs: ?n = 1, defaultValue: ?t = none, help = "", visible = true,
                                    valueName: ?v = none): shared Argument throws {
  for known in _definitions do
    if known.kind == _argumentKind.positional && known.least != known.most then
      throw new ArgumentError("A positional argument with a range of values must be the last one");
  const made = define(_argumentKind.positional, name, numArgs, false, defaultValue, help, visible, valueName);
  made.required = made.least > 0;
  return _add(made);
}

proc ref argumentParser.addOption(name: string, opts: [] string = spellingsOf(name), numArgs: ?n = 1, required = false,
                                  defaultValue: ?t = none, help = "", visible = true,
                                  valueName: ?v = none): shared Argument throws {
  const made = define(_argumentKind.option, name, numArgs, required, defaultValue, help, visible, valueName);
  if required && !made.defaults.isEmpty() then
    throw new ArgumentError("Required options do not support default values");
  _spell(made, opts);
  return _add(made);
}

proc ref argumentParser.addFlag(name: string, opts: [] string = spellingsOf(name), required = false,
                                defaultValue: ?t = none, flagInversion = false, numArgs: ?n = 0, help = "",
                                visible = true, valueName: ?v = none): shared Argument throws {
  const made = define(_argumentKind.flag, name, numArgs, required, defaultValue, help, visible, valueName);
  if made.most > 1 then throw new ArgumentError("Maximum number of values for a flag is 1");
  if flagInversion && made.most > 0 then throw new ArgumentError("A flag with a 'no' form cannot take a value");
  if required && !flagInversion && made.most == 0 && made.defaults.contains("true") then
    throw new ArgumentError("A required flag that is true by default could never be false");
  _spell(made, opts);
  if flagInversion {
    for spelling in opts {
      const bare = spelling.strip("-", trailing=false);
      made.negations.pushBack((if bare.size > 1 then "--no-" else "-no-") + bare);
    }
  }
  return _add(made);
}

proc ref argumentParser._addRest(kind: _argumentKind, word: string, help: string, visible: bool) throws {
  const made = new shared _definition(kind, word, help, "", visible);
  made.spellings.pushBack(word);
  return _add(made);
}

// Its values are the subcommand's name and all that follows, ready for another parser.
proc ref argumentParser.addSubCommand(cmd: string, help = "", visible = true): shared Argument throws do
  return _addRest(_argumentKind.subcommand, cmd, help, visible);

proc ref argumentParser.addPassThrough(delimiter = "--"): shared Argument throws do
  return _addRest(_argumentKind.passThrough, delimiter, "", false);

// Help

iter argumentParser._listed(): borrowed _definition {
  var previous = "";
  for _definitions {
    var next: borrowed _definition?;
    for known in _definitions do
      if known.visible && known.name > previous && (next == nil || known.name < next!.name) then next = known.borrow();
    if next == nil then break;
    yield next!;
    previous = next!.name;
  }
}

proc argumentParser._section(title: string, first: _argumentKind, last: _argumentKind): string {
  var rows: string;
  for known in _listed() do
    if first <= known.kind && known.kind <= last then
      rows += "\t" + known.synopsis + (if known.help.isEmpty() then "" else "\t" + known.help) + "\n";
  return if rows.isEmpty() then "" else title + ":\n" + rows + "\n";
}

proc argumentParser._helpText(program: string): string {
  use _argumentKind;
  var usage = "USAGE: " + basename(program);
  for kind in (positional, flag, option) do
    for known in _listed() do
      if known.kind == kind then usage += " " + if known.required then known.synopsis else "[" + known.synopsis + "]";
  const subcommands = _section("SUBCOMMANDS", subcommand, subcommand);
  if !subcommands.isEmpty() then usage += " [SUBCOMMAND]";
  return usage + "\n\n" + _section("ARGUMENTS", positional, positional) +
         _section("OPTIONS", flag, option) + subcommands;
}

// Parsing

// The program's `--` ends its configs and does not reach `main`, but a parser has a use for it.
private proc withDelimiter(const arguments: [] string): list(string) {
  var words = new list(arguments);
  const position = steeple_config_delimiter(), ofMain = _mainArguments();
  if position >= 0 && "\x00".join(arguments) == "\x00".join(ofMain) then words.insert(position, "--");
  return words;
}

proc ref argumentParser.parseArgs(arguments: [] string): void throws {
  if arguments.size > 0 && _help._helpMessage.isEmpty() then _help._helpMessage = _helpText(arguments.first);
  try {
    _parse(_separated(withDelimiter(arguments)));
  } catch e: ArgumentError {
    if !_exitOnError then throw e;
    stderr.writeln(e.message());
    if _addHelp then _help.printHelp();
    exit(1);
  }
}

// The words after the program's name, with each `--option=value` as two, up to a subcommand or a pass-through.
proc argumentParser._separated(const words: list(string)): list(string) {
  var separated: list(string);
  var isOurs = true;
  for i in 1..<words.size {
    const (spelling, equals, value) = words[i].partition("="), known = _find(spelling);
    if known != nil && known!.kind >= _argumentKind.subcommand && equals.isEmpty() then isOurs = false;
    if isOurs && known != nil && spelling.startsWith("-") && !equals.isEmpty() {
      separated.pushBack(spelling);
      separated.pushBack(value);
    } else if !isOurs || words[i] != "--" {
      separated.pushBack(words[i]);
    }
  }
  return separated;
}

proc ref argumentParser._parse(const words: list(string)): void throws {
  for word in words {
    const known = _find(word);
    if known != nil && known!.kind >= _argumentKind.subcommand then break;
    if known != nil && known!.name == helpName {
      _helpFlag = word;
      _help.printHelp();
      if _exitAfterHelp then exit(0);
      return;
    }
  }
  var at = 0;
  var extras: list(string);
  while at < words.size {
    const known = _find(words[at]);
    if known == nil && !_takePositional(words[at]) then extras.pushBack(words[at]);
    at = if known == nil then at + 1 else _take(known!, words, at);
  }
  if !extras.isEmpty() then throw new ArgumentError("Found some unrecognizable arguments: " + " ".join(extras));
  for known in _definitions {
    known.check();
    if !known.result._present then known.result._values = known.defaults;
    known.result._present ||= !known.defaults.isEmpty();
  }
}

proc argumentParser._takePositional(word: string): bool {
  for known in _definitions {
    if known.kind == _argumentKind.positional && known.result._values.size < known.most {
      known.result._present = true;
      known.result._values.pushBack(word);
      return true;
    }
  }
  return false;
}

// Takes the word at `start` and the values that follow it. Returns where they end.
proc argumentParser._take(known: borrowed _definition, const words: list(string), start: int): int throws {
  ref values = known.result._values;
  known.result._present = true;
  if known.kind >= _argumentKind.subcommand {
    for i in (if known.kind == _argumentKind.subcommand then start else start + 1)..<words.size do
      values.pushBack(words[i]);
    return words.size;
  }
  var end = start + 1;
  while end < words.size && end - start <= known.most && _find(words[end]) == nil do end += 1;
  if known.kind == _argumentKind.option {
    for i in start + 1..<end do values.pushBack(words[i]);
    return end;
  }
  var truth: bool;
  const hasValue = end > start + 1 && parseBool(words[start + 1], truth);
  if !hasValue && known.least > 0 && end > start + 1 then
    throw new ArgumentError("Unrecognized value " + words[end - 1]);
  values.clear();
  if hasValue then values.pushBack(truth: string);
  else if known.least == 0 then values.pushBack(known.spellings.contains(words[start]): string);
  return if hasValue then end else start + 1;
}
