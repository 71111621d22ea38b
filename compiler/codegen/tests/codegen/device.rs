//! The instructions that kernels get. Each is also assembled or linked, by the vendor's rules.

use std::fs;

use steeple_codegen::*;
use steeple_ir::BinaryOp::*;
use steeple_ir::*;

use crate::build::*;
use crate::tools::*;

/// What a kernel is given.
struct Inputs {
    data: Expr,
    count: Expr,
    thread: Expr,
}

impl Inputs {
    fn at(&self, types: &Types, index: &Expr) -> Place {
        self.data.clone().binary(Offset, index.clone()).deref(types)
    }
}

fn kernel_program(element: Type, fill: impl FnOnce(&mut Builder, &mut Types, Inputs)) -> Program {
    let mut program = new_program();
    let pointer = program.types.pointer(element, PointerKind::Data);
    let block = record(&mut program, &[pointer, Type::I64]);
    let mut kernel = Builder::new(
        "k",
        Linkage::Kernel(Kernel { launch_bound: Some(128), resident_blocks: None, cooperative: false }),
        Type::VOID,
    );
    let block = kernel.param(block);
    let [data, count] = [0, 1].map(|field| block.clone().member(&program.types, field).load());
    let [thread, group, size] = [Intrinsic::ThreadIndex, Intrinsic::BlockIndex, Intrinsic::BlockSize]
        .map(|intrinsic| kernel.intrinsic(intrinsic, &[Expr::i64(0)], Type::U32).cast(Type::I64));
    fill(&mut kernel, &mut program.types, Inputs { data, count, thread: group.binary(Mul, size).binary(Add, thread) });
    let mut main = Builder::main();
    main.var(address_of(kernel.finish(&mut program)));
    main.finish_as_entry(program)
}

/// The assembly, followed by what the assembler reports.
fn assemble(program: &Program, architecture: &str, change: impl FnOnce(&mut DeviceOptions)) -> String {
    let (vendor, library) = match architecture.starts_with("sm_") {
        true => (Vendor::Nvidia, "cuda/nvvm/libdevice/libdevice.10.bc"),
        false => (Vendor::Amd, "rocm/lib/amdgcn/bitcode/ocml.bc"),
    };
    let library = fs::read(installed(library)).unwrap();
    let emit = Emit { assembly: true, ..Emit::default() };
    let mut options = DeviceOptions { vendor, architecture, math_library: Some(&library), emit, ..Default::default() };
    change(&mut options);
    let output = compile_device(program, &options).unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("code"), output.code).unwrap();
    let report = match vendor {
        Vendor::Nvidia => {
            run(folder.path(), installed("cuda/bin/ptxas"), &format!("-v -lineinfo -arch={architecture} code"))
        }
        Vendor::Amd => run(folder.path(), "ld.lld-22", "-shared --no-undefined code"),
    };
    output.listings.assembly.unwrap() + &report
}

fn assembly(program: &Program, architecture: &str) -> String {
    assemble(program, architecture, |_| {})
}

#[test]
fn a_checked_kernel_uses_global_memory_and_no_stack() {
    let program = kernel_program(Type::F64, |kernel, types, inputs| {
        let message = vec![Piece::Literal("bad index ".into()), Piece::Scalar(inputs.thread.clone())];
        let is_outside = inputs.thread.clone().binary(Ge, inputs.count.clone());
        kernel.when(is_outside, |kernel| kernel.push(Stmt::Halt { site: Expr::site(SITE), message }));
        let x = inputs.at(types, &inputs.thread);
        kernel.assign(&x, x.clone().load().binary(Mul, x.clone().load()).binary(Add, real(3.0, Type::F64)));
    });
    let ptx = assembly(&program, "sm_90");
    assert_has(
        &ptx,
        &[".entry k(", ".maxntid 128", "ld.global.", "fma.rn.f64", ".noreturn", "trap;", "steeple_halted"],
    );
    assert_lacks(&ptx, &[".local", "ld.global.nc.b64", "cumulative stack"]);
    let amd = assembly(&program, "gfx90a");
    assert_has(
        &amd,
        &["global_load_dwordx2", "v_fma", ".max_flat_workgroup_size: 128", ".wavefront_size: 64", "by_value"],
    );
    assert_has(&assemble(&program, "sm_80", |options| options.debug_info = true), &["\"a.chpl\"", ".loc\t1 7"]);
    assert_has(
        &assemble(&program, "gfx1100", |options| options.debug_info = true),
        &["\"a.chpl\"", ".wavefront_size: 32"],
    );
}

#[test]
fn division_and_roots_are_exact_unless_fast() {
    let program = kernel_program(Type::F32, |kernel, types, inputs| {
        let x = inputs.at(types, &inputs.thread);
        let roots = math("sqrt", &[x.clone().load()], Type::F32)
            .binary(Add, math("hypot", &[x.clone().load(), real(2.0, Type::F32)], Type::F32));
        kernel.assign(&x, x.clone().load().binary(Div, roots));
    });
    let ptx = assembly(&program, "sm_90");
    assert_has(&ptx, &["div.rn.f32", "sqrt.rn.f32"]);
    assert_lacks(&ptx, &["ftz", "approx"]);
    assert_has(&assemble(&program, "sm_90", |options| options.fast_math = true), &["approx.ftz.f32"]);
    assert_has(&assembly(&program, "gfx942"), &["v_div_fixup_f32"]);

    let options = DeviceOptions { architecture: "sm_90", ..Default::default() };
    assert_eq!(compile_device(&program, &options).unwrap_err(), Error::NeedsMathLibrary("hypot".into()));
}

#[test]
fn all_of_math_links_at_both_widths() {
    let unary = "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor ilogb isfinite \
        isinf isnan j0 j1 lgamma llrint llround log log10 log1p log2 logb lrint lround nearbyint rint round signbit \
        sin sinh sqrt tan tanh tgamma trunc y0 y1";
    let binary = "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder";
    for ty in [Type::F32, Type::F64] {
        let program = kernel_program(ty, |kernel, types, inputs| {
            let (x, y) = (inputs.at(types, &inputs.thread), inputs.at(types, &inputs.count).load());
            let exponent = kernel.var(Expr::zero(Type::I32)).address(types);
            let mut apply = |name, rest: &[Expr]| {
                kernel.assign(&x, math(name, &[&[x.clone().load()], rest].concat(), ty).binary(Add, y.clone()))
            };
            unary.split(' ').for_each(|name| apply(name, &[]));
            binary.split(' ').for_each(|name| apply(name, std::slice::from_ref(&y)));
            ["ldexp", "scalbn"].into_iter().for_each(|name| apply(name, std::slice::from_ref(&inputs.count)));
            apply("fma", &[y.clone(), y.clone()]);
            apply("remquo", &[y.clone(), exponent.clone()]);
            apply("frexp", &[exponent]);
            apply("modf", &[inputs.data]);
        });
        assert_lacks(&assembly(&program, "sm_90"), &[".extern"]);
        assert_has(&assembly(&program, "gfx90a"), &[".amdhsa_kernel k"]);
    }
}

#[test]
fn threads_cooperate() {
    use Intrinsic::*;
    let program = kernel_program(Type::F64, |kernel, types, inputs| {
        let tile = kernel.intrinsic(SharedMemory, &[Expr::i64(128)], inputs.data.ty);
        let mine = inputs.at(types, &inputs.thread).load();
        kernel.assign(&tile.clone().binary(Offset, inputs.thread.clone()).deref(types), mine);
        kernel.intrinsic(Barrier, &[], Type::VOID);
        let moved = kernel.intrinsic(
            WarpShuffle,
            &[
                tile.binary(Offset, inputs.thread.clone().binary(Xor, Expr::i64(1))).deref(types).load(),
                inputs.thread.clone().cast(Type::U32).binary(Shr, Expr::i64(1)),
            ],
            Type::F64,
        );
        kernel.intrinsic(WarpBarrier, &[Expr::int(0xffff, Type::U32)], Type::VOID);
        kernel.intrinsic(AtomicAdd, &[inputs.data.clone(), moved], Type::VOID);
        kernel.intrinsic(Fence, &[], Type::VOID);
        let votes = kernel.intrinsic(WarpBallot, &[inputs.thread.binary(Lt, inputs.count)], Type::U64);
        let clock = kernel.intrinsic(Clock, &[], Type::U64);
        kernel.print(&[votes, clock]);
    });
    let ptx = assembly(&program, "sm_90");
    assert_has(
        &ptx,
        &["st.shared", "1024 bytes smem", "shfl.sync.idx", "bar.warp.sync", "vote.sync.ballot", "fence.sc.gpu"],
    );
    assert_has(&ptx, &["global.add.f64", "%clock64", "steeple_log_used"]);
    for architecture in ["gfx90a:xnack-", "gfx942"] {
        assert_has(
            &assembly(&program, architecture),
            &["s_barrier", "ds_bpermute", "global_atomic_add_f64", "group_segment_fixed_size: 1024"],
        );
    }
    assert_has(&assembly(&program, "gfx1030"), &["ds_bpermute"]);
}

#[test]
fn every_atomic_assembles() {
    use Intrinsic::*;
    for ty in [Type::U8, Type::I32, Type::U64, Type::F32, Type::F64] {
        let program = kernel_program(ty, |kernel, _, inputs| {
            let mut value = kernel.intrinsic(AtomicLoad, std::slice::from_ref(&inputs.data), ty);
            let on_integers = [AtomicAnd, AtomicOr, AtomicXor, AtomicIncrement, AtomicDecrement];
            let on_integers = on_integers.into_iter().filter(|_| ![Type::F32, Type::F64].contains(&ty));
            for op in [AtomicExchange, AtomicAdd, AtomicSub, AtomicMin, AtomicMax].into_iter().chain(on_integers) {
                value = kernel.intrinsic(op, &[inputs.data.clone(), value], ty);
            }
            value = kernel.intrinsic(AtomicCompareExchange, &[inputs.data.clone(), value, Expr::zero(ty)], ty);
            kernel.intrinsic(AtomicStore, &[inputs.data, value], Type::VOID);
        });
        let ptx = assembly(&program, "sm_75");
        assert_has(&ptx, &["ld.relaxed.gpu", "st.relaxed.gpu"]);
        assert_lacks(&ptx, &[".sys"]);
        assert_has(&assembly(&program, "gfx1100"), &["global_atomic_cmpswap"]);
    }
}

#[test]
fn inner_loops_unroll_and_aligned_loads_widen() {
    let program = kernel_program(Type::F32, |kernel, types, inputs| {
        let aligned = inputs.data.clone().cast(Type::U64).binary(And, Expr::int(!15, Type::U64)).cast(inputs.data.ty);
        let quad = types.array(Type::F32, 4);
        let quads = aligned.cast(types.pointer(quad, PointerKind::Data));
        let sum = kernel.var(real(0.0, Type::F32));
        kernel.counted(inputs.count.clone(), |kernel, k, _| {
            let body = kernel.var(quads.binary(Offset, k).deref(types).load());
            let [a, b, c, d] = [0, 1, 2, 3].map(|index| body.clone().member(types, index).load());
            kernel.assign(&sum, sum.clone().load().binary(Add, a.binary(Mul, b)).binary(Add, c.binary(Mul, d)));
        });
        kernel.assign(&inputs.at(types, &inputs.thread), sum.load());
    });
    let ptx = assembly(&program, "sm_90");
    assert!(ptx.matches("ld.global.v4").count() >= 4, "{ptx}");
    assert_has(&assembly(&program, "gfx90a"), &["load_dwordx"]);
}

#[test]
fn large_locals_work_on_each_stack() {
    let program = kernel_program(Type::I64, |kernel, types, inputs| {
        let table = kernel.var(Expr::zero(types.array(Type::I64, 100)));
        kernel.assign(&table.clone().index(types, inputs.thread.clone()), Expr::i64(1));
        let (start, bytes) = (table.address(types), inputs.count);
        kernel.intrinsic(Intrinsic::MoveBytes, &[inputs.data, start, bytes], Type::VOID);
    });
    assert_has(&assembly(&program, "sm_90"), &["800 bytes stack frame"]);
    assert_has(&assembly(&program, "gfx942"), &["scratch_store"]);
}

#[test]
fn a_large_parameter_block_is_read_in_place() {
    let mut program = new_program();
    let (table, pointer) = (program.types.array(Type::F64, 600), program.types.reference(Type::F64));
    let block = record(&mut program, &[table, pointer]);
    let mut kernel = Builder::new("a loop:3", Linkage::Kernel(Kernel::default()), Type::VOID);
    let (block, types) = (kernel.param(block), &program.types);
    let thread = kernel.intrinsic(Intrinsic::ThreadIndex, &[Expr::i64(0)], Type::U32).cast(Type::I64);
    let entry = block.clone().member(types, 0).index(types, thread).load();
    kernel.assign(&block.member(types, 1).load().deref(types), entry);
    let mut main = Builder::main();
    main.var(address_of(kernel.finish(&mut program)));
    let program = main.finish_as_entry(program);
    let ptx = assembly(&program, "sm_90");
    assert_has(&ptx, &[".entry a_loop_3_0(", "[4808]", "st.global"]);
    assert_lacks(&ptx, &[".local", "steeple_log"]);
    assert_has(&assembly(&program, "gfx90a"), &[".private_segment_fixed_size: 0"]);
}

#[test]
fn impossible_targets_are_refused() {
    let program = kernel_program(Type::F32, |_, _, _| {});
    let error = |options| compile_device(&program, &options).unwrap_err().to_string();
    assert_has(&error(DeviceOptions { architecture: "sm_91", ..Default::default() }), &["'sm_91' is not"]);
    assert_has(
        &error(DeviceOptions { architecture: "gfx9", vendor: Vendor::Amd, ..Default::default() }),
        &["'gfx9' is not"],
    );
    let old = DeviceOptions { architecture: "sm_100", ptx_version_limit: Some(84), ..Default::default() };
    assert_eq!(error(old), "sm_100 needs PTX 8.6, and this CUDA toolkit stops at 8.4");
}
