//! The call graph: which functions each module holds, and which of them are worth optimising.

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, walk_callees, walk_nodes, walk_stmts};
use steeple_ir::{Callee, Expr, ExprKind, FunctionId, Intrinsic, Linkage, Program, Stmt};

/// Every shared allocation starts at a multiple of this, which allows the widest loads.
pub const SHARED_ALIGN: u32 = 16;

/// Whether the host can launch any kernel. If not, there is no need to compile for a device.
pub fn has_kernels(program: &Program) -> bool {
    !Reach::of_host(program, false).kernels.is_empty()
}

/// Each kernel that the host can launch, and the bytes of shared memory that a block of it needs.
pub fn shared_memory_needs(program: &Program) -> impl Iterator<Item = (FunctionId, u64)> {
    let kernels = Reach::of_host(program, false).kernels;
    kernels.into_iter().map(|kernel| (kernel, Reach::new(program, [kernel], true).shared_bytes()))
}

pub struct Reach<'c> {
    program: &'c Program,
    enters_kernels: bool,
    finished: FxHashMap<FunctionId, bool>,
    /// Callees come before their callers, except around a cycle.
    pub functions: Vec<FunctionId>,
    /// The kernels met, whether or not they were entered.
    pub kernels: Vec<FunctionId>,
    /// At least one function of every cycle.
    pub recursive: Vec<FunctionId>,
}

impl<'c> Reach<'c> {
    pub fn of_host(program: &'c Program, enters_kernels: bool) -> Self {
        Reach::new(program, exports(program).chain(program.entry), enters_kernels)
    }

    pub fn new(program: &'c Program, roots: impl IntoIterator<Item = FunctionId>, enters_kernels: bool) -> Self {
        let (functions, kernels, recursive) = Default::default();
        let mut reach =
            Reach { program, enters_kernels, finished: FxHashMap::default(), functions, kernels, recursive };
        roots.into_iter().for_each(|root| reach.visit(root));
        reach
    }

    fn visit(&mut self, id: FunctionId) {
        if let Some(&finished) = self.finished.get(&id) {
            self.recursive.extend((!finished).then_some(id));
            return;
        }
        let function = &self.program.functions[id];
        let is_kernel = matches!(function.linkage, Linkage::Kernel(_));
        self.kernels.extend(is_kernel.then_some(id));
        if !is_kernel || self.enters_kernels {
            self.finished.insert(id, false);
            walk_callees(&function.body, &mut |callee| self.visit(callee));
            self.functions.push(id);
        }
        self.finished.insert(id, true);
    }

    /// The functions that code outside this module, or a call through a pointer, may enter.
    pub fn escaping(&self) -> FxHashSet<FunctionId> {
        let mut escaping: FxHashSet<_> = exports(self.program).collect();
        for &id in &self.functions {
            walk_nodes(&self.program.functions[id].body, &mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Function(id), .. }) = node {
                    escaping.insert(*id);
                }
            });
        }
        escaping
    }

    /// The shared memory that a block needs to run all of these functions.
    pub fn shared_bytes(&self) -> u64 {
        let mut total = 0;
        for function in self.functions.iter().map(|&id| &self.program.functions[id]) {
            walk_stmts(&function.body, &mut |stmt| {
                if let Stmt::Call { result: Some(result), callee: Callee::Intrinsic(Intrinsic::SharedMemory), args } =
                    stmt
                {
                    let bytes = shared_allocation_bytes(self.program, function.locals[*result].ty, args);
                    total += bytes.unwrap_or(0).next_multiple_of(SHARED_ALIGN.into());
                }
            });
        }
        total
    }
}

/// The size of one `SharedMemory`, from its result type and arguments.
pub fn shared_allocation_bytes(program: &Program, pointer: steeple_ir::Type, args: &[Expr]) -> Option<u64> {
    let count = u64::try_from(args.first()?.as_int()?).ok()?;
    count.checked_mul(program.types.size(program.types.pointee(pointer)?))
}

fn exports(program: &Program) -> impl Iterator<Item = FunctionId> {
    program.functions.iter_enumerated().filter(|(_, function)| function.linkage == Linkage::Export).map(|(id, _)| id)
}
