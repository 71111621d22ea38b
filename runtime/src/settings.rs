//! The built-in configs, which the command line sets, and the `CHPL_RT_*` variables.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

use crate::abi::NO_SITE;
use crate::program::halt_now;

macro_rules! settings {
    ($($get:ident, $set:ident: $type:ty, $cell:ident = $default:expr;)*) => {$(
        mod $get {
            pub static VALUE: super::$cell = super::$cell::new($default);
        }

        pub fn $get() -> $type {
            $get::VALUE.load(Relaxed)
        }

        pub fn $set(value: $type) {
            $get::VALUE.store(value, Relaxed)
        }
    )*};
}

settings! {
    data_par_tasks_per_locale, set_data_par_tasks_per_locale: i64, AtomicI64 = 0;
    data_par_min_granularity, set_data_par_min_granularity: i64, AtomicI64 = 1;
    data_par_ignore_running_tasks, set_data_par_ignore_running_tasks: bool, AtomicBool = false;
    gpu_sync_with_host_after_gpu_op, set_gpu_sync_with_host_after_gpu_op: bool, AtomicBool = false;
    gpu_use_stream_per_task, set_gpu_use_stream_per_task: bool, AtomicBool = true;
    debug_gpu, set_debug_gpu: bool, AtomicBool = false;
    gpu_no_cpu_mode_warning, set_gpu_no_cpu_mode_warning: bool, AtomicBool = false;
}

/// How many threads a `forall` can keep busy.
pub(crate) fn thread_count() -> usize {
    static COUNT: LazyLock<usize> = LazyLock::new(|| {
        let parse = |text: &str| match text {
            "MAX_LOGICAL" | "0" => Some(num_cpus::get()),
            "MAX_PHYSICAL" => Some(num_cpus::get_physical().min(num_cpus::get())),
            _ => text.parse().ok(),
        };
        variable("CHPL_RT_NUM_THREADS_PER_LOCALE", "a number of threads", parse).unwrap_or_else(num_cpus::get)
    });
    *COUNT
}

pub(crate) fn call_stack_size() -> Option<usize> {
    static SIZE: LazyLock<Option<usize>> =
        LazyLock::new(|| variable("CHPL_RT_CALL_STACK_SIZE", "a size such as 65536, 512k or 16m", parse_size));
    *SIZE
}

pub(crate) fn gpu_count() -> Option<usize> {
    variable("CHPL_RT_NUM_GPUS_PER_LOCALE", "a number of GPUs", |text| text.parse().ok())
}

pub(crate) fn gpu_graphs() -> bool {
    variable("CHPL_RT_GPU_GRAPHS", "0 or 1", |text| text.parse().ok().filter(|&is_on| is_on <= 1)) != Some(0)
}

fn variable(name: &str, expected: &str, parse: impl Fn(&str) -> Option<usize>) -> Option<usize> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    let value = value.to_string_lossy();
    parse(value.trim()).or_else(|| halt_now(NO_SITE, &format!("{name} must be {expected}, not '{value}'")))
}

fn parse_size(text: &str) -> Option<usize> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "k", "m", "g"].iter().position(|known| unit.eq_ignore_ascii_case(known))?;
    digits.parse::<usize>().ok()?.checked_mul(1 << (10 * power))
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_take_a_unit() {
        assert_eq!(["100", "2k", "3M", "1g"].map(parse_size), [100, 2048, 3 << 20, 1 << 30].map(Some));
        assert_eq!(["k", "-1", "2x", "99999999999999g"].map(parse_size), [None; 4]);
    }
}
