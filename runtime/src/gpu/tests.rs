//! The device layer, driven as generated code drives it, on the `cpu` device.

use std::ffi::c_void;
use std::sync::atomic::{AtomicI64, AtomicPtr, Ordering::SeqCst};

use super::cache::{steeple_get, steeple_lock_wide, steeple_put, steeple_unlock_wide};
use super::cpu::fibres::{steeple_cpu_barrier, steeple_cpu_warp};
use super::cpu::kernel::{steeple_cpu_shared, steeple_cpu_thread};
use super::launch::{steeple_launch, steeple_mailbox, steeple_scratch};
use super::staging::{steeple_stage, steeple_unstage};
use super::transfer::steeple_transfer;
use super::{allocate_buffer, diagnostics, free_buffer, steeple_wait};
use crate::abi::{CpuKernel, HOST, Kernel, Launch, Locale, NO_SITE, Region, Transfer, Wide};
use crate::tasks::{steeple_set_here, team};
use crate::tests::{coforall, halt_of, overflow_stack};

const POISONED: i64 = i64::from_ne_bytes([crate::memory::POISON; 8]);

/// Each test kernel takes two arrays of `i64`.
type Params = [Wide; 2];

fn element(array: Wide, index: usize) -> Wide {
    array.offset(index as isize * 8)
}

fn transfer(target: Wide, source: Wide, sizes: &[i64], target_steps: &[i64], source_steps: &[i64]) {
    let (rank, [sizes, target_steps, source_steps]) =
        (sizes.len() as i64, [sizes, target_steps, source_steps].map(<[_]>::as_ptr));
    let request = Transfer { target, source, element_bytes: 8, rank, sizes, target_steps, source_steps, site: NO_SITE };
    unsafe { steeple_transfer(&request) };
}

fn array_on(locale: Locale, values: impl IntoIterator<Item = i64>) -> Wide {
    let values = Vec::from_iter(values).leak();
    let on_host = Wide(values.as_mut_ptr() as usize);
    if locale == HOST {
        return on_host;
    }
    let array = allocate_buffer(locale, size_of_val(values), NO_SITE);
    transfer(array, on_host, &[values.len() as i64], &[1], &[1]);
    // The copy must not see this.
    values.fill(-1);
    array
}

fn contents(array: Wide, count: usize) -> Vec<i64> {
    let mut values = vec![0; count];
    transfer(Wide(values.as_mut_ptr() as usize), array, &[count as i64], &[1], &[1]);
    values
}

fn get(array: Wide, index: usize) -> i64 {
    let mut value = 0i64;
    unsafe { steeple_get((&raw mut value).cast(), element(array, index), 8, NO_SITE) };
    value
}

fn put(array: Wide, index: usize, value: i64) {
    unsafe { steeple_put(element(array, index), (&raw const value).cast(), 8, NO_SITE) };
}

/// The first array is written; each has `count` elements.
fn regions(count: usize) -> [Region; 2] {
    [0, 1].map(|which| Region { pointer_offset: which * 8, start: 0, end: count as i64 * 8, written: 1 - which })
}

fn launch(body: CpuKernel, cooperative: bool, [blocks, threads]: [u32; 2], params: Params, count: usize) {
    let kernel = Box::leak(Box::new(Kernel {
        name: c"test".as_ptr(),
        on_cpu: Some(body),
        cooperative: cooperative.into(),
        launch_bound: 0,
        shared_bytes: 0,
        recursive: 0,
        awaits_earlier: 0,
        cache: AtomicPtr::default(),
    }));
    let regions = regions(count);
    steeple_set_here(1);
    let launch = Launch {
        kernel,
        params: params.as_ptr().cast(),
        params_bytes: size_of::<Params>() as i64,
        regions: regions.as_ptr(),
        region_count: 2,
        grid: [blocks, 1, 1],
        block: [threads, 1, 1],
        site: NO_SITE,
        flags: 0,
    };
    unsafe { steeple_launch(&launch) };
}

/// A kernel's arrays, and its thread's place in the block and in the grid.
unsafe fn start(params: *const c_void) -> ([*mut i64; 2], usize, usize) {
    let [thread, block, size, _] = unsafe { *steeple_cpu_thread() }.map(|axes| axes[0] as usize);
    (unsafe { params.cast::<[*mut i64; 2]>().read() }, thread, block * size + thread)
}

unsafe extern "C" fn add(params: *const c_void) {
    let ([sums, addends], _, index) = unsafe { start(params) };
    unsafe { *sums.add(index) += *addends.add(index) };
}

#[test]
fn work_runs_in_order_and_only_at_a_wait() {
    let (sums, addends) = (array_on(1, 0..600), array_on(1, [10; 600]));
    launch(add, false, [6, 100], [sums, addends], 600);
    launch(add, false, [6, 100], [sums, addends], 600);
    launch(add, false, [0, 100], [sums, addends], 600);
    unsafe { free_buffer(addends) };
    assert_eq!(unsafe { *(sums.address() as *const i64) }, POISONED);
    assert_eq!(contents(sums, 600), Vec::from_iter(20..620));
}

#[test]
fn strided_copies_agree_with_a_plain_loop() {
    // The first element and the steps of a 3 x 4 x 5 box in an array of 1000.
    let layouts: [(i64, [i64; 3]); 7] = [
        (0, [20, 5, 1]),
        (111, [100, 10, 1]),
        (7, [200, 20, 2]),
        (999, [-100, -10, -1]),
        (50, [100, -10, 2]),
        (3, [1, 3, 12]),
        (5, [101, 23, 3]),
    ];
    let position = |(first, steps): (i64, [i64; 3]), n: i64| {
        (first + n / 20 * steps[0] + n / 5 % 4 * steps[1] + n % 5 * steps[2]) as usize
    };
    // No source locale means that the array is copied onto itself.
    let routes = [(0, Some(0)), (0, Some(1)), (1, Some(0)), (1, Some(1)), (2, Some(1)), (0, None), (1, None)];
    for (target_locale, source_locale) in routes {
        for (to, from) in layouts.iter().flat_map(|&to| layouts.map(|from| (to, from))) {
            let target = array_on(target_locale, 0..1000);
            let (source, base) = source_locale.map_or((target, 0), |locale| (array_on(locale, 5000..6000), 5000));
            transfer(element(target, to.0 as usize), element(source, from.0 as usize), &[3, 4, 5], &to.1, &from.1);
            let mut expected = Vec::from_iter(0..1000);
            (0..60).for_each(|n| expected[position(to, n)] = base + position(from, n) as i64);
            assert_eq!(contents(target, 1000), expected, "{source_locale:?} {from:?} to {target_locale} {to:?}");
        }
    }
}

#[test]
fn element_access_is_in_order_with_kernels() {
    let (sums, addends) = (array_on(1, 0..5000), array_on(1, [1; 5000]));
    assert_eq!(get(sums, 4999), 4999);
    put(addends, 4999, 7);
    assert_eq!([get(addends, 4999), get(addends, 4998), get(addends, 4999)], [7, 1, 7]);
    put(addends, 0, 3);
    launch(add, false, [50, 100], [sums, addends], 5000);
    assert_eq!([0, 1, 4999].map(|index| get(sums, index)), [3, 2, 5006]);

    let mut across_blocks = vec![0i64; 4000];
    unsafe { steeple_get(across_blocks.as_mut_ptr().cast(), element(sums, 1), 4000 * 8, NO_SITE) };
    assert_eq!(across_blocks, Vec::from_iter(2..4002));
}

#[test]
fn tasks_may_write_interleaved_elements() {
    let array = array_on(1, 0..9000);
    let update = |task: usize| (task..9000).step_by(3).for_each(|index| put(array, index, get(array, index) * 2));
    coforall(3, &update);
    team::run(3, &update);
    assert!((0..9000).all(|index| get(array, index) == 4 * index as i64));
}

#[test]
fn host_atomics_on_device_memory_lose_nothing() {
    let counter = array_on(1, [0]);
    coforall(4, &|_| {
        for _ in 0..100 {
            steeple_lock_wide();
            put(counter, 0, get(counter, 0) + 1);
            steeple_unlock_wide();
        }
    });
    assert_eq!(get(counter, 0), 400);
}

#[test]
fn a_kernel_borrows_arrays_from_the_host_and_other_gpus() {
    for (sums_locale, addends_locale) in [(HOST, 2), (2, HOST)] {
        let (sums, addends) = (array_on(sums_locale, 0..64), array_on(addends_locale, [5; 64]));
        launch(add, false, [2, 32], [sums, addends], 64);
        assert_eq!(contents(sums, 64), Vec::from_iter(5..69));
    }
}

#[test]
fn overlapping_regions_are_staged_as_one() {
    unsafe extern "C" fn write_then_read(params: *const c_void) {
        let ([later, earlier], ..) = unsafe { start(params) };
        unsafe {
            *later = 9;
            *later.add(3) = *earlier.add(2) + *earlier;
        }
    }
    let array = array_on(HOST, 1..7);
    launch(write_then_read, false, [1, 1], [element(array, 2), array], 4);
    assert_eq!(contents(array, 6), [1, 2, 9, 4, 5, 10]);
}

#[test]
fn kernels_of_several_tasks_can_count_in_one_host_variable() {
    unsafe extern "C" fn count(params: *const c_void) {
        unsafe { AtomicI64::from_ptr(start(params).0[0]) }.fetch_add(1, SeqCst);
    }
    let counter = array_on(HOST, [0]);
    coforall(4, &|_| (0..20).for_each(|_| launch(count, false, [3, 10], [counter, Wide(0)], 1)));
    assert_eq!(contents(counter, 1), [2400]);
}

#[test]
fn staged_host_loops_write_back_only_their_changes() {
    let array = array_on(1, 0..100);
    coforall(2, &|task| {
        let mut params: Params = [array, Wide(0)];
        let token = unsafe { steeple_stage(params.as_mut_ptr().cast(), regions(100).as_ptr(), 2, NO_SITE) };
        (task..100).step_by(2).for_each(|index| unsafe { *(element(params[0], index).0 as *mut i64) += 1000 });
        unsafe { steeple_unstage(token) };
    });
    assert_eq!(contents(array, 100), Vec::from_iter(1000..1100));

    let mut on_host: Params = [array_on(HOST, [1]); 2];
    assert!(unsafe { steeple_stage(on_host.as_mut_ptr().cast(), regions(1).as_ptr(), 2, NO_SITE) }.is_none());
}

#[test]
fn barriers_and_warp_operations_exchange_values() {
    /// Reverses each block of 96 through shared memory, sums each warp, and adds its odd lanes' bits.
    unsafe extern "C" fn exchange(params: *const c_void) {
        let ([results, inputs], thread, index) = unsafe { start(params) };
        let tile = steeple_cpu_shared(1, 96 * 8).cast::<i64>();
        unsafe { *tile.add(thread) = *inputs.add(index) };
        steeple_cpu_barrier(1);
        let mut sum = unsafe { *tile.add(95 - thread) } as u64;
        for distance in [16, 8, 4, 2, 1] {
            sum += steeple_cpu_warp(1, sum, (thread as u32 % 32) ^ distance);
        }
        if thread % 32 < 8 {
            steeple_cpu_warp(0, 0, 0);
        }
        unsafe { *results.add(start(params).2) = (sum + steeple_cpu_warp(2, thread as u64 % 2, 0)) as i64 };
    }
    let (results, inputs) = (array_on(1, [0; 960]), array_on(1, 0..960));
    launch(exchange, true, [10, 96], [results, inputs], 960);
    let expected = |index: i64| {
        let first = index / 96 * 96 + (2 - index % 96 / 32) * 32;
        (first..first + 32).sum::<i64>() + 0xAAAA_AAAA
    };
    assert_eq!(contents(results, 960), Vec::from_iter((0..960).map(expected)));
}

#[test]
fn scratch_starts_with_zeros_and_a_mailbox_is_host_memory() {
    unsafe extern "C" fn report(params: *const c_void) {
        let ([mailbox, scratch], thread, _) = unsafe { start(params) };
        unsafe { *mailbox.add(thread) = *scratch.add(thread) + 1 };
    }
    steeple_set_here(1);
    for bytes in [256, 1 << 20] {
        let (mailbox, scratch) = (Wide(steeple_mailbox(256)), Wide(steeple_scratch(bytes)));
        launch(report, false, [1, 32], [mailbox, scratch], 0);
        steeple_wait();
        assert_eq!(contents(mailbox, 32), [1; 32]);
    }
}

#[test]
fn counters_see_launches_and_bulk_moves() {
    let report = halt_of(|| {
        diagnostics::steeple_set_gpu_counting(true);
        let array = array_on(1, 0..1000);
        launch(add, false, [0, 1], [array, array], 1000);
        launch(add, false, [4, 250], [array, array], 1000);
        transfer(array, element(array, 500), &[500], &[1], &[1]);
        for index in 0..1000 {
            get(array, index);
            crate::wait();
        }
        let [launches, to_device, to_host, within] = [0, 1, 2, 3].map(|which| diagnostics::steeple_gpu_counter(which));
        crate::halt(NO_SITE, &format!("{launches} {to_device} {} {within}", to_host <= 2));
    });
    assert_eq!(report, "error: 1 1 true 1\n");
}

#[test]
fn a_kernels_halt_comes_before_the_hosts() {
    unsafe extern "C" fn fail(_: *const c_void) {
        unsafe { crate::message::steeple_message(0, c"in the kernel".as_ptr() as u64, 13) };
        crate::message::steeple_halt(NO_SITE)
    }
    let message = halt_of(|| {
        launch(fail, false, [8, 8], [Wide(0); 2], 0);
        crate::halt(NO_SITE, "on the host")
    });
    assert_eq!(message, "error: in the kernel\n");
}

#[test]
fn different_barriers_are_reported() {
    unsafe extern "C" fn diverge(params: *const c_void) {
        steeple_cpu_barrier((unsafe { start(params) }.1 >= 40).into());
    }
    let message = halt_of(|| launch(diverge, true, [1, 64], [Wide(0); 2], 0));
    assert_eq!(message, "error: threads 0 and 40 of a GPU block wait at different barriers\n");
}

#[test]
fn a_kernel_that_overflows_its_stack_says_so() {
    unsafe extern "C" fn recurse(_: *const c_void) {
        overflow_stack(0);
    }
    let message = halt_of(|| launch(recurse, true, [1, 2], [Wide(0); 2], 0));
    assert_eq!(message, "error: a GPU kernel overflowed its stack\n");
}

#[test]
fn an_oversized_block_is_refused() {
    let message = halt_of(|| launch(add, false, [1, 2000], [Wide(0); 2], 0));
    assert_eq!(message, "error: a GPU block has between 1 and 1024 threads, not 2000\n");
}

#[test]
fn running_out_of_device_memory_names_the_gpu() {
    let message = halt_of(|| _ = allocate_buffer(2, 1 << 55, NO_SITE));
    assert!(message.starts_with("error: out of memory on GPU 1: asked for 36028797018963968 bytes with "));
}
