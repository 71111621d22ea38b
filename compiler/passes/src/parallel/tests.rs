//! Lowers programs built by hand, and checks what their kernels capture and what the host has to do.

use steeple_ir::visit::{Node, any_stmt, walk_nodes};
use steeple_ir::*;
use steeple_syntax::{Severity, Span};

use crate::emit::{Emitter, Operand};
use crate::{Options, Report, Rewrite};

const SITE: SiteId = SiteId::from_raw_unchecked(0);

/// A program whose entry is what `build` emits.
fn program(build: impl FnOnce(&mut Emitter)) -> Program {
    let mut program = Program { uses_gpus: true, ..Program::default() };
    program.sites.push(Site { file: "dir/my-test.chpl".into(), line: 7, span: Span::default(), in_library: false });
    let mut e = Emitter::new(&mut program);
    let main = Function { result: Type::I32, ..e.blank("main", Linkage::Internal) };
    let main = e.build(main, |e, _| {
        build(e);
        e.push(Stmt::Return(Some(Expr::int(0, Type::I32))));
    });
    program.entry = Some(program.functions.push(main));
    program
}

fn lower(mut program: Program) -> (Program, Report) {
    let check = |program: &Program, level| {
        if let Err(fault) = program.verify(level) {
            panic!("{fault}\n{}", program.display_function(fault.function));
        }
    };
    check(&program, Level::NoIterators);
    let mut report = Report::default();
    // Each loop then has one kernel, with a thread for each iteration.
    let disabled = vec![Rewrite::LaunchChecks, Rewrite::DisjointArrays, Rewrite::Interleaving];
    super::lower(&mut program, &Options { gpu: true, disabled, ..Options::default() }, &mut report);
    check(&program, Level::Low);
    (program, report)
}

fn on_some_locale(e: &mut Emitter, build: impl FnOnce(&mut Emitter)) {
    let locale = global(e, Type::I32).load();
    let body = e.nested(build);
    e.push(Stmt::On { locale, body });
}

fn global(e: &mut Emitter, ty: Type) -> Place {
    Place { kind: PlaceKind::Global(e.program.globals.push(Global { name: "g".into(), ty, is_const: false })), ty }
}

fn structure(e: &mut Emitter, fields: &[(&str, Type)]) -> Type {
    e.program.types.add_struct("s", fields.iter().map(|&(name, ty)| Field { name: name.into(), ty }).collect())
}

/// A view of a global array of integers, reached through its header.
fn array(e: &mut Emitter, rank: u32) -> View {
    let row = e.program.types.array(Type::I64, rank);
    let layout = structure(e, &["first", "size", "stride", "step"].map(|name| (name, row)));
    let fields = [("data", e.program.types.pointer(Type::I64, PointerKind::Data)), ("layout", layout)];
    let header = structure(e, &fields);
    let handle = e.program.types.pointer(header, PointerKind::Object);
    let handle = global(e, handle);
    let header = e.deref(handle);
    View { data: e.member(&header, 0).load(), layout: e.member(&header, 1), rank, strided: false, unit_step: true }
}

fn element(view: &View, subscripts: &[Expr]) -> Place {
    let addressing = Addressing::CheckedIndex(Expr::site(SITE));
    let element = Element { view: view.clone(), subscripts: subscripts.into(), addressing };
    Place { kind: PlaceKind::Element(Box::new(element)), ty: Type::I64 }
}

fn forall(e: &mut Emitter, extents: &[i64], body: impl FnOnce(&mut Emitter, &[Expr], &mut Parallel)) {
    let axis = |extent: &i64| Axis { position: e.function.add_local("i", Type::I64), extent: extent.expr() };
    let mut parallel = Parallel {
        origin: SITE,
        site: Expr::site(SITE),
        kind: ParallelKind::Forall,
        axes: extents.iter().map(axis).collect(),
        reductions: Vec::new(),
        scan: None,
        start: Block::new(),
        body: Block::new(),
        finish: Block::new(),
        conclusion: Block::new(),
        gpu: GpuAttributes::default(),
    };
    let positions: Vec<_> = parallel.axes.iter().map(|axis| e.place(axis.position).load()).collect();
    parallel.body = e.nested(|e| body(e, &positions, &mut parallel));
    e.push(Stmt::Parallel(Box::new(parallel)));
}

fn sum(e: &mut Emitter, result: Local) -> Reduction {
    let [accumulator, other] = ["sum", "other"].map(|name| e.function.add_local(name, Type::I64));
    let total = e.place(accumulator);
    let identity = e.nested(|e| e.assign(&total, 0));
    let combine = e.nested(|e| e.assign(&total, total.plus(e.place(other))));
    Reduction { accumulator, identity, other, combine, result }
}

fn kernels(program: &Program) -> Vec<&Function> {
    program.functions.iter().filter(|function| matches!(function.linkage, Linkage::Kernel(_))).collect()
}

fn named<'a>(program: &'a Program, name: &str) -> &'a Function {
    program.functions.iter().find(|function| function.name == name).expect(name)
}

fn calls(program: &Program, caller: &Function, name: &str) -> bool {
    any_stmt(&caller.body, &mut |stmt| stmt.callee().is_some_and(|id| program.functions[id].name == name))
}

/// How many pointers and other values a kernel takes, besides the grid's origin.
fn parameters(program: &Program, kernel: &Function) -> (usize, usize) {
    let fields = &program.types.fields(kernel.locals[kernel.params[0]].ty)[1..];
    let pointers = fields.iter().filter(|field| program.types.pointee(field.ty).is_some()).count();
    (pointers, fields.len() - pointers)
}

fn divides(function: &Function) -> bool {
    let mut found = false;
    walk_nodes(&function.body, &mut |node| {
        found |= matches!(node, Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..), .. }));
    });
    found
}

#[test]
fn an_array_used_twice_is_one_view() {
    for rank in 1..=4 {
        let (program, report) = lower(program(|e| {
            let (view, scale) = (array(e, rank), global(e, Type::I64));
            on_some_locale(e, |e| {
                forall(e, &vec![9; rank as usize], |e, at, _| {
                    e.assign(&element(&view, at), element(&view, at).times(&scale));
                });
            });
        }));
        let [kernel] = kernels(&program)[..] else { panic!("expected one kernel") };
        assert_eq!(kernel.name, "chpl_gpu_kernel_my_HYPHEN_test_line_7_");
        let (firsts_and_sizes, steps, scale) = (2 * rank as usize, rank as usize - 1, 1);
        assert_eq!(parameters(&program, kernel), (1, firsts_and_sizes + steps + scale + usize::from(rank > 3)));
        assert_eq!(divides(kernel), rank > 3);
        assert!(!program.device_visible_heap && report.diagnostics.is_empty());
        assert!(calls(&program, named(&program, "main"), "steeple_stage"));
        assert!(!calls(&program, named(&program, "main.loop"), "steeple_get"));
    }
}

#[test]
fn a_loop_that_stays_on_the_host_has_no_kernel() {
    let (program, report) = lower(program(|e| {
        let view = View { strided: true, ..array(e, 2) };
        forall(e, &[9, 9], |e, at, _| e.assign(&element(&view, at), 1));
    }));
    assert!(kernels(&program).is_empty());
    assert_eq!(report.loops[0].ineligible, None);
}

#[test]
fn reductions_and_scans_are_one_kernel_each() {
    let (program, _) = lower(program(|e| {
        let (view, result) = (array(e, 2), e.define(0.expr()));
        on_some_locale(e, |e| {
            forall(e, &[9, 9], |e, at, parallel| {
                parallel.reductions.push(sum(e, result));
                let total = e.place(parallel.reductions[0].accumulator);
                e.assign(&total, total.plus(element(&view, at)));
            });
            forall(e, &[9, 9], |e, at, parallel| {
                let Reduction { accumulator, identity, other, combine, .. } = sum(e, result);
                let consume = e.nested(|e| e.assign(&element(&view, at), e.place(accumulator)));
                parallel.scan = Some(Scan { accumulator, identity, other, combine, consume });
                e.assign(&e.place(other), 1);
            });
        });
    }));
    let [reduction, scan] = kernels(&program)[..] else { panic!("expected two kernels") };
    assert_ne!(reduction.name, scan.name);
    assert_eq!(
        reduction.linkage,
        Linkage::Kernel(Kernel { launch_bound: Some(256), resident_blocks: None, cooperative: true })
    );
    assert!(!program.device_visible_heap);
}

#[test]
fn only_a_changing_path_needs_the_heap() {
    for moves in [false, true] {
        let (program, _) = lower(program(|e| {
            let class = structure(e, &[("n", Type::I64)]);
            let pointer = e.program.types.pointer(class, PointerKind::Object);
            let (view, object) = (array(e, 1), global(e, pointer));
            on_some_locale(e, |e| {
                forall(e, &[9], |e, at, _| {
                    e.assign(&element(&view, at), e.member(&e.deref(&object), 0));
                    if moves {
                        e.assign(&object, Expr::zero(pointer));
                    }
                });
            });
        }));
        assert_eq!(program.device_visible_heap, moves);
    }
}

#[test]
fn a_slice_taken_in_a_kernel_needs_only_the_whole_array() {
    let (program, _) = lower(program(|e| {
        let whole = array(e, 1);
        on_some_locale(e, |e| {
            forall(e, &[9], |e, at, _| {
                let data = e.bind(&whole.data).binary(BinaryOp::Offset, at[0].clone());
                e.assign(&element(&View { data, ..whole }, at), 1);
            });
        });
    }));
    assert!(!program.device_visible_heap);
}

#[test]
fn a_recursive_callee_gets_its_globals_from_the_kernel() {
    let (program, _) = lower(program(|e| {
        let limit = global(e, Type::I64);
        let id = e.program.functions.push(e.blank("descend", Linkage::Internal));
        e.rebuild(id, |e, _| {
            let depth = Place::local(e.function.add_param("depth", Type::I64), Type::I64);
            e.when(depth.below(&limit), |e| _ = e.call(Callee::Function(id), vec![depth.plus(1)], Type::VOID));
        });
        on_some_locale(e, |e| forall(e, &[9], |e, at, _| _ = e.call(Callee::Function(id), at.into(), Type::VOID)));
    }));
    assert_eq!(parameters(&program, kernels(&program)[0]), (0, 1));
}

#[test]
fn a_call_of_the_runtime_is_explained_unless_kernels_skip_it() {
    for is_skipped in [false, true] {
        let (program, report) = lower(program(|e| {
            let on_host =
                if is_skipped { Expr::new(ExprKind::InKernel, Type::BOOL).negated() } else { Expr::bool(true) };
            on_some_locale(e, |e| {
                forall(e, &[9], |e, _, parallel| {
                    parallel.gpu.assertion = Some(GpuAssertion::Eligible);
                    e.helper("log", vec![], |e, _| e.when(on_host, |e| _ = e.runtime("flush", vec![], Type::VOID)));
                });
            });
        }));
        assert_eq!(kernels(&program).len(), usize::from(is_skipped));
        let errors: Vec<_> = report.diagnostics.iter().filter(|each| each.severity == Severity::Error).collect();
        assert_eq!(errors.len(), usize::from(!is_skipped));
    }
}

#[test]
fn only_references_to_elements_are_wide() {
    let (program, _) = lower(program(|e| {
        let (view, variable) = (array(e, 1), e.variable(0));
        for (name, place) in [("far", element(&view, &[1.expr()])), ("near", variable)] {
            let args = vec![e.address(&place)];
            e.helper(name, args, |e, args| e.assign(&e.deref(&args[0]), 1));
        }
    }));
    assert!(calls(&program, named(&program, "far"), "steeple_put"));
    assert!(!calls(&program, named(&program, "near"), "steeple_put"));
}

#[test]
fn a_task_shares_only_what_can_change() {
    let (program, _) = lower(program(|e| {
        let (fixed, shared) = (e.variable(1), e.variable(0));
        let body = e.nested(|e| e.assign(&shared, &fixed));
        e.push(Stmt::Spawn { group: Expr::zero(Type::RAW), copies: Vec::new(), body });
    }));
    let task = named(&program, "main.task");
    let captures = program.types.pointee(task.locals[task.params[0]].ty).unwrap();
    let pointees: Vec<_> = program.types.fields(captures).iter().map(|field| program.types.pointee(field.ty)).collect();
    assert_eq!(pointees, [None, Some(Type::I64)]);
}
