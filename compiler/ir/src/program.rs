//! A whole program: its functions, globals and source sites.

use index_vec::IndexVec;
use steeple_syntax::Span;

use crate::{Block, Type, Types};

index_vec::define_index_type! { pub struct FunctionId = u32; }
index_vec::define_index_type! { pub struct GlobalId = u32; }
index_vec::define_index_type! { pub struct Local = u32; }
index_vec::define_index_type! { pub struct Label = u32; }
index_vec::define_index_type! { pub struct SiteId = u32; }

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub types: Types,
    /// May hold functions that nothing calls.
    pub functions: IndexVec<FunctionId, Function>,
    pub globals: IndexVec<GlobalId, Global>,
    pub sites: IndexVec<SiteId, Site>,
    /// Takes nothing and returns the exit status as an `I32`.
    pub entry: Option<FunctionId>,
    /// The program asks for `here.gpus`. Without that, no locale is a GPU and no pointer is wide.
    pub uses_gpus: bool,
    /// Some kernel follows pointers that it loads, so the host's heap must be visible to devices. Set by the passes.
    pub device_visible_heap: bool,
    /// The operands of `require` that are not Chapel files, with the site of each.
    pub requires: Vec<(String, SiteId)>,
    /// The C text of each `extern` block.
    pub extern_blocks: Vec<(String, SiteId)>,
    /// For a struct that holds the layout of an array over an enum or `bool`, how each ordinal prints.
    pub index_names: Vec<(Type, Vec<String>)>,
}

/// A source line that messages name. At run time a site is its index, as a `U32`, since library code is given
/// the site of its caller.
#[derive(Clone, Debug)]
pub struct Site {
    pub file: String,
    pub line: u32,
    pub span: Span,
    pub in_library: bool,
}

/// Starts as zero bytes.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub ty: Type,
    /// Not written after its initialisation.
    pub is_const: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// For people; not unique, unless the linkage makes it a symbol.
    pub name: String,
    pub site: SiteId,
    pub linkage: Linkage,
    /// Passed by value; a reference is a `Ref` pointer.
    pub params: Vec<Local>,
    /// The types that a foreign macro takes, each with its position among all the arguments.
    pub type_arguments: Vec<(usize, Type)>,
    /// For an iterator, the type that it yields.
    pub result: Type,
    pub is_iterator: bool,
    /// Declared `inline`.
    pub inline: bool,
    pub purpose: Option<Purpose>,
    pub locals: IndexVec<Local, LocalDecl>,
    pub label_count: u32,
    pub body: Block,
}

/// What a function of the library does to rectangular arrays, for passes that reason about its calls. Each takes its
/// arrays or its domain first, by reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Returns an array whose header and buffer no other array shares.
    AllocateArray {
        /// Assigning to the domain resizes the array.
        resizable: bool,
        /// Each dimension's positions are its indices from `_low` to `_high`, compared as `I64`s.
        is_dense: bool,
    },
    /// Returns the buffer of a new array.
    AllocateElements,
    /// Ends an array whose elements need no dropping.
    DropArray,
    DropDomain,
    /// Exchanges the elements of two arrays, or halts if their shapes differ.
    SwapArrays,
}

#[derive(Clone, Debug)]
pub struct LocalDecl {
    /// Empty for a temporary.
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Linkage {
    /// Compiled for each processor that reaches it.
    Internal,
    /// Callable from C by its name.
    Export,
    /// Declared by the standard library or a pass; its name is a symbol of the runtime or of libc. Takes scalars
    /// and pointers only, accepts wide `Data` pointers as they are, and waits for devices itself if it must.
    Runtime,
    /// Declared by the user. The name may be a macro or an inline function of a required header.
    Foreign(Foreign),
    /// A GPU entry point with a unique name and one parameter, its block of captures. Made by the passes.
    Kernel(Kernel),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foreign {
    Function,
    /// A function that kernels may call too.
    DeviceFunction,
    /// Returns the value of the C constant of this name.
    Constant,
    /// Returns the address of the C variable of this name.
    Address,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kernel {
    /// The most threads that a block will have, when that is known.
    pub launch_bound: Option<u32>,
    /// How many such blocks should fit on a multiprocessor, which limits a thread's registers.
    pub resident_blocks: Option<u32>,
    /// Its threads wait for each other, so the `cpu` device runs them as fibres.
    pub cooperative: bool,
}

impl Site {
    /// Makes this the line that an internal error names, if it is the user's.
    pub fn mark(&self) {
        if !self.in_library {
            steeple_syntax::whereabouts::mark(self.span);
        }
    }
}

impl Function {
    pub fn new(name: impl Into<String>, site: SiteId, linkage: Linkage) -> Self {
        Function {
            name: name.into(),
            site,
            linkage,
            params: Vec::new(),
            type_arguments: Vec::new(),
            result: Type::VOID,
            is_iterator: false,
            inline: false,
            purpose: None,
            locals: IndexVec::new(),
            label_count: 0,
            body: Block::new(),
        }
    }

    pub fn add_local(&mut self, name: impl Into<String>, ty: Type) -> Local {
        self.locals.push(LocalDecl { name: name.into(), ty })
    }

    pub fn add_param(&mut self, name: impl Into<String>, ty: Type) -> Local {
        let local = self.add_local(name, ty);
        self.params.push(local);
        local
    }

    pub fn add_label(&mut self) -> Label {
        self.label_count += 1;
        Label::from_raw(self.label_count - 1)
    }
}
