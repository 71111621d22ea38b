//! C wrappers that give a plain symbol to each foreign name that may be a macro or an inline function.

use std::collections::BTreeSet;

use steeple_ir::{Foreign, Function, FunctionId, Linkage, Program, Type, TypeKind, Types};

use crate::emit::math_name;
use crate::error::{Error, Result};
use crate::layout::{has_hidden_bytes, is_scalar};
use crate::reach::Reach;
use crate::unit::identifier;

/// Chapel programs use these headers' names without requiring them. The text is valid as C, C++, CUDA and HIP.
pub const C_PREAMBLE: &str = include_str!("shim.h");

/// C source that the host's object needs, if any: a plain symbol for each foreign name that may be a macro or an
/// inline function. The caller puts the `#include`s and the text of the `extern` blocks before it.
///
/// A name that is not a C identifier is left out; [`compile_host`](crate::compile_host) reports it.
pub fn foreign_shim(program: &Program, command_line_headers: bool) -> Option<String> {
    let wrapped = Shim::new(program, command_line_headers).wrapped(program, Reach::of_host(program, true));
    let mut text = String::new();
    for name in BTreeSet::from_iter(wrapped.iter().map(|&id| &program.functions[id]).filter_map(device_name)) {
        text += &format!("#ifndef {name}\nSTEEPLE_HOST_FALLBACK({name})\n#endif\n");
    }
    text.extend(wrapped.into_iter().filter_map(|id| wrapper(program, id, "").ok()));
    (!text.is_empty()).then(|| C_PREAMBLE.to_owned() + &text)
}

/// As [`foreign_shim`], in CUDA or HIP, for the functions that kernels call.
pub fn device_shim(program: &Program) -> Option<String> {
    let reach = Reach::new(program, Reach::of_host(program, false).kernels, true);
    let wrapped = Shim::for_device(true).wrapped(program, reach).into_iter();
    let text: String =
        wrapped.filter_map(|id| wrapper(program, id, "__attribute__((device, always_inline)) ").ok()).collect();
    (!text.is_empty()).then(|| C_PREAMBLE.to_owned() + &text)
}

fn device_name(function: &Function) -> Option<&str> {
    c_symbol(function).ok().filter(|_| function.linkage == Linkage::Foreign(Foreign::DeviceFunction))
}

/// Whether a file of this name is included in the shim.
pub fn is_header(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| ["h", "hh", "hpp", "cuh", "cu", "hip"].contains(&extension))
}

/// Decides which names go through a wrapper.
#[derive(Default)]
pub struct Shim {
    has_headers: bool,
    is_for_device: bool,
}

impl Shim {
    pub fn new(program: &Program, command_line_headers: bool) -> Shim {
        let requires_header = program.requires.iter().any(|(name, _)| is_header(name));
        let has_headers = command_line_headers || requires_header || !program.extern_blocks.is_empty();
        Shim { has_headers, is_for_device: false }
    }

    pub fn for_device(has_headers: bool) -> Shim {
        Shim { has_headers, is_for_device: true }
    }

    fn wrapped(&self, program: &Program, reach: Reach) -> Vec<FunctionId> {
        reach.functions.into_iter().filter(|&id| self.wraps(program, &program.functions[id])).collect()
    }

    pub fn wraps(&self, program: &Program, function: &Function) -> bool {
        let types = &program.types;
        match function.linkage {
            // Kernels have math.h from the GPU's own library.
            _ if self.is_for_device => {
                self.has_headers && device_name(function).is_some_and(|name| math_name(name).is_none())
            }
            Linkage::Foreign(Foreign::Constant) => true,
            // A macro for a thread-local variable, whatever the headers.
            Linkage::Foreign(Foreign::Address) => self.has_headers || function.name == "errno",
            // C cannot pass an aggregate whose type has no name there, but the ABI can.
            Linkage::Foreign(Foreign::Function | Foreign::DeviceFunction) => {
                let mut params = function.params.iter().map(|&param| function.locals[param].ty);
                let needs_c = !function.type_arguments.is_empty()
                    || params.clone().chain([function.result]).any(|ty| has_hidden_bytes(types, ty));
                needs_c || self.has_headers && params.all(|ty| is_scalar(types, ty) || c_name(types, ty).is_some())
            }
            _ => false,
        }
    }
}

/// The name of a function that is defined elsewhere, provided that C can spell it.
pub fn c_symbol(function: &Function) -> Result<&str> {
    let name = &function.name;
    if identifier(name) != *name {
        return Err(Error::Unsupported(format!("the extern name '{name}' is not a C identifier")));
    }
    Ok(name)
}

pub fn wrapper_symbol(program: &Program, id: FunctionId) -> Result<String> {
    Ok(format!("steeple_foreign_{}_{}", id.raw(), c_symbol(&program.functions[id])?))
}

fn wrapper(program: &Program, id: FunctionId, attributes: &str) -> Result<String> {
    let (function, types) = (&program.functions[id], &program.types);
    let symbol = wrapper_symbol(program, id)?;
    let (name, result) = (&function.name, function.result);
    let same_size = |c: &str, ty| {
        let message = format!("a record that '{name}' takes or gives must have the size that it has in C");
        format!("  STEEPLE_ASSERT(sizeof({c}) == {}, \"{message}\");\n", types.size(ty))
    };

    let (mut params, mut args, mut body) = (Vec::new(), Vec::new(), String::new());
    let returns_aggregate = !is_scalar(types, result) && types.size(result) > 0;
    params.extend(returns_aggregate.then(|| "void *steeple_result".to_owned()));
    for (index, &param) in function.params.iter().enumerate() {
        let (ty, arg) = (function.locals[param].ty, format!("steeple_{index}"));
        params.push(format!("{} {arg}", scalar_spelling(types, ty).unwrap_or_else(|| "void *".into())));
        args.push(match (types.pointee(ty), c_name(types, ty)) {
            (Some(pointee), _) => format!("STEEPLE_POINTER({}, {arg})", pointee_spelling(types, pointee)),
            (_, Some(record)) => {
                body += &same_size(record, ty);
                format!("*({record} *){arg}")
            }
            _ => arg,
        });
    }
    for &(position, ty) in &function.type_arguments {
        let is_named = is_scalar(types, ty) || c_name(types, ty).is_some();
        args.insert(position, if is_named { pointee_spelling(types, ty) } else { format!("char[{}]", types.size(ty)) });
    }
    let value = match function.linkage {
        Linkage::Foreign(Foreign::Constant) => name.clone(),
        Linkage::Foreign(Foreign::Address) => format!("&{name}"),
        _ => format!("{name}({})", args.join(", ")),
    };
    let returned = scalar_spelling(types, result);
    body += &match &returned {
        Some(scalar) => format!("  return ({scalar})({value});\n"),
        None if returns_aggregate => format!(
            "  __typeof__({value}) steeple_value = {value};\n{}  __builtin_memcpy(steeple_result, &steeple_value, sizeof steeple_value);\n",
            same_size("steeple_value", result)
        ),
        None => format!("  {value};\n"),
    };
    let params = if params.is_empty() { "void".into() } else { params.join(", ") };
    Ok(format!(
        "\nSTEEPLE_WRAPPER {attributes}{} {symbol}({params}) {{\n{body}}}\n",
        returned.as_deref().unwrap_or("void")
    ))
}

/// A record's spelling, such as `point` or `struct tm`, if it has one made of identifiers alone.
fn c_name(types: &Types, ty: Type) -> Option<&str> {
    let TypeKind::Struct(id) = types.kind(ty) else { return None };
    types.structs[id].c_name.as_deref().filter(|name| name.split(' ').all(|word| identifier(word) == word))
}

fn scalar_spelling(types: &Types, ty: Type) -> Option<String> {
    Some(match types.kind(ty) {
        TypeKind::Bool => "bool".into(),
        TypeKind::Int { bits, signed } => format!("{}int{bits}_t", if signed { "" } else { "u" }),
        TypeKind::Real { bits: 32 } => "float".into(),
        TypeKind::Real { .. } => "double".into(),
        TypeKind::Pointer { .. } => "void *".into(),
        _ => return None,
    })
}

/// A macro may follow its pointer, so the pointer is typed where that is possible.
fn pointee_spelling(types: &Types, ty: Type) -> String {
    c_name(types, ty).map(String::from).or_else(|| scalar_spelling(types, ty)).unwrap_or_else(|| "void".into())
}
