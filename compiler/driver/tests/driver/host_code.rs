//! With `--fast`, the host's loops use vectors, and the compile is divided without changing the program.

use crate::sandbox::Sandbox;

fn assembly(statements: &str, flags: &str) -> String {
    let declarations = "config const n = 99; var A, B, C: [1..n, 1..n] real; A = n; B = n;";
    let sandbox = Sandbox::with(&[("a.chpl", &format!("{declarations} {statements}"))]);
    sandbox.steeple(&format!("--fast --target-cpu=x86-64-v3 --emit asm -o - {flags} a.chpl")).succeeds().stdout
}

/// How many instructions add up a vector of products.
fn vector_sums(statements: &str, flags: &str) -> usize {
    assembly(statements, flags).lines().filter(|line| line.contains("vfmadd") && line.contains("ymm")).count()
}

/// There are some only while `optimisation` is on.
fn needs(optimisation: &str, statements: &str) {
    assert!(vector_sums(statements, "") > 0);
    assert_eq!(vector_sums(statements, &format!("--disable-optimization {optimisation}")), 0);
}

#[test]
fn reductions_use_vectors() {
    needs("host-sums", "writeln(A, B); writeln(+ reduce (A * B));");
}

#[test]
fn serial_sums_use_vectors_across_iterations() {
    let product = "forall (i, j) in C.domain with (ref C) {
                     var sum = 0.0;
                     for k in 1..n do sum += A[i, k] * B[k, j];
                     C[i, j] = sum;
                   }
                   writeln(C);";
    needs("host-strips", product);
}

#[test]
fn joined_loops_of_two_shapes_get_a_second_vector_loop() {
    let joined = "proc main() {
                    const Grid = {0..n+1, 0..n+1}, Inner = {1..n, 1..n};
                    var P, Q: [Grid] real = n;
                    writeln(P, Q);
                    forall (i, j) in Inner with (ref Q) do Q[i, j] = P[i - 1, j] - P[i, j + 1];
                    const product = + reduce (P * Q);
                    writeln(product, Q);
                  }";
    assert!(vector_sums(joined, "") > vector_sums(joined, "--disable-optimization host-interiors"));
}

#[test]
fn time_loops_defer_their_sweeps_unless_a_step_looks_at_the_arrays() {
    let defers = |between: &str| {
        let sweep = "forall (i, j) in {2..<n, 2..<n} with (ref B) do B[i, j] = A[i - 1, j] + A[i, j + 1];";
        assembly(&format!("for 1..n {{ {sweep} {between} A <=> B; }} writeln(A);"), "").contains("steeple_defer_sweeps")
    };
    assert_eq!(["", "B[2, 2] = 1;", "writeln(B[2, 2]);"].map(defers), [true, false, false]);
}

#[test]
fn parts_share_globals_and_procedures() {
    let step = |k| {
        format!(
            "proc step{k}() {{ for i in 1..n {{ var t = (i, {k}, i: string); total += twice(t(1)) + t(2).size; }} }}\n"
        )
    };
    let (steps, calls): (String, String) = (1..=120).map(|k| (step(k), format!("step{k}();\n"))).unzip();
    let head =
        "config const n = 3; var total = 7; proc twice(x: int): int do return if x < 0 then twice(-x) else 2 * x;";
    let sandbox = Sandbox::with(&[("a.chpl", &format!("{head}\n{steps}{calls}writeln(total);"))]);
    let ran = sandbox.steeple("run --print-commands a.chpl").succeeds().says("program2.o");
    assert_eq!(ran.stdout.lines().last(), Some(&*(7 + 3 * (120 * 121 + 120)).to_string()));
}
