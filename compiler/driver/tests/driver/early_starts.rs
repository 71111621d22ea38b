//! A kernel that may start before the one before it has ended must wait for that one before it touches memory.

use crate::sandbox::Sandbox;

const PROGRAM: &str = "config const n = 100;
on here.gpus[0] {
  var A, B: [1..n] real;
  for 1..n {
    const norm = + reduce (A * A);
    A /= norm;
  }
  forall i in 1..n with (ref B) do for j in 1..n do B[i] += A[i % j + 1];
  writeln(B);
}";

/// The PTX of each kernel.
fn kernels(flags: &str) -> Vec<String> {
    let sandbox = Sandbox::with(&[("a.chpl", PROGRAM)]);
    sandbox.steeple(&format!("a.chpl --fast --savec kept {flags}")).succeeds();
    sandbox.read("kept/chpl__gpu.s").split(".entry ").skip(1).map(String::from).collect()
}

#[test]
fn the_wait_precedes_every_access_and_excludes_constant_loads() {
    let (early, others): (Vec<_>, Vec<_>) =
        kernels("--gpu-arch=sm_90").into_iter().partition(|kernel| kernel.contains("griddepcontrol.wait"));
    assert!(early.len() == 2 && others.iter().any(|kernel| kernel.contains("ld.global.nc")));
    for kernel in early {
        let (before, after) = kernel.split_once("griddepcontrol.wait").unwrap();
        assert!(!before.contains(".global") && !before.contains("ret;") && !after.contains("ld.global.nc"), "{kernel}");
    }
}

#[test]
fn older_architectures_and_the_switch_leave_it_out() {
    for flags in ["--gpu-arch=sm_80", "--gpu-arch=sm_90 --disable-optimization=early-starts"] {
        let kernels = kernels(flags);
        assert!(kernels.len() >= 4 && !kernels.concat().contains("griddepcontrol"), "{flags}");
    }
}
