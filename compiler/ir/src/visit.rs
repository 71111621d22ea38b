//! Traversals. Each is written once and exists in a shared form and a `_mut` form.
//!
//! A `for_each_*` method looks one level down. A `walk_*` function goes all the way, parents before children; in its
//! `_mut` form it goes on into whatever the callback left in place.

use rustc_hash::FxHashSet;

use crate::{Addressing, Callee, Expr, ExprKind, FunctionId, Label, Local, Piece, Place, PlaceKind, Stmt, View};

/// How a statement names a local outside any place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Declared by a `Let`, or bound by the statement.
    Declared,
    /// Declared earlier, and assigned by the statement.
    Written,
    /// Declared earlier, and read whole: a task's copy, or a cursor.
    Read,
}

macro_rules! traversals {
    (
        $node:ident, $block:ident, $operand:ident, $local:ident, $label:ident, $child:ident,
        $walk_stmts:ident, $walk_nodes:ident, $walk_locals:ident $(, $mut:tt)?
    ) => {
        /// An expression or a place.
        #[derive(Debug)]
        pub enum $node<'a> {
            Expr(&'a $($mut)? Expr),
            Place(&'a $($mut)? Place),
        }

        impl<'a> $node<'a> {
            /// The expressions and places that this one is made of.
            pub fn for_each_child(self, mut f: impl FnMut($node<'a>)) {
                match self {
                    Self::Expr(expr) => match &$($mut)? expr.kind {
                        ExprKind::Int(_) | ExprKind::Real(_) | ExprKind::Zero | ExprKind::Bytes(_) => {}
                        ExprKind::Function(_) | ExprKind::InKernel => {}
                        ExprKind::Load(place) | ExprKind::Address(place) => f(Self::Place(place)),
                        ExprKind::Unary(_, a) | ExprKind::Cast(a) | ExprKind::Bitcast(a) | ExprKind::Member(a, _) => {
                            f(Self::Expr(a))
                        }
                        ExprKind::Binary(_, a, b) => [a, b].into_iter().for_each(|x| f(Self::Expr(x))),
                        ExprKind::Select(a, b, c) => [a, b, c].into_iter().for_each(|x| f(Self::Expr(x))),
                        ExprKind::Aggregate(all) | ExprKind::Math(_, all) => {
                            IntoIterator::into_iter(all).map(Self::Expr).for_each(f)
                        }
                    },
                    Self::Place(place) => match &$($mut)? place.kind {
                        PlaceKind::Local(_) | PlaceKind::Global(_) => {}
                        PlaceKind::Deref(pointer) => f(Self::Expr(pointer)),
                        PlaceKind::Member(base, _) => f(Self::Place(base)),
                        PlaceKind::Index(base, index) => {
                            f(Self::Place(base));
                            f(Self::Expr(index));
                        }
                        PlaceKind::Element(element) => {
                            element.view.$child(&mut f);
                            IntoIterator::into_iter(&$($mut)? element.subscripts).map(Self::Expr).for_each(&mut f);
                            if let Addressing::CheckedIndex(site) = &$($mut)? element.addressing {
                                f(Self::Expr(site));
                            }
                        }
                    },
                }
            }
        }

        impl View {
            pub fn $child<'a>(&'a $($mut)? self, mut f: impl FnMut($node<'a>)) {
                f($node::Expr(&$($mut)? self.data));
                f($node::Place(&$($mut)? self.layout));
            }
        }

        impl Stmt {
            /// The blocks directly inside this statement. Each comes after those whose locals it sees.
            pub fn $block<'a>(&'a $($mut)? self, mut f: impl FnMut(&'a $($mut)? Vec<Stmt>)) {
                match self {
                    Stmt::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(f),
                    Stmt::Block(_, body)
                    | Stmt::Loop(_, body)
                    | Stmt::Counted { body, .. }
                    | Stmt::Iterate { body, .. }
                    | Stmt::Yield { abandon: body, .. }
                    | Stmt::On { body, .. }
                    | Stmt::Spawn { body, .. } => f(body),
                    Stmt::Parallel(parallel) => {
                        let crate::Parallel { reductions, scan, start, body, finish, conclusion, .. } = &$($mut)? **parallel;
                        for crate::Reduction { identity, combine, .. } in reductions {
                            [identity, combine].into_iter().for_each(&mut f);
                        }
                        [start, body].into_iter().for_each(&mut f);
                        if let Some(crate::Scan { identity, combine, consume, .. }) = scan {
                            [identity, combine, consume].into_iter().for_each(&mut f);
                        }
                        [finish, conclusion].into_iter().for_each(f);
                    }
                    _ => {}
                }
            }

            /// The expressions and places that this statement evaluates itself, all before any of its blocks.
            pub fn $operand<'a>(&'a $($mut)? self, mut f: impl FnMut($node<'a>)) {
                use $node::{Expr, Place};
                let pieces = |pieces: &'a $($mut)? Vec<Piece>, f: &mut dyn FnMut($node<'a>)| {
                    for piece in pieces {
                        match piece {
                            Piece::Literal(_) => {}
                            Piece::Scalar(value) => f(Expr(value)),
                            Piece::Text(text, length) => [text, length].into_iter().map(Expr).for_each(&mut *f),
                        }
                    }
                };
                match self {
                    Stmt::Let(_, Some(value))
                    | Stmt::Return(Some(value))
                    | Stmt::If { condition: value, .. }
                    | Stmt::Counted { count: value, .. }
                    | Stmt::Yield { value, .. }
                    | Stmt::On { locale: value, .. }
                    | Stmt::Spawn { group: value, .. } => f(Expr(value)),
                    Stmt::Assign(place, value) => {
                        f(Expr(value));
                        f(Place(place));
                    }
                    Stmt::Call { callee, args, .. } => {
                        if let Callee::Pointer(pointer) = callee {
                            f(Expr(pointer));
                        }
                        IntoIterator::into_iter(args).map(Expr).for_each(f);
                    }
                    Stmt::Iterate { args, .. } | Stmt::CursorOpen { args, .. } => {
                        IntoIterator::into_iter(args).map(Expr).for_each(f)
                    }
                    Stmt::Halt { site, message } => {
                        f(Expr(site));
                        pieces(message, &mut f);
                    }
                    Stmt::Print(message) => pieces(message, &mut f),
                    Stmt::Parallel(parallel) => {
                        let crate::Parallel { site, axes, gpu, .. } = &$($mut)? **parallel;
                        f(Expr(site));
                        for crate::Axis { extent, .. } in axes {
                            f(Expr(extent));
                        }
                        if let Some(size) = &$($mut)? gpu.block_size {
                            f(Expr(size));
                        }
                        if let Some((count, _)) = &$($mut)? gpu.iterations_per_thread {
                            f(Expr(count));
                        }
                    }
                    Stmt::Transfer { site, target, source } => {
                        f(Expr(site));
                        target.$child(&mut f);
                        source.$child(&mut f);
                    }
                    Stmt::Let(_, None) | Stmt::Return(None) | Stmt::Block(..) | Stmt::Loop(..) | Stmt::Break(_) => {}
                    Stmt::Unreachable | Stmt::Line(_) | Stmt::CursorNext { .. } | Stmt::CursorClose(_) => {}
                }
            }

            /// The locals that this statement names itself, apart from those in its operands and blocks.
            pub fn $local(&$($mut)? self, mut f: impl FnMut(&$($mut)? Local, Role)) {
                match self {
                    Stmt::Let(local, _)
                    | Stmt::Counted { position: local, .. }
                    | Stmt::Iterate { index: local, .. }
                    | Stmt::CursorOpen { cursor: local, .. } => f(local, Role::Declared),
                    Stmt::Call { result: Some(result), .. } => f(result, Role::Written),
                    Stmt::CursorNext { cursor, index, found } => {
                        f(cursor, Role::Read);
                        f(index, Role::Written);
                        f(found, Role::Written);
                    }
                    Stmt::CursorClose(cursor) => f(cursor, Role::Read),
                    Stmt::Spawn { copies, .. } => IntoIterator::into_iter(copies).for_each(|copy| f(copy, Role::Read)),
                    Stmt::Parallel(parallel) => {
                        let crate::Parallel { axes, reductions, scan, .. } = &$($mut)? **parallel;
                        for crate::Axis { position, .. } in axes {
                            f(position, Role::Declared);
                        }
                        for crate::Reduction { accumulator, other, result, .. } in reductions {
                            f(accumulator, Role::Declared);
                            f(other, Role::Declared);
                            f(result, Role::Written);
                        }
                        if let Some(crate::Scan { accumulator, other, .. }) = scan {
                            f(accumulator, Role::Declared);
                            f(other, Role::Declared);
                        }
                    }
                    _ => {}
                }
            }

            /// The label that this statement defines, or that it breaks to.
            pub fn $label(&$($mut)? self) -> Option<&$($mut)? Label> {
                match self {
                    Stmt::Block(label, _) | Stmt::Loop(label, _) | Stmt::Counted { label, .. } | Stmt::Break(label) => {
                        Some(label)
                    }
                    _ => None,
                }
            }
        }

        /// Every statement of a block, at any depth.
        pub fn $walk_stmts(block: &$($mut)? [Stmt], f: &mut impl FnMut(&$($mut)? Stmt)) {
            for stmt in block {
                f(stmt);
                stmt.$block(|inner| $walk_stmts(inner, f));
            }
        }

        /// Every expression and place of a block, at any depth.
        pub fn $walk_nodes(block: &$($mut)? [Stmt], f: &mut impl FnMut($node)) {
            $walk_stmts(block, &mut |stmt| stmt.$operand(|node| node.walk(f)));
        }

        /// Every mention of a local in a block, declarations included.
        pub fn $walk_locals(block: &$($mut)? [Stmt], f: &mut impl FnMut(&$($mut)? Local)) {
            $walk_stmts(block, &mut |stmt| {
                stmt.$operand(|node| {
                    node.walk(&mut |node| {
                        if let $node::Place(Place { kind: PlaceKind::Local(local), .. }) = node {
                            f(local);
                        }
                    })
                });
                stmt.$local(|local, _| f(local));
            });
        }
    };
}

#[rustfmt::skip]
traversals!(
    Node, for_each_block, for_each_operand, for_each_local, label, for_each_child,
    walk_stmts, walk_nodes, walk_locals
);
#[rustfmt::skip]
traversals!(
    NodeMut, for_each_block_mut, for_each_operand_mut, for_each_local_mut, label_mut, for_each_child_mut,
    walk_stmts_mut, walk_nodes_mut, walk_locals_mut, mut
);

impl Clone for Node<'_> {
    fn clone(&self) -> Self {
        *self
    }
}

impl Copy for Node<'_> {}

impl<'a> Node<'a> {
    /// This node and everything inside it.
    pub fn walk(self, f: &mut impl FnMut(Node<'a>)) {
        f(self);
        self.for_each_child(|child| child.walk(f));
    }

    /// Whether this node or anything inside it passes the test.
    pub fn any(self, test: &mut impl FnMut(Node<'a>) -> bool) -> bool {
        let mut found = test(self);
        self.for_each_child(|child| found = found || child.any(test));
        found
    }
}

impl NodeMut<'_> {
    pub fn reborrow(&mut self) -> NodeMut<'_> {
        match self {
            NodeMut::Expr(expr) => NodeMut::Expr(expr),
            NodeMut::Place(place) => NodeMut::Place(place),
        }
    }

    /// This node and everything inside it.
    pub fn walk(mut self, f: &mut impl FnMut(NodeMut)) {
        f(self.reborrow());
        self.for_each_child(|child| child.walk(f));
    }

    /// As `walk`, but children first, so the callback never sees what it has put in.
    pub fn walk_up(mut self, f: &mut impl FnMut(NodeMut)) {
        self.reborrow().for_each_child(|child| child.walk_up(f));
        f(self);
    }
}

impl Stmt {
    /// The function that this statement calls, iterates or opens.
    pub fn callee(&self) -> Option<FunctionId> {
        match *self {
            Stmt::Call { callee: Callee::Function(id), .. }
            | Stmt::Iterate { iterator: id, .. }
            | Stmt::CursorOpen { iterator: id, .. } => Some(id),
            _ => None,
        }
    }
}

impl Place {
    /// The local, global, dereference or element that this place is a part of.
    pub fn root(&self) -> &Place {
        match &self.kind {
            PlaceKind::Member(base, _) | PlaceKind::Index(base, _) => base.root(),
            _ => self,
        }
    }

    /// The local whose own storage holds this place.
    pub fn root_local(&self) -> Option<Local> {
        match self.root().kind {
            PlaceKind::Local(local) => Some(local),
            _ => None,
        }
    }
}

/// Every function that a block calls, iterates, opens or takes the address of.
pub fn walk_callees(block: &[Stmt], f: &mut impl FnMut(FunctionId)) {
    walk_stmts(block, &mut |stmt| {
        stmt.callee().into_iter().for_each(&mut *f);
        stmt.for_each_operand(|node| {
            node.walk(&mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Function(id), .. }) = node {
                    f(*id);
                }
            })
        });
    });
}

/// Whether any statement of a block, at any depth, passes the test.
pub fn any_stmt(block: &[Stmt], test: &mut impl FnMut(&Stmt) -> bool) -> bool {
    block.iter().any(|stmt| {
        let mut found = test(stmt);
        stmt.for_each_block(|inner| found = found || any_stmt(inner, test));
        found
    })
}

/// Replaces each statement with whatever the callback appends for it. Inner blocks come first, and nothing appended
/// is visited.
pub fn rewrite_stmts(block: &mut Vec<Stmt>, f: &mut impl FnMut(Stmt, &mut Vec<Stmt>)) {
    for mut stmt in std::mem::replace(block, Vec::with_capacity(block.len())) {
        stmt.for_each_block_mut(|inner| rewrite_stmts(inner, f));
        f(stmt, block);
    }
}

/// The labels of the blocks and loops within `block`. A `Break` to any other leaves it.
pub fn own_labels(block: &[Stmt]) -> FxHashSet<Label> {
    let mut labels = FxHashSet::default();
    walk_stmts(block, &mut |stmt| labels.extend(stmt.label().filter(|_| !matches!(stmt, Stmt::Break(_))).copied()));
    labels
}
