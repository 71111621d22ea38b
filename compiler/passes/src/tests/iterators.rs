use steeple_ir::visit::any_stmt;

use super::*;

fn iterator(e: &mut Emitter, params: &[Type], body: impl FnOnce(&mut Emitter, &[Place])) -> FunctionId {
    define(e, "iterator", params, Type::I64, |e, params| {
        e.function.is_iterator = true;
        body(e, params);
    })
}

/// Yields `base..base + 3`, and prints `-base` if abandoned.
fn three_from(e: &mut Emitter) -> FunctionId {
    iterator(e, &[Type::I64], |e, base| {
        e.counted(3, |e, at| yield_(e, at.plus(&base[0]), |e| print(e, base[0].times(-1))));
    })
}

fn close_loop(e: &mut Emitter, index: &Expr) {
    let ExprKind::Load(place) = &index.kind else { panic!("{index:?} is not a loop's index") };
    e.push(Stmt::CursorClose(place.root_local().unwrap()));
}

/// Opens a cursor, prints what each of `count` steps finds, and closes it.
fn step(e: &mut Emitter, iterator: FunctionId, args: Vec<Expr>, count: i64) {
    let cursor_type = e.program.types.intern(TypeKind::Cursor);
    let cursor = e.function.add_local("cursor", cursor_type);
    e.push(Stmt::CursorOpen { cursor, iterator, args });
    e.counted(count, |e, _| {
        let [index, found] = [Type::I64, Type::BOOL].map(|ty| e.declare(ty).root_local().unwrap());
        e.push(Stmt::CursorNext { cursor, index, found });
        e.when(e.place(found), |e| print(e, e.place(index)));
    });
    e.push(Stmt::CursorClose(cursor));
}

#[test]
fn returning_from_nested_loops_abandons_the_inner_iterator_first() {
    let program = compile(|e| {
        let three = three_from(e);
        iterate(e, three, vec![Expr::i64(10)], |e, outer| {
            iterate(e, three, vec![Expr::i64(20)], |e, inner| {
                print(e, outer.plus(&inner));
                e.when(inner.equals(21), |e| e.push(Stmt::Return(None)));
            });
        });
    });
    assert_eq!(interpret(&program), [30, 31, -20, -10]);
}

#[test]
fn a_cursor_abandons_only_a_suspended_iterator() {
    for (steps, expected) in [(0, &[][..]), (2, &[5, 6, -5]), (5, &[5, 6, 7])] {
        let program = compile(|e| {
            let three = three_from(e);
            step(e, three, vec![Expr::i64(5)], steps);
        });
        assert_eq!(interpret(&program), expected);
        let main = &program.functions[program.entry.unwrap()];
        assert!(!any_stmt(&main.body, &mut |stmt| matches!(stmt, Stmt::Call { .. })));
        assert!(main.locals.iter().all(|local| program.types.fields(local.ty).is_empty()), "the frame dissolves");
    }
}

#[test]
fn a_loop_that_closes_its_iterator_chooses_the_order_of_cleanup() {
    let program = compile(|e| {
        let own_id = e.program.functions.next_idx();
        let countdown = iterator(e, &[Type::I64], |e, depth| {
            let farewell = |e: &mut Emitter| print(e, depth[0].times(-1));
            yield_(e, &depth[0], farewell);
            iterate(e, own_id, vec![depth[0].minus(1)], |e, value| {
                yield_(e, &value, |e| {
                    close_loop(e, &value);
                    farewell(e);
                });
            });
        });
        let three = three_from(e);
        iterate(e, three, vec![Expr::i64(10)], |e, outer| {
            iterate(e, countdown, vec![Expr::i64(4)], |e, inner| {
                print(e, &inner);
                e.when(inner.equals(2), |e| {
                    close_loop(e, &inner);
                    print(e, 100);
                    close_loop(e, &outer);
                    print(e, 200);
                    e.push(Stmt::Return(None));
                });
            });
        });
    });
    assert_eq!(interpret(&program), [4, 3, 2, -2, -3, -4, 100, -10, 200]);
}

#[test]
fn a_yield_on_another_locale_moves_a_loop_body_but_not_a_cursor() {
    let print_here = |e: &mut Emitter| {
        let here = e.runtime("steeple_here", Vec::new(), Type::I32);
        print(e, here);
    };
    let program = compile(|e| {
        let remote = iterator(e, &[], |e, _| {
            let body = e.nested(|e| {
                parallel(e, 2, |e, at| {
                    print_here(e);
                    yield_(e, at.plus(10), print_here);
                })
            });
            e.push(Stmt::On { locale: Expr::int(7, Type::I32), body });
        });
        iterate(e, remote, Vec::new(), |e, _| print_here(e));
        step(e, remote, Vec::new(), 2);
        print_here(e);
    });
    assert_eq!(interpret(&program), [7, 7, 7, 7, 7, 10, 7, 11, 7, 0]);
    assert!(any_stmt(main_body(&program), &mut |stmt| matches!(stmt, Stmt::Parallel(_))));
}

#[test]
fn nested_loops_over_several_yields_do_not_grow_exponentially() {
    fn nest(e: &mut Emitter, iterator: FunctionId, depth: u32, total: &Place) {
        match depth {
            0 => e.assign(total, total.plus(1)),
            _ => iterate(e, iterator, Vec::new(), |e, _| nest(e, iterator, depth - 1, total)),
        }
    }
    let program = compile(|e| {
        let twice = iterator(e, &[], |e, _| (0..2).for_each(|value| yield_(e, value, |_| {})));
        let total = e.variable(0);
        nest(e, twice, 14, &total);
        print(e, total);
    });
    assert_eq!(interpret(&program), [1 << 14]);
    assert!(crate::calls::size(main_body(&program)) < 1 << 13);
}
