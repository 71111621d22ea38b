//! The program's configs, and the built-in ones that reach `settings`.

use super::command_line::{BUILT_IN, CommandLine, Config, Mistake, Request};
use super::number::{Number, Scalar};
use super::standard::{send_stderr, write_stdout};
use super::string::{Text, slice};
use crate::settings;
use parking_lot::Mutex;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::LazyLock;

static COMMAND_LINE: LazyLock<Mutex<CommandLine>> = LazyLock::new(Mutex::default);

enum Setting {
    Flag(fn() -> bool, fn(bool)),
    Count(fn() -> i64, fn(i64)),
    /// Known to Chapel, and supported only at this value.
    Fixed(Scalar, i64),
    /// A hint that changes nothing that a program can see here.
    Ignored(Scalar),
}

const INT: Scalar = Scalar::Int(64);

const SETTINGS: &[(&str, Setting)] = {
    use {Setting::*, settings::*};
    &[
        ("dataParTasksPerLocale", Count(data_par_tasks_per_locale, set_data_par_tasks_per_locale)),
        ("dataParIgnoreRunningTasks", Flag(data_par_ignore_running_tasks, set_data_par_ignore_running_tasks)),
        ("dataParMinGranularity", Count(data_par_min_granularity, set_data_par_min_granularity)),
        ("gpuUseStreamPerTask", Flag(gpu_use_stream_per_task, set_gpu_use_stream_per_task)),
        ("gpuSyncWithHostAfterGpuOp", Flag(gpu_sync_with_host_after_gpu_op, set_gpu_sync_with_host_after_gpu_op)),
        ("gpuNoCpuModeWarning", Flag(gpu_no_cpu_mode_warning, set_gpu_no_cpu_mode_warning)),
        ("debugGpu", Flag(debug_gpu, set_debug_gpu)),
        ("enableGpuP2P", Ignored(Scalar::Bool)),
        ("memTrack", Ignored(Scalar::Bool)),
        ("memThreshold", Ignored(INT)),
        ("memStats", Fixed(Scalar::Bool, 0)),
        ("memLeaks", Fixed(Scalar::Bool, 0)),
        ("memLeaksByType", Fixed(Scalar::Bool, 0)),
        ("memMax", Fixed(INT, 0)),
        ("numLocales", Fixed(INT, 1)),
    ]
};

impl Setting {
    fn scalar(&self) -> Scalar {
        match *self {
            Self::Flag(..) => Scalar::Bool,
            Self::Count(..) => INT,
            Self::Fixed(scalar, _) | Self::Ignored(scalar) => scalar,
        }
    }

    fn apply(&self, config: &Config) -> Result<(), Mistake> {
        let Some(given) = &config.given else { return Ok(()) };
        let Some(Number::Integer(value)) = self.scalar().parse(&given.value) else { return Err(config.bad_value()) };
        let refuse = |message| Err(Mistake(given.origin.clone(), message));
        match *self {
            _ if value < 0 => return refuse(format!("{} cannot be negative", config.name)),
            Self::Flag(_, set) => set(value != 0),
            Self::Count(_, set) => set(value as i64),
            Self::Fixed(_, only) if value != only.into() => {
                return refuse(match config.name.as_str() {
                    "numLocales" => "only one locale is supported".into(),
                    name => format!("--{name} is not supported yet"),
                });
            }
            Self::Fixed(..) | Self::Ignored(_) => {}
        }
        Ok(())
    }
}

fn fail(Mistake(origin, message): Mistake) -> ! {
    _ = send_stderr(format!("{origin}: error: {message}\n").as_bytes());
    crate::exit(1)
}

unsafe fn owned(bytes: *const u8, size: usize) -> String {
    String::from_utf8_lossy(unsafe { slice(bytes, size) }).into_owned()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_config_declare(
    module: *const u8,
    module_size: usize,
    name: *const u8,
    name_size: usize,
    type_name: *const u8,
    type_size: usize,
    private: bool,
) {
    let (module, name, type_name) =
        unsafe { (owned(module, module_size), owned(name, name_size), owned(type_name, type_size)) };
    COMMAND_LINE.lock().configs.push(Config { module, name, type_name, private, given: None });
}

fn program_name() -> &'static [u8] {
    crate::arguments().first().map_or(b"", |name| name.as_bytes())
}

fn usage(line: &CommandLine) -> String {
    line.help(&String::from_utf8_lossy(program_name()))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_config_usage(into: &mut Text) {
    into.assign(usage(&COMMAND_LINE.lock()).as_bytes(), true);
}

#[unsafe(no_mangle)]
extern "C" fn steeple_config_parse(main_takes_arguments: bool) {
    let mut line = COMMAND_LINE.lock();
    let declared = line.configs.len();
    line.configs.extend(SETTINGS.iter().map(|(name, setting)| Config {
        module: BUILT_IN.into(),
        name: name.to_string(),
        type_name: setting.scalar().to_string(),
        private: false,
        given: None,
    }));
    let arguments = crate::arguments().get(1..).unwrap_or_default();
    let answer = match line.parse(arguments, main_takes_arguments).unwrap_or_else(|mistake| fail(mistake)) {
        Request::Run => None,
        Request::Help => Some(usage(&line)),
        Request::About => Some(format!("Compiled by Steeple {}\n", env!("CARGO_PKG_VERSION"))),
    };
    if let Some(answer) = answer {
        write_stdout(answer.as_bytes());
        crate::exit(0);
    }
    for (name, value) in &line.environment {
        // No task has started yet.
        unsafe { std::env::set_var(name, value) };
    }
    for ((_, setting), config) in SETTINGS.iter().zip(&line.configs[declared..]) {
        setting.apply(config).unwrap_or_else(|mistake| fail(mistake));
    }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_config_is_set(index: usize) -> bool {
    COMMAND_LINE.lock().configs[index].given.is_some()
}

/// Stores the value of a config whose type is a scalar, or ends the program.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_config_scalar(index: usize, code: i64, into: *mut u8) {
    let (config, scalar) = (&COMMAND_LINE.lock().configs[index], Scalar::from_code(code));
    match config.given.as_ref().and_then(|given| scalar.parse(&given.value)) {
        Some(number) => unsafe { scalar.store(number, into) },
        None => fail(config.bad_value()),
    }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_config_text(index: usize, unicode: bool, into: &mut Text) {
    let config = &COMMAND_LINE.lock().configs[index];
    match config.given.as_ref().and_then(|given| super::reader::checked_text(&given.value, unicode).ok()) {
        Some(text) => *into = text,
        None => fail(config.bad_value()),
    }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_config_reject(index: usize) -> ! {
    fail(COMMAND_LINE.lock().configs[index].bad_value())
}

fn setting_named(name: &[u8]) -> Option<&'static Setting> {
    SETTINGS.iter().find(|(known, _)| known.as_bytes() == name).map(|(_, setting)| setting)
}

/// The value of the built-in config of this name.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_config_setting(name: *const u8, size: usize) -> i64 {
    match setting_named(unsafe { slice(name, size) }) {
        Some(Setting::Flag(get, _)) => get().into(),
        Some(Setting::Count(get, _)) => get(),
        _ => unreachable!("the library asks only for settings that have a value"),
    }
}

/// Gives a built-in config the default that the compiler's `-s` asked for.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_config_preset(name: *const u8, size: usize, value: i64) {
    match setting_named(unsafe { slice(name, size) }) {
        Some(Setting::Flag(_, set)) => set(value != 0),
        Some(Setting::Count(_, set)) => set(value),
        _ => unreachable!("the library declares only settings that have a value"),
    }
}

/// Fetches an argument of `main`, or returns false after the last.
#[unsafe(no_mangle)]
extern "C" fn steeple_config_argument(index: usize, into: &mut Text) -> bool {
    let line = COMMAND_LINE.lock();
    let argument = if index == 0 { Some(program_name()) } else { line.leftovers.get(index - 1).map(Vec::as_slice) };
    argument.map(|argument| *into = Text::from_os(OsStr::from_bytes(argument))).is_some()
}

/// Where a `--` stood among the arguments of `main`, or -1.
#[unsafe(no_mangle)]
extern "C" fn steeple_config_delimiter() -> i64 {
    COMMAND_LINE.lock().before_delimiter.map_or(-1, |count| count as i64 + 1)
}
