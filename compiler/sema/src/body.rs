//! The function being emitted: its statements, temporaries, and the cleanups that its exits owe.

use std::mem::{replace, take};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::{
    Block, Expr, ExprKind, Function, Label, Linkage, Local, Piece, Place, PlaceKind, SiteId, Stmt, Type, UnaryOp,
};
use steeple_syntax::{Span, Symbol};

use crate::calls::InstanceId;
use crate::checker::{Check, Checker};
use crate::loops::Consumer;
use crate::names::{Mention, ScopeId};
use crate::objects::Construction;
use crate::stmts::SplitVariable;
use crate::types::Ty;
use crate::value::{Access, Operand, Value};

pub struct Body {
    pub id: u32,
    pub function: Function,
    pub instance: Option<InstanceId>,
    pub block: Block,
    pub frames: Vec<Frame>,
    /// Control cannot reach the next statement.
    pub diverged: bool,
    pub caller_site: Option<Local>,
    /// Where a throwing function stores its error, and the label that it then breaks to.
    pub error_exit: Option<(Local, Label)>,
    /// The variables of enclosing functions, by their scope and name.
    pub captured: FxHashMap<(ScopeId, Symbol), Value>,
    pub construction: Option<Construction>,
    /// By the span of each assignment that initialises one.
    pub split_variables: FxHashMap<Span, SplitVariable>,
    /// The mention after which a variable is dead, so that a copy from it there is a move.
    pub last_mentions: FxHashMap<Span, Local>,
    /// The last mention in the text of each variable that owns something; deferred if any of its mentions is.
    pub final_mentions: FxHashMap<Local, Mention>,
    /// How many frames enclose the declaration of each named variable.
    pub depths: FxHashMap<Local, usize>,
    /// The cleanups that moves have cancelled on this side of a conditional, with their frames and positions.
    pub released: Vec<(usize, usize, Cleanup)>,
    /// The `outer` locals of `On` frames that something reads.
    pub wanted_locales: Vec<Local>,
    pub out_formals: Vec<crate::calls::OutFormal>,
    /// What `__primitive("gpu set blockSize")` asked of the enclosing parallel loop.
    pub requested_block_size: Option<Expr>,
    /// The mentions of each name in the block that ends with the statement at this span.
    pub block_mentions: FxHashMap<Span, Rc<FxHashMap<Symbol, Vec<Mention>>>>,

    /// The loops whose iterators are being checked in place, outermost first.
    pub consumers: Vec<Consumer>,
    /// By the name in each user-defined reduce intent.
    pub reduction_objects: FxHashMap<Span, crate::loops::ReductionObjects>,
    /// It calls something that may resize an array.
    pub resizes: bool,
    pub is_recursive: bool,
    /// How many drops of values that may have a user's `deinit` it has.
    pub drops: usize,
    pub is_called_in_loop: bool,
    /// The labels that something breaks to.
    pub targeted: FxHashSet<Label>,
    /// The GPU attributes of the statement being checked.
    pub gpu: steeple_ir::GpuAttributes,
    /// The expression being assigned to or bound by `ref`, which picks among return intents.
    pub written_span: Option<Span>,
    /// The expression being bound by `const ref`.
    pub referenced_span: Option<Span>,
    /// The written expression is read first, as in `+=`, so it cannot change which field of a union is active.
    pub is_updating: bool,
    /// Checking an expression has made a field of a union active.
    pub has_activated_field: bool,
    /// Only the type of the expression is wanted, so it may change constants.
    pub is_unevaluated: bool,
    /// A user's operator is being weighed against a built-in one.
    pub is_choosing_operator: bool,
}

#[derive(Clone)]
pub struct Frame {
    pub kind: FrameKind,
    pub cleanups: Vec<Cleanup>,
}

#[derive(Clone, Copy)]
pub enum FrameKind {
    /// A block or a statement's temporaries: runs exactly once.
    Plain,
    /// May run any number of times.
    Branch,
    /// One side of an `if` or `select` statement.
    Side,
    /// The body of an `on`. The locals from `first_local` on are declared inside; `outer` holds the locale outside.
    On {
        first_local: usize,
        outer: Local,
    },
    Loop {
        name: Option<Symbol>,
        exit: Label,
    },
    /// One iteration of the nearest `Loop` below it.
    Iteration {
        next: Label,
    },
    /// An error is stored in `error`, then breaks to `handler`.
    Try {
        handler: Label,
        error: Local,
        catches_all: bool,
    },
    /// `try!`
    HaltOnError,
    /// The body of a task or a parallel loop, which only `end` leaves. Errors go to the task group in `group`.
    Task {
        end: Label,
        group: Local,
        construct: &'static str,
    },
}

#[derive(Clone)]
pub enum Cleanup {
    /// Statements that declare nothing, so that every exit can have a copy.
    Code { owner: Option<Local>, code: Block },
    /// Checked again at every exit.
    Action(Action),
}

pub type Action = Rc<dyn Fn(&mut Checker) -> Check<()>>;

impl Cleanup {
    pub fn owner(&self) -> Option<Local> {
        match self {
            Cleanup::Code { owner, .. } => *owner,
            Cleanup::Action(_) => None,
        }
    }
}

impl Body {
    pub fn new(id: u32, name: &str, site: SiteId) -> Body {
        Body {
            id,
            function: Function::new(name, site, Linkage::Internal),
            instance: None,
            block: Block::new(),
            frames: vec![Frame { kind: FrameKind::Plain, cleanups: Vec::new() }],
            diverged: false,
            caller_site: None,
            error_exit: None,
            captured: FxHashMap::default(),
            construction: None,
            split_variables: FxHashMap::default(),
            last_mentions: FxHashMap::default(),
            block_mentions: FxHashMap::default(),
            final_mentions: FxHashMap::default(),
            depths: FxHashMap::default(),
            released: Vec::new(),
            wanted_locales: Vec::new(),
            out_formals: Vec::new(),
            requested_block_size: None,
            consumers: Vec::new(),
            reduction_objects: FxHashMap::default(),
            resizes: false,
            is_recursive: false,
            drops: 0,
            is_called_in_loop: false,
            targeted: FxHashSet::default(),
            gpu: Default::default(),
            written_span: None,
            referenced_span: None,
            is_updating: false,
            has_activated_field: false,
            is_unevaluated: false,
            is_choosing_operator: false,
        }
    }
}

impl Checker<'_> {
    pub fn emit(&mut self, stmt: Stmt) {
        self.body.block.push(stmt);
    }

    pub fn label(&mut self) -> Label {
        self.body.function.add_label()
    }

    /// A local that some later statement will declare.
    pub fn reserve(&mut self, name: &str, ty: Type) -> Local {
        self.body.function.add_local(name, ty)
    }

    pub fn local(&self, local: Local) -> Place {
        Place::local(local, self.body.function.locals[local].ty)
    }

    pub fn declare(&mut self, name: &str, ty: Type, value: Option<Expr>) -> Local {
        let local = self.reserve(name, ty);
        self.emit(Stmt::Let(local, value));
        local
    }

    pub fn spill(&mut self, value: Expr) -> Place {
        let local = self.declare("", value.ty, Some(value));
        self.local(local)
    }

    /// The value that `expr` has now, cheap to repeat.
    pub fn snapshot(&mut self, expr: Expr) -> Expr {
        match expr.kind {
            ExprKind::Int(_) | ExprKind::Real(_) | ExprKind::Zero => expr,
            _ => self.spill(expr).load(),
        }
    }

    pub fn place_of(&mut self, operand: &Operand) -> Place {
        operand.place().cloned().unwrap_or_else(|| self.spill(operand.expr.clone()))
    }

    pub fn address_of(&mut self, operand: &Operand) -> Expr {
        self.place_of(operand).address(&mut self.program.types)
    }

    pub fn deref(&self, pointer: Expr) -> Place {
        pointer.deref(&self.program.types)
    }

    pub fn member_of(&self, aggregate: Expr, index: usize) -> Expr {
        aggregate.member(&self.program.types, index as u32)
    }

    /// Makes the operand denote the place or value that it does now, whatever is assigned later.
    pub fn pin(&mut self, operand: Operand) -> Operand {
        fn is_fixed(place: &Place) -> bool {
            match &place.kind {
                PlaceKind::Local(_) | PlaceKind::Global(_) => true,
                PlaceKind::Member(parent, _) => is_fixed(parent),
                _ => false,
            }
        }
        let expr = match operand.place() {
            Some(place) if is_fixed(place) => return operand,
            Some(_) => {
                let address = self.address_of(&operand);
                let pointer = self.snapshot(address);
                self.deref(pointer).load()
            }
            None => self.spill(operand.expr).load(),
        };
        Operand { expr, ..operand }
    }

    /// Evaluates what the operand computes, leaving only the final load of a place for later.
    pub fn settle(&mut self, mut operand: Operand) -> Operand {
        match &mut operand.expr.kind {
            ExprKind::Load(place) => self.settle_place(place),
            _ => operand.expr = self.snapshot(operand.expr),
        }
        operand
    }

    fn settle_place(&mut self, place: &mut Place) {
        match &mut place.kind {
            PlaceKind::Member(parent, _) => self.settle_place(parent),
            PlaceKind::Index(parent, index) => {
                self.settle_place(parent);
                *index = self.snapshot(index.clone());
            }
            PlaceKind::Element(element) => {
                for subscript in &mut element.subscripts {
                    *subscript = self.snapshot(subscript.clone());
                }
            }
            PlaceKind::Local(_) | PlaceKind::Global(_) | PlaceKind::Deref(_) => {}
        }
    }

    /// A stand-in of type `ty`, for code that is checked but not kept.
    pub fn placeholder(&mut self, ty: Ty) -> Check<Value> {
        let lowered = self.lower(ty)?;
        let pointer = self.program.types.reference(lowered);
        Ok(Operand::at(self.deref(Expr::zero(pointer)), ty, Access::Mutable).into())
    }

    /// Collects what `check` emits, rather than adding it to the current block.
    pub fn capture<T>(&mut self, check: impl FnOnce(&mut Self) -> Check<T>) -> Check<(Block, T)> {
        let outer = take(&mut self.body.block);
        let result = check(self);
        let inner = replace(&mut self.body.block, outer);
        Ok((inner, result?))
    }

    /// A block that may or may not run, with its own cleanups.
    pub fn branch(&mut self, check: impl FnOnce(&mut Self) -> Check<()>) -> Check<Block> {
        let diverged = replace(&mut self.body.diverged, false);
        let (block, ()) = self.capture(|c| c.framed(FrameKind::Branch, check))?;
        self.body.diverged = diverged;
        Ok(block)
    }

    pub fn when(&mut self, condition: Expr, check: impl FnOnce(&mut Self) -> Check<()>) -> Check<()> {
        let then = self.branch(check)?;
        self.emit(Stmt::If { condition, then, otherwise: Block::new() });
        Ok(())
    }

    /// Checks code for its types and params alone; whatever it emits is dropped.
    pub fn speculate<T>(&mut self, check: impl FnOnce(&mut Self) -> Check<T>) -> Check<T> {
        let frames = replace(&mut self.body.frames, vec![Frame { kind: FrameKind::HaltOnError, cleanups: Vec::new() }]);
        let saved = (take(&mut self.body.block), self.body.diverged, self.scope, take(&mut self.body.gpu));
        self.speculations += 1;
        let result = check(self);
        self.speculations -= 1;
        self.body.frames = frames;
        (self.body.block, self.body.diverged, self.scope, self.body.gpu) = saved;
        result
    }

    pub fn break_to(&mut self, label: Label) {
        self.body.targeted.insert(label);
        self.emit(Stmt::Break(label));
        self.body.diverged = true;
    }

    /// Emits what `check` does in a block that `label` leaves.
    pub fn labelled(&mut self, label: Label, check: impl FnOnce(&mut Self) -> Check<()>) -> Check<()> {
        let (block, ()) = self.capture(check)?;
        if self.body.targeted.contains(&label) {
            self.emit(Stmt::Block(label, block));
            self.body.diverged = false;
        } else {
            self.body.block.extend(block);
        }
        Ok(())
    }

    /// Whether the expression being checked is, or begins, one that is assigned to or bound by `ref`.
    pub fn is_written(&self) -> bool {
        self.body.written_span.is_some_and(|span| span.file == self.span.file && span.start == self.span.start)
    }

    pub fn halt(&mut self, message: Vec<Piece>) {
        let site = self.site();
        self.emit(Stmt::Halt { site, message });
    }

    pub fn halt_unless(&mut self, holds: Expr, message: &str) {
        self.halt_with_unless(holds, vec![Piece::Literal(format!("halt reached - {message}"))]);
    }

    pub fn halt_with_unless(&mut self, holds: Expr, message: Vec<Piece>) {
        let then = vec![Stmt::Halt { site: self.site(), message }];
        self.emit(Stmt::If { condition: holds.unary(UnaryOp::Not), then, otherwise: Block::new() });
    }

    /// Emits a whole other function, and returns it.
    pub fn in_new_body(
        &mut self,
        name: &str,
        span: Span,
        emit: impl FnOnce(&mut Self) -> Check<()>,
    ) -> Check<Function> {
        let inner = Body::new(self.body_count, name, self.site_of(span));
        self.body_count += 1;
        let (outer, scope) = (replace(&mut self.body, inner), self.scope);
        let result = emit(self);
        let inner = replace(&mut self.body, outer);
        self.scope = scope;
        result.map(|()| Function { body: inner.block, ..inner.function })
    }
}
