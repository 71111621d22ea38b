//! Matches an executable's arguments to its configs. Values stay text until their configs are initialised.

use std::ffi::OsString;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

/// The module of the configs that every program has. A program's own config hides one of these.
pub const BUILT_IN: &str = "Built-in";

pub struct Config {
    pub module: String,
    pub name: String,
    pub type_name: String,
    pub private: bool,
    pub given: Option<Given>,
}

pub struct Given {
    pub value: Vec<u8>,
    /// `FILE:LINE`, or the argument's position in that form.
    pub origin: String,
}

#[derive(Debug, PartialEq)]
pub enum Request {
    Run,
    Help,
    About,
}

/// What went wrong, after its origin.
#[derive(Debug)]
pub struct Mistake(pub String, pub String);

#[derive(Default)]
pub struct CommandLine {
    pub configs: Vec<Config>,
    /// What `main` receives after the program's name.
    pub leftovers: Vec<Vec<u8>>,
    /// How many of them came before a `--`.
    pub before_delimiter: Option<usize>,
    pub environment: Vec<(String, OsString)>,
}

const FLAGS: &str = "\
Flags:
  --NAME=VALUE, -sNAME=VALUE  Set a config; NAME may be MODULE.NAME, and a bool needs no value
  -f FILE                     Set configs from the NAME=VALUE pairs in a file
  -E VARIABLE=VALUE           Set an environment variable
  -nl 1, --numLocales=1       Run on one locale, the only number supported
  -a, --about                 Show how this program was built
  -h, --help                  Show this text
";

impl Config {
    fn qualified_name(&self) -> String {
        format!("{}.{}", self.module, self.name)
    }

    /// The name by which the command line is sure to reach it.
    fn flag_name(&self) -> String {
        if self.private { self.qualified_name() } else { self.name.clone() }
    }

    pub fn bad_value(&self) -> Mistake {
        let given = self.given.as_ref().expect("only a given value can be bad");
        let (name, type_name, value) = (&self.name, &self.type_name, String::from_utf8_lossy(&given.value));
        Mistake(given.origin.clone(), format!("config '{name}' has type {type_name}, and cannot be '{value}'"))
    }
}

fn split_pair(pair: &[u8]) -> (String, Option<&[u8]>) {
    let mut parts = pair.splitn(2, |&byte| byte == b'=');
    (String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned(), parts.next())
}

/// The words of a config file, each with its line. Quotes protect white space and `#`.
fn words(contents: &[u8]) -> Result<Vec<(Vec<u8>, usize)>, usize> {
    let mut words = Vec::new();
    let lines = contents.split(|&byte| byte == b'\n').zip(1..);
    for (text, line) in lines.flat_map(|(text, line)| text.split(|&byte| byte == b'\r').map(move |part| (part, line))) {
        let (mut word, mut quote) = (Vec::new(), None);
        for &byte in text {
            match (quote, byte) {
                (Some(open), _) if byte == open => quote = None,
                (None, b'"' | b'\'') if word.ends_with(b"=") => quote = Some(byte),
                (None, b'#') => break,
                (None, _) if byte.is_ascii_whitespace() => words.push((std::mem::take(&mut word), line)),
                _ => word.push(byte),
            }
        }
        quote.map_or(Ok(()), |_| Err(line))?;
        words.push((word, line));
    }
    words.retain(|(word, _)| !word.is_empty());
    Ok(words)
}

impl CommandLine {
    fn find(&self, name: &str) -> Result<Option<usize>, String> {
        let named = |config: &Config| config.flag_name() == name || config.qualified_name() == name;
        let mut found: Vec<_> = (0..self.configs.len()).filter(|&index| named(&self.configs[index])).collect();
        if found.len() > 1 {
            found.retain(|&index| self.configs[index].module != BUILT_IN);
        }
        if found.len() > 1 {
            let choices: Vec<_> = found.iter().map(|&index| self.configs[index].qualified_name()).collect();
            return Err(format!("several modules have a config '{name}'; use --{}", choices.join(" or --")));
        }
        Ok(found.pop())
    }

    fn unknown(&self, what: &str, name: &str) -> String {
        let name = name.trim_start_matches('-').to_lowercase();
        let distance = |config: &Config| strsim::osa_distance(&config.name.to_lowercase(), &name);
        let nearest = self.configs.iter().min_by_key(|config| distance(config));
        match nearest.filter(|config| distance(config) <= name.len().div_ceil(3) && distance(config) < name.len()) {
            Some(config) => format!("{what}; did you mean --{}?", config.flag_name()),
            None => format!("{what}; --help lists the configs"),
        }
    }

    /// Applies `NAME=VALUE`, or `NAME` with the value from `next`. Returns whether the config exists.
    fn set<'a>(
        &mut self,
        pair: &'a [u8],
        next: impl FnOnce() -> Option<&'a [u8]>,
        origin: &str,
    ) -> Result<bool, String> {
        let (name, value) = split_pair(pair);
        let Some(index) = self.find(&name)? else { return Ok(false) };
        let config = &mut self.configs[index];
        let value = value.or_else(|| if config.type_name == "bool" { Some(b"true") } else { next() });
        let value = value.ok_or_else(|| format!("config '{name}' needs a value of type {}", config.type_name))?;
        config.given = Some(Given { value: value.into(), origin: origin.into() });
        Ok(true)
    }

    fn apply_file(&mut self, path: &str, contents: &[u8]) -> Result<(), Mistake> {
        let at = |line, message| Mistake(format!("{path}:{line}"), message);
        let contents = &contents[super::encoding::byte_order_mark(contents).map_err(|cause| at(1, cause.into()))?..];
        let words = words(contents).map_err(|line| at(line, "a quote is not closed".into()))?;
        if let Some((_, line)) = words.iter().find(|(word, _)| word.starts_with(b"=")) {
            return Err(at(*line, "write NAME=VALUE, with no space round the '='".into()));
        }
        for (word, line) in words {
            if !self.set(&word, || None, &format!("{path}:{line}")).map_err(|message| at(line, message))? {
                let (name, _) = split_pair(&word);
                return Err(at(line, self.unknown(&format!("there is no config '{name}'"), &name)));
            }
        }
        Ok(())
    }

    /// `arguments` excludes the program's name.
    pub fn parse<'a>(&mut self, arguments: &'a [OsString], main_takes_arguments: bool) -> Result<Request, Mistake> {
        let mut rest = arguments.iter().map(|argument| argument.as_bytes()).zip(1..);
        while let Some((argument, position)) = rest.next() {
            let origin = format!("<command-line arg>:{position}");
            let mistake = |message| Mistake(origin.clone(), message);
            let shown = String::from_utf8_lossy(argument);
            let mut next = || rest.next().map(|(argument, _)| argument);
            let mut operand = |attached: &'a [u8]| match attached {
                [] => next().ok_or_else(|| mistake(format!("{shown} needs a value"))),
                _ => Ok(attached),
            };
            let known = match argument {
                b"--" if main_takes_arguments => {
                    self.before_delimiter = Some(self.leftovers.len());
                    self.leftovers.extend(rest.map(|(argument, _)| argument.into()));
                    break;
                }
                b"-h" | b"--help" if !main_takes_arguments => return Ok(Request::Help),
                b"-a" | b"--about" => return Ok(Request::About),
                [b'-', b'-', pair @ ..] => {
                    self.set(pair, next, &origin).map_err(mistake)? || matches!(pair, b"quiet" | b"verbose")
                }
                b"-q" | b"-v" => true,
                [b'-', b'n', b'l', count @ ..] => {
                    let count = operand(count)?;
                    self.set(format!("{BUILT_IN}.numLocales").as_bytes(), || Some(count), &origin).map_err(mistake)?
                }
                b"-s" if !main_takes_arguments => self.set(operand(&[])?, || None, &origin).map_err(mistake)?,
                [b'-', b's', pair @ ..] => self.set(pair, next, &origin).map_err(mistake)?,
                [b'-', b'f', path @ ..] => {
                    let path = std::ffi::OsStr::from_bytes(operand(path)?);
                    let unreadable = |error| mistake(format!("cannot read configs from {path:?}: {error}"));
                    self.apply_file(&path.to_string_lossy(), &std::fs::read(path).map_err(unreadable)?)?;
                    true
                }
                [b'-', b'E', pair @ ..] => match split_pair(operand(pair)?) {
                    (name, Some(value)) if !name.is_empty() => {
                        self.environment.push((name, std::ffi::OsStr::from_bytes(value).into()));
                        true
                    }
                    _ => return Err(mistake("-E needs VARIABLE=VALUE".into())),
                },
                _ => false,
            };
            if !known && !main_takes_arguments {
                let (name, _) = split_pair(argument.strip_prefix(b"-s").unwrap_or(argument));
                return Err(mistake(self.unknown(&format!("unexpected argument '{shown}'"), &name)));
            }
            self.leftovers.extend((!known).then(|| argument.into()));
        }
        Ok(Request::Run)
    }

    pub fn help(&self, program: &str) -> String {
        let mut text = format!("Usage: {program} [FLAGS]\n");
        let flag = |config: &Config| format!("--{}", config.flag_name());
        let width = self.configs.iter().map(|config| flag(config).len()).max().unwrap_or(0);
        for configs in self.configs.chunk_by(|a, b| a.module == b.module) {
            _ = writeln!(text, "\n{} configs:", configs[0].module);
            for config in configs {
                let given = config.given.as_ref().map(|given| String::from_utf8_lossy(&given.value));
                let given = given.map(|value| format!(" (set to {value})")).unwrap_or_default();
                _ = writeln!(text, "  {:width$}  {}{given}", flag(config), config.type_name);
            }
        }
        text + "\n" + FLAGS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declared() -> CommandLine {
        let configs = [
            ("A", "n", "int(64)", false),
            ("A", "verbose", "bool", false),
            ("A", "title", "string", false),
            ("A", "seed", "int(64)", true),
            ("B", "n", "int(64)", false),
            (BUILT_IN, "numLocales", "int(64)", false),
            (BUILT_IN, "title", "string", false),
        ];
        let configs = configs.map(|(module, name, type_name, private)| Config {
            module: module.into(),
            name: name.into(),
            type_name: type_name.into(),
            private,
            given: None,
        });
        CommandLine { configs: configs.into(), ..CommandLine::default() }
    }

    fn parse(arguments: &str, main_takes_arguments: bool) -> Result<CommandLine, String> {
        let (mut line, arguments) = (declared(), arguments.split(' ').map(OsString::from).collect::<Vec<_>>());
        let request = line.parse(&arguments, main_takes_arguments);
        request.map(|_| line).map_err(|Mistake(origin, message)| format!("{origin}: {message}"))
    }

    fn values(line: &CommandLine) -> Vec<&str> {
        let all = line.configs.iter().map(|config| config.given.as_ref());
        all.map(|given| given.map_or("-", |given| str::from_utf8(&given.value).unwrap())).collect()
    }

    #[test]
    fn every_form_sets_a_config() {
        let line = parse("--A.n=1 --verbose --title=a=b -sA.seed=3 --B.n -4 -nl 1 --A.n=5", false).unwrap();
        assert_eq!(values(&line), ["5", "true", "a=b", "3", "-4", "1", "-"]);
    }

    #[test]
    fn main_gets_what_is_not_a_config() {
        let line = parse("in.txt --verbose --other=1 -h -size -- --title=x", true).unwrap();
        assert_eq!(line.leftovers, ["in.txt", "--other=1", "-h", "-size", "--title=x"].map(str::as_bytes));
        assert_eq!(values(&line)[1..3], ["true", "-"]);
    }

    #[test]
    fn mistakes_show_a_way_out() {
        for (arguments, expected) in [
            ("--n=1", "1: several modules have a config 'n'; use --A.n or --B.n"),
            ("-q --titel=x", "2: unexpected argument '--titel=x'; did you mean --title?"),
            ("--seed=1", "1: unexpected argument '--seed=1'; did you mean --A.seed?"),
            ("x", "1: unexpected argument 'x'; --help lists the configs"),
            ("--title", "1: config 'title' needs a value of type string"),
            ("-nl", "1: -nl needs a value"),
        ] {
            assert_eq!(parse(arguments, false).err().unwrap(), format!("<command-line arg>:{expected}"));
        }
    }

    #[test]
    fn files_hold_pairs_comments_and_quotes() {
        let mut line = declared();
        line.apply_file("f", b"A.n=2 verbose=false # B.n=1\ntitle=\"a # b\"\n").unwrap();
        assert_eq!(values(&line)[..5], ["2", "false", "a # b", "-", "-"]);
        assert_eq!(line.apply_file("f", b"\nmissing=1").unwrap_err().0, "f:2");
        assert!(line.apply_file("f", b"A.n = 5").unwrap_err().1.contains("no space round the '='"));
        assert_eq!(line.configs[0].bad_value().1, "config 'n' has type int(64), and cannot be '2'");
    }

    #[test]
    fn files_saved_on_windows_are_read_or_explained() {
        let mut line = declared();
        line.apply_file("f", b"\xef\xbb\xbfA.n=2\r\n# note\rtitle='a b'\r\nverbose").unwrap();
        assert_eq!(values(&line)[..3], ["2", "true", "a b"]);
        assert_eq!(line.apply_file("f", b"\xff\xfen\0").unwrap_err().1, "the text is UTF-16; save it as UTF-8");
    }

    #[test]
    fn help_lists_configs_by_module() {
        let help = parse("--verbose", false).unwrap().help("./a");
        assert!(help.contains("\nA configs:\n  --n           int(64)\n  --verbose     bool (set to true)\n"), "{help}");
    }
}
