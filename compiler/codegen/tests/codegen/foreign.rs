//! Calls to and from C, with clang as the judge of the ABI.

use steeple_codegen::*;
use steeple_ir::*;

use crate::build::*;
use crate::tools::*;

const FUNCTION: Linkage = Linkage::Foreign(Foreign::Function);

/// C calls an export that calls C, each passing two records after enough scalars to run out of registers.
#[test]
fn records_follow_the_c_abi() {
    let shapes: [(&[Type], &str); 6] = [
        (&[Type::F32; 3], "float a, b, c;"),
        (&[Type::U8, Type::F32, Type::F64], "uint8_t a; float b; double c;"),
        (&[Type::F32, Type::F32, Type::I32], "float a, b; int32_t c;"),
        (&[Type::I32, Type::I32, Type::I64], "int32_t a, b; int64_t c;"),
        (&[Type::U8; 3], "uint8_t a, b, c;"),
        (&[Type::I64, Type::F64, Type::I32], "int64_t a; double b; int32_t c;"),
    ];
    let (mut program, mut main, mut c) = (new_program(), Builder::main(), String::new());
    let scalars = [[Type::I64; 3].as_slice(), &[Type::F64; 5]].concat();
    for (n, (fields, members)) in shapes.into_iter().enumerate() {
        let ty = record(&mut program, fields);
        let params = [&scalars[..], &[ty, ty, Type::I64, Type::F64]].concat();
        let inner = declare(&mut program, &format!("inner{n}"), FUNCTION, &params, ty);
        let mut export = Builder::new(&format!("export{n}"), Linkage::Export, ty);
        let args: Vec<_> = params.iter().map(|&ty| export.param(ty).load()).collect();
        let result = export.call(&program, inner, &args);
        export.push(Stmt::Return(Some(result)));
        export.finish(&mut program);
        let outer = declare(&mut program, &format!("outer{n}"), FUNCTION, &[], ty);
        let result = main.call(&program, outer, &[]);
        main.print(&[0, 1, 2].map(|field| result.clone().member(&program.types, field)));
        c += &format!(
            "typedef struct {{ {members} }} R{n};
            #define PARAMS(R) long i, long j, long k, double v, double w, double x, double y, double z, R p, R q, long l, double t
            R{n} export{n}(PARAMS(R{n}));
            R{n} inner{n}(PARAMS(R{n})) {{ return (R{n}){{p.a + q.c + l, p.b + q.b + t, p.c * q.a + k + z}}; }}
            R{n} outer{n}(void) {{ return export{n}(0, 0, 1, 0, 0, 0, 0, 2, (R{n}){{1, 2, 3}}, (R{n}){{4, 6, 8}}, 10, 20); }}\n"
        );
    }
    assert_prints(&main.finish_as_entry(program), Device::None, &c, &"19 28 15\n".repeat(shapes.len()));
}

#[test]
fn one_symbol_serves_several_signatures() {
    let (mut program, mut main) = (new_program(), Builder::main());
    let byte = program.types.intern(TypeKind::Int { bits: 8, signed: true });
    for args in
        [vec![text("%g %g\n"), real(1.5, Type::F64), real(2.5, Type::F32)], vec![text("%d\n"), Expr::int(-3, byte)]]
    {
        let params: Vec<_> = args.iter().map(|arg| arg.ty).collect();
        let printf = declare(&mut program, "printf", FUNCTION, &params, Type::I32);
        main.call(&program, printf, &args);
    }
    let labs = declare(&mut program, "labs", Linkage::Runtime, &[Type::I64], Type::I64);
    let four = main.call_as(Callee::Pointer(address_of(labs)), &[Expr::i64(-4)], Type::I64);
    let counter = declare(&mut program, "counter", Linkage::Foreign(Foreign::Address), &[], Type::RAW);
    let counter = main.call(&program, counter, &[]).cast(program.types.reference(Type::I32));
    main.print(&[four, counter.deref(&program.types).load()]);
    let program = main.finish_as_entry(program);
    assert_eq!(foreign_shim(&program, false), None);
    assert_prints(&program, Device::None, "int counter = 5;", "1.5 2.5\n-3\n4 5\n");
}

#[test]
fn the_shim_reaches_macros_and_inline_functions() {
    let (mut program, mut main) = (new_program(), Builder::main());
    program.requires.push(("point.h".into(), SITE));
    let point = record(&mut program, &[Type::I32, Type::F64]);
    program.types.structs.last_mut().unwrap().c_name = Some("struct point".into());
    let pointer = program.types.reference(point);
    let limit = declare(&mut program, "LIMIT", Linkage::Foreign(Foreign::Constant), &[], Type::I32);
    let origin = declare(&mut program, "origin", Linkage::Foreign(Foreign::Address), &[], pointer);
    let moved = declare(&mut program, "moved", FUNCTION, &[point, Type::I32], point);
    let x_of = declare(&mut program, "X_OF", FUNCTION, &[pointer], Type::I64);

    let (limit, origin) = (main.call(&program, limit, &[]), main.call(&program, origin, &[]));
    let moved = main.call(&program, moved, &[origin.clone().deref(&program.types).load(), limit]);
    let x = main.call(&program, x_of, &[origin]);
    main.print(&[x, moved.clone().member(&program.types, 0), moved.member(&program.types, 1)]);
    let header = "#define LIMIT 40\n#define X_OF(p) (p)->x\nstatic struct point { int x; double y; } origin = {2, 0.5};
        static inline struct point moved(struct point p, int by) { p.x += by; return p; }";
    assert_prints(&main.finish_as_entry(program), Device::None, header, "2 42 0.5\n");
}

#[test]
fn only_identifiers_reach_the_shim() {
    let (mut program, mut main) = (new_program(), Builder::main());
    let constant = declare(&mut program, "1 + 2", Linkage::Foreign(Foreign::Constant), &[], Type::I32);
    main.call(&program, constant, &[]);
    let program = main.finish_as_entry(program);
    assert_eq!(foreign_shim(&program, true), None);
    let error = compile_host(&program, &HostOptions::default()).unwrap_err();
    assert_eq!(error.to_string(), "the extern name '1 + 2' is not a C identifier");
}
