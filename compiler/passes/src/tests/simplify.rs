use steeple_ir::visit::any_stmt;

use super::interpreter::HALTED;
use super::*;

fn folded(value: Expr) -> Expr {
    let program = compile(|e| print(e, value));
    let [Stmt::Print(pieces)] = &main_body(&program)[..] else { panic!("{program}") };
    let [Piece::Scalar(value)] = &pieces[..] else { panic!("{program}") };
    value.clone()
}

#[test]
fn constants_fold_at_their_own_width_and_sign() {
    let (all_ones, real) = (Expr::int(-1, Type::U64), |x: f64, ty| Expr::new(ExprKind::Real(x.to_bits()), ty));
    assert_eq!(folded(Expr::int(200, Type::U8).plus(100)), Expr::int(44, Type::U8));
    assert_eq!(folded(Expr::int(i32::MAX.into(), Type::I32).plus(1)), Expr::int(i32::MIN.into(), Type::I32));
    assert_eq!(folded(all_ones.over(2)), Expr::int(i64::MAX, Type::U64));
    assert_eq!(folded(all_ones.times(&all_ones)), Expr::int(1, Type::U64));
    assert_eq!(folded(all_ones.below(1)), Expr::bool(false));
    assert_eq!(folded(Expr::i64(-7).modulo(2)), Expr::i64(-1));
    assert_eq!(folded(Expr::int(-8, Type::I32).op(BinaryOp::Shr, 33)), Expr::int(-4, Type::I32));
    assert_eq!(folded(Expr::int(-1, Type::I32).to(Type::U32)), Expr::int(u32::MAX.into(), Type::U32));
    assert_eq!(folded(Expr::i64(16_777_217).to(Type::F32)), real(16_777_216.0, Type::F32));
    assert_eq!(folded(real(f64::NAN, Type::F64).equals(real(f64::NAN, Type::F64))), Expr::bool(false));
    assert_eq!(folded(Expr::i64(1).over(0)), Expr::i64(1).over(0));
}

#[test]
fn a_record_passed_by_reference_to_a_small_procedure_disappears() {
    let program = compile(|e| {
        let range = e.record("range", vec![("low", Expr::i64(3)), ("high", Expr::i64(10))]);
        let pointer = e.reference(range.ty);
        let size = define(e, "size", &[pointer, Type::U32], Type::I64, |e, params| {
            let [low, high] = [0, 1].map(|field| e.member(&e.deref(&params[0]), field));
            e.when(high.below(&low), |e| e.push(Stmt::Return(Some(Expr::i64(0)))));
            e.push(Stmt::Return(Some(high.minus(low).plus(1))));
        });
        let args = vec![e.spill(range), Expr::site(e.function.site)];
        let size = e.call(Callee::Function(size), args, Type::I64);
        print(e, size);
    });
    let expected =
        "struct range$0 { low: i64, high: i64 }\n\nentry proc main#1(): void at test.chpl:1 {\n  print(8)\n}\n";
    assert_eq!(program.to_string(), expected);
}

#[test]
fn a_bounds_check_survives_without_its_value() {
    let program = compile(|e| {
        let array = e.array(Type::I64, vec![Expr::i64(1), Expr::i64(2)]);
        let array = e.variable(array);
        let element = checked_element(e, &array, Expr::i64(2));
        e.variable(element.times(0));
        print(e, 1);
    });
    assert_eq!(interpret(&program), [HALTED]);
}

#[test]
fn a_large_procedure_is_inlined_only_in_a_parallel_loop() {
    let program = compile(|e| {
        let large = define(e, "large", &[Type::I64], Type::VOID, |e, x| (0..50).for_each(|_| print(e, &x[0])));
        let outer = define(e, "outer", &[Type::I64], Type::VOID, |e, x| {
            (0..30).for_each(|_| drop(e.call(Callee::Function(large), vec![x[0].expr()], Type::VOID)));
        });
        e.call(Callee::Function(outer), vec![Expr::i64(0)], Type::VOID);
        parallel(e, 2, |e, at| drop(e.call(Callee::Function(outer), vec![at], Type::VOID)));
    });
    let [Stmt::Call { .. }, Stmt::Parallel(parallel)] = &main_body(&program)[..] else { panic!("{program}") };
    assert!(!any_stmt(&parallel.body, &mut |stmt| matches!(stmt, Stmt::Call { .. })));
}

#[test]
fn a_long_chain_of_temporaries_collapses() {
    let program = compile(|e| {
        let last = (0..50_000).fold(Expr::i64(0), |value, _| e.variable(value.plus(1)).load());
        print(e, last);
    });
    assert_eq!(main_body(&program)[..], [Stmt::Print(vec![Piece::Scalar(Expr::i64(50_000))])]);
}
