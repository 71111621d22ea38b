//! Runs hand-built and random IR through the serial passes, and interprets the result.

mod interpreter;
mod iterators;
mod random;
mod simplify;

use steeple_ir::*;

use crate::emit::{Emitter, Operand};
use crate::{Options, PIPELINE, Report};
use interpreter::interpret;

#[test]
fn random_programs_print_the_same_after_the_passes() {
    for seed in 0..300 {
        let mut program = random::program(seed);
        let expected = interpret(&program);
        run_serial_passes(&mut program);
        assert_eq!(interpret(&program), expected, "seed {seed}");
    }
}

#[test]
fn the_verifier_names_the_broken_rule_and_statement() {
    let fault = |level, body: fn(&mut Emitter)| main_program(body).verify(level).unwrap_err().to_string();
    let mistyped = fault(Level::High, |e| {
        let variable = e.variable(1);
        e.assign(&variable, Expr::bool(true));
    });
    assert_eq!(mistyped, "in main: expected i64, found bool, at `%0 = true`");
    let out_of_scope = fault(Level::High, |e| {
        let mut inner = None;
        e.counted(2, |_, position| inner = Some(position));
        print(e, inner.unwrap());
    });
    assert_eq!(out_of_scope, "in main: local 0 is not in scope, at `print(%0)`");
    let declared_twice = fault(Level::High, |e| {
        let local = e.define(Expr::i64(1));
        e.push(Stmt::Let(local, None));
    });
    assert!(declared_twice.contains("declared twice"));
    assert!(fault(Level::High, |e| e.push(Stmt::Break(Label::new(0)))).contains("does not enclose"));
    assert!(fault(Level::High, |e| parallel(e, 2, |e, _| e.push(Stmt::Return(None)))).contains("nothing may leave"));
    assert!(fault(Level::Low, |e| parallel(e, 2, print)).contains("should have been lowered"));
}

fn run_serial_passes(program: &mut Program) {
    let options = Options { verify: true, ..Options::default() };
    crate::verify(program, &options, Level::High, "the test");
    for &(name, level, pass) in PIPELINE.iter().filter(|(name, ..)| *name != "parallel") {
        pass(program, &options, &mut Report::default());
        crate::verify(program, &options, level.max(Level::NoIterators), name);
    }
}

fn new_program() -> Program {
    let mut program = Program::default();
    program.sites.push(Site { file: "test.chpl".into(), line: 1, span: Default::default(), in_library: false });
    program
}

fn main_program(body: impl FnOnce(&mut Emitter)) -> Program {
    let mut program = new_program();
    program.entry = Some(define(&mut Emitter::new(&mut program), "main", &[], Type::VOID, |e, _| body(e)));
    program
}

/// The program whose `main` has this body, after the serial passes.
fn compile(body: impl FnOnce(&mut Emitter)) -> Program {
    let mut program = main_program(body);
    run_serial_passes(&mut program);
    program
}

fn define(
    e: &mut Emitter,
    name: &str,
    params: &[Type],
    result: Type,
    body: impl FnOnce(&mut Emitter, &[Place]),
) -> FunctionId {
    let mut function = Function { result, ..e.blank(name, Linkage::Internal) };
    let params: Vec<_> = params.iter().map(|&ty| Place::local(function.add_param("", ty), ty)).collect();
    let function = e.build(function, |e, _| body(e, &params));
    e.program.functions.push(function)
}

fn print(e: &mut Emitter, value: impl Operand) {
    e.push(Stmt::Print(vec![Piece::Scalar(value.expr())]));
}

fn yield_(e: &mut Emitter, value: impl Operand, abandon: impl FnOnce(&mut Emitter)) {
    let abandon = e.nested(abandon);
    e.push(Stmt::Yield { value: value.expr(), abandon });
}

fn iterate(e: &mut Emitter, iterator: FunctionId, args: Vec<Expr>, body: impl FnOnce(&mut Emitter, Expr)) {
    let index = e.function.add_local("", Type::I64);
    let body = e.nested(|e| body(e, e.place(index).load()));
    e.push(Stmt::Iterate { iterator, args, index, body });
}

fn parallel(e: &mut Emitter, extent: i64, body: impl FnOnce(&mut Emitter, Expr)) {
    let (position, origin) = (e.function.add_local("", Type::I64), e.function.site);
    let body = e.nested(|e| body(e, e.place(position).load()));
    e.push(Stmt::Parallel(Box::new(Parallel {
        origin,
        site: Expr::site(origin),
        kind: ParallelKind::Forall,
        axes: vec![Axis { position, extent: Expr::i64(extent) }],
        reductions: Vec::new(),
        scan: None,
        start: Block::new(),
        body,
        finish: Block::new(),
        conclusion: Block::new(),
        gpu: GpuAttributes::default(),
    })));
}

/// A bounds-checked element of an `Array` of two.
fn checked_element(e: &mut Emitter, array: &Place, index: Expr) -> Place {
    let rows = [("first", 0), ("size", 2), ("stride", 1), ("step", 1)];
    let rows = rows.map(|(name, entry)| (name, e.array(Type::I64, vec![Expr::i64(entry)])));
    let layout = e.record("layout", rows.into());
    let first = e.member(array, 0);
    let view = View { data: e.address(&first), layout: e.variable(layout), rank: 1, strided: false, unit_step: true };
    let addressing = Addressing::CheckedIndex(Expr::site(e.function.site));
    Place { kind: PlaceKind::Element(Box::new(Element { view, subscripts: vec![index], addressing })), ty: Type::I64 }
}

fn main_body(program: &Program) -> &Block {
    &program.functions[program.entry.unwrap()].body
}
