//! What host code computes.

use steeple_codegen::*;
use steeple_ir::BinaryOp::*;
use steeple_ir::*;

use crate::build::*;
use crate::tools::*;

/// Passes a value through a global, so that instructions compute what follows rather than the constant folder.
fn opaque(program: &mut Program, main: &mut Builder, value: Expr) -> Expr {
    let global = program.globals.push(Global { name: "g".into(), ty: value.ty, is_const: false });
    let place = Place { kind: PlaceKind::Global(global), ty: value.ty };
    main.assign(&place, value);
    place.load()
}

#[test]
fn arithmetic_is_defined_at_its_edges() {
    let (mut program, mut main) = (new_program(), Builder::main());
    let [least, minus_one, seven] = [i64::MIN, -1, 7].map(|value| opaque(&mut program, &mut main, Expr::i64(value)));
    let [nan, huge] = [f64::NAN, 1e30].map(|value| opaque(&mut program, &mut main, real(value, Type::F64)));
    let minus_seven = seven.clone().unary(UnaryOp::Negate);
    main.print(&[least.clone().binary(Div, minus_one.clone()), least.binary(Rem, minus_one.clone())]);
    main.print(&[minus_seven.clone().binary(Div, Expr::i64(2)), minus_seven.clone().binary(Rem, Expr::i64(2))]);
    main.print(&[seven.clone().binary(Shl, Expr::int(65, Type::U8)), minus_seven.binary(Shr, Expr::i64(1))]);
    main.print(&[minus_one.clone().cast(Type::U8).binary(Max, Expr::int(3, Type::U8)), seven.clone().cast(Type::BOOL)]);
    main.print(&[huge.clone().cast(Type::I32), nan.clone().cast(Type::I64), minus_one.cast(Type::U32).cast(Type::F64)]);
    main.print(&[math("isnan", &[huge.binary(Min, nan)], Type::BOOL), seven.clone().unary(UnaryOp::LeadingZeros)]);
    let seven_f32 = seven.clone().cast(Type::F32);
    main.print(&[
        seven_f32.clone().binary(Rem, real(4.0, Type::F32)),
        math("tgamma", std::slice::from_ref(&seven_f32), Type::F32),
    ]);
    main.print(&[
        math("ldexp", &[seven_f32.clone(), seven], Type::F32),
        Expr::new(ExprKind::Bitcast(seven_f32.into()), Type::U32),
    ]);
    let expected = format!(
        "{} 0\n-3 -1\n14 -4\n255 true\n{} 0 4.29497e+09\ntrue 61\n3 720\n896 {}\n",
        i64::MIN,
        i32::MAX,
        7f32.to_bits()
    );
    assert_prints(&main.finish_as_entry(program), Device::None, "", &expected);
}

#[test]
fn loops_break_and_halt() {
    let (mut program, mut main) = (new_program(), Builder::main());
    let sum = main.var(Expr::i64(0));
    main.counted(Expr::i64(-3), |main, _, _| main.print(&[Expr::bool(false)]));
    main.counted(Expr::i64(100), |main, i, outer| {
        main.counted(i.clone(), |main, j, _| {
            main.when(i.binary(Eq, Expr::i64(5)), |main| main.push(Stmt::Break(outer)));
            main.assign(&sum, sum.clone().load().binary(Add, j));
        })
    });
    let nil = Expr::zero(program.types.reference(Type::I64));
    let guarded = sum.clone().load().binary(Lt, Expr::i64(0)).select(nil.deref(&program.types).load(), sum.load());
    let message = vec![Piece::Text(text("sum is wrong"), Expr::i64(7)), Piece::Scalar(guarded)];
    main.push(Stmt::Halt { site: Expr::site(SITE), message });
    // 0 + 1 + 3 + 6
    assert_prints(&main.finish_as_entry(program), Device::None, "", "sum is 10 at a.chpl:7\n");
}

#[test]
fn aggregates_are_values() {
    for len in [2, 40] {
        let mut program = new_program();
        let row = program.types.array(Type::I64, len);
        let pair = record(&mut program, &[Type::BOOL, row, Type::VOID, row]);
        let at = |program: &Program, place: &Place, field| {
            place.clone().member(&program.types, field).index(&program.types, Expr::i64(1))
        };

        let mut bump = Builder::new("bump", Linkage::Internal, pair);
        let copy = bump.param(pair);
        bump.assign(&at(&program, &copy, 1), Expr::i64(99));
        bump.push(Stmt::Return(Some(copy.load())));
        let bump = bump.finish(&mut program);

        let mut main = Builder::main();
        let original = main.var(Expr::zero(pair));
        main.assign(&at(&program, &original, 1), Expr::i64(1));
        main.assign(&at(&program, &original, 3), Expr::i64(2));
        let swapped = [2, 3, 2, 1].map(|field| original.clone().member(&program.types, field).load());
        main.assign(&original, aggregate(pair, [Expr::bool(true)].into_iter().chain(swapped.into_iter().skip(1))));
        let bumped = main.call(&program, bump, &[original.clone().load()]);
        let flag = bumped.clone().member(&program.types, 0);
        let chosen = main.var(flag.clone().select(bumped, Expr::zero(pair)));
        main.print(&[
            flag,
            at(&program, &original, 1).load(),
            at(&program, &chosen, 1).load(),
            at(&program, &chosen, 3).load(),
        ]);
        assert_prints(&main.finish_as_entry(program), Device::None, "", "true 2 99 1\n");
    }
}

#[test]
fn atomics_give_the_old_value() {
    use Intrinsic::*;
    let (mut program, mut main) = (new_program(), Builder::main());
    let [number, flag] =
        [real(1.5, Type::F64), Expr::bool(false)].map(|value| main.var(value).address(&mut program.types));
    let olds = [
        main.intrinsic(AtomicAdd, &[number.clone(), real(2.0, Type::F64)], Type::F64),
        main.intrinsic(AtomicCompareExchange, &[number.clone(), real(3.5, Type::F64), real(9.0, Type::F64)], Type::F64),
        main.intrinsic(AtomicMin, &[number.clone(), real(4.0, Type::F64)], Type::F64),
        main.intrinsic(AtomicLoad, &[number], Type::F64),
        main.intrinsic(AtomicExchange, &[flag.clone(), Expr::bool(true)], Type::BOOL),
        main.intrinsic(AtomicLoad, &[flag], Type::BOOL),
    ];
    main.print(&olds);
    assert_prints(&main.finish_as_entry(program), Device::None, "", "1.5 3.5 9 4 false true\n");
}

#[test]
fn kernels_have_descriptors_and_run_on_the_cpu_device() {
    let mut program = new_program();
    let (block, pointer) = (record(&mut program, &[Type::U8, Type::I64]), program.types.reference(Type::I64));
    let mut kernel = Builder::new(
        "k",
        Linkage::Kernel(Kernel { launch_bound: Some(64), resident_blocks: None, cooperative: true }),
        Type::VOID,
    );
    let step = kernel.param(block).member(&program.types, 1).load();
    let total = kernel.intrinsic(Intrinsic::SharedMemory, &[Expr::i64(3)], pointer).deref(&program.types);
    kernel.assign(&total, total.clone().load().binary(Add, step));
    let thread = kernel.intrinsic(Intrinsic::ThreadIndex, &[Expr::i64(0)], Type::U32);
    let grid = kernel.intrinsic(Intrinsic::GridSize, &[Expr::i64(1)], Type::U32);
    kernel.print(&[thread, grid, total.load()]);
    let kernel = kernel.finish(&mut program);

    let launch = declare(&mut program, "launch", Linkage::Runtime, &[Type::RAW; 2], Type::VOID);
    let mut main = Builder::main();
    let params = main.var(aggregate(block, [Expr::zero(Type::U8), Expr::i64(10)])).address(&mut program.types);
    main.call(&program, launch, &[address_of(kernel), params.cast(Type::RAW)]);
    let program = main.finish_as_entry(program);
    assert_prints(&program, Device::Cpu, "", "k on 1: 1 64 32 0\n0 6 10\n1 6 20\n2 6 30\n");
    assert_prints(&program, Device::Gpu(Vendor::Amd), "", "k on 3: 1 64 32 0\n");
}

#[test]
fn header_fields_stay_in_registers_across_element_stores() {
    let mut program = new_program();
    let data = program.types.pointer(Type::F64, PointerKind::Data);
    let header = record(&mut program, &[data, Type::I64]);
    let mut fill = Builder::new("fill", Linkage::Export, Type::VOID);
    let header = fill.param(program.types.reference(header)).load().deref(&program.types);
    let [data, size] = [0, 1].map(|field| header.clone().member(&program.types, field).load());
    fill.counted(size.clone(), |fill, i, _| {
        fill.assign(&data.binary(Offset, i).deref(&program.types), size.cast(Type::F64))
    });
    fill.finish(&mut program);
    let (optimisation, emit) = (Optimisation::Full, Emit { assembly: true, llvm_ir: true, verification: true });
    let options = HostOptions { optimisation, emit, target_cpu: Some("x86-64-v3".into()), ..Default::default() };
    let listings = compile_host(&program, &options).unwrap().listings;
    assert_has(&listings.assembly.unwrap(), &["%ymm"]);
    assert_lacks(&listings.optimised_ir.unwrap(), &["memcheck"]);
}

#[test]
fn faults_are_errors() {
    let mut main = Builder::main();
    main.print(&[Expr::new(ExprKind::InKernel, Type::BOOL)]);
    let program = main.finish_as_entry(new_program());
    assert!(matches!(compile_host(&program, &HostOptions::default()), Err(Error::Internal(_))));
    let options = HostOptions { target_cpu: Some("z80".into()), ..Default::default() };
    assert!(matches!(compile_host(&program, &options), Err(Error::Unsupported(_))));
}
