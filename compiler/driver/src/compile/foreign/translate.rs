//! Turns what `extern` blocks declare into Chapel's `extern` declarations, from clang's syntax tree.
//! What Chapel cannot express is left out.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use steeple_sema::Translation;
use steeple_syntax::{FileId, ast};

use super::c_types::{TypeNames, is_const};
use super::{Dialect, Headers};
use crate::sdk::llvm;

/// Each macro is tried as an expression, in a declaration with this prefix and in a file of this name.
const PROBE: &str = "steeple_macro_";

/// Names that the checker knows without a declaration.
const BUILT_IN: &[&str] =
    &["bool", "int", "uint", "real", "imag", "complex", "void", "nothing", "none", "opaque", "string", "bytes"];

struct Macro {
    body: String,
    is_own: bool,
}

impl Headers<'_> {
    pub fn translate(&self) -> Result<Translation> {
        let (session, scratch) = (self.session, self.session.scratch()?);
        let text = self.followed_by(PROBE, "")?;
        let last_block = text.rmatch_indices("#line ").nth(1).map_or(0, |(at, _)| at);
        let (source, output) = (scratch.write("blocks.c", &text)?, scratch.join("blocks.out"));
        let clang = |flags: &[&str]| {
            let mut clang = self.compiler(&llvm::clang()?, Dialect::C, "blocks", &[])?;
            clang.arg("-w").args(flags).arg(&source);
            anyhow::Ok(clang)
        };
        let mut preprocess = clang(&["-E", "-dM"])?;
        preprocess.arg("-o").arg(&output);
        session.run(preprocess, "read the extern block")?;
        let macros = macros(&String::from_utf8_lossy(&fs::read(&output)?), &text[last_block..]);

        let mut probed = text.clone();
        probed.extend(macros.keys().map(|name| format!("extern __typeof__(({name})) {PROBE}{name};\n")));
        scratch.write("blocks.c", probed)?;
        // A macro that is no expression is an error, which spoils only its own declaration.
        let mut dump =
            clang(&["-fsyntax-only", "-ferror-limit=0", "-fno-caret-diagnostics", "-Xclang", "-ast-dump=json"])?;
        let dumped = session.timed("read the extern block", || dump.output()).context("cannot run clang")?;
        let said = String::from_utf8_lossy(&dumped.stderr);
        let errors = Vec::from_iter(said.lines().filter(|line| line.contains(" error: ") && !line.starts_with(PROBE)));
        ensure!(errors.is_empty(), "this extern block is not valid C\n{}", errors.join("\n"));

        let mut reader = serde_json::Deserializer::from_slice(&dumped.stdout);
        reader.disable_recursion_limit();
        let tree = Value::deserialize(&mut reader).context("clang gave no syntax tree")?;
        Ok(Translator::new(&tree, macros, last_block).translate(&tree))
    }
}

/// The macros without parameters that could be expressions.
fn macros(definitions: &str, block: &str) -> HashMap<String, Macro> {
    let own: HashSet<_> =
        block.lines().filter_map(|line| line.split_once("define")?.1.split_whitespace().next()).collect();
    let each = definitions.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
    let is_balanced = |body: &str| body.matches('(').count() == body.matches(')').count();
    each.filter(|(name, body)| !name.starts_with('_') && !name.contains('(') && !body.is_empty())
        .filter(|(_, body)| body.starts_with('"') || is_balanced(body) && !body.contains(['{', '}', ';', '[', ']']))
        .map(|(name, body)| (name.into(), Macro { body: body.trim().into(), is_own: own.contains(name) }))
        .collect()
}

fn children(node: &Value) -> impl Iterator<Item = &Value> + Clone {
    node["inner"].as_array().into_iter().flatten()
}

fn of_kind<'v>(node: &'v Value, kind: &'static str) -> impl Iterator<Item = &'v Value> {
    children(node).filter(move |child| child["kind"] == kind)
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn is_chapel_name(name: &str) -> bool {
    let (expr, errors) = steeple_syntax::parse_expression(FileId(0), name);
    let is_keyword = !steeple_syntax::parse(FileId(0), &format!("var {name};")).1.is_empty();
    errors.is_empty() && !is_keyword && matches!(expr.kind, ast::ExprKind::Ident(_)) && !BUILT_IN.contains(&name)
}

#[derive(Default)]
struct Translator<'v> {
    macros: HashMap<String, Macro>,
    /// Where the last block starts in the file.
    last_block: usize,
    /// The typedef of each struct or union that has one, by the id of a declaration of it.
    typedefs: HashMap<&'v str, &'v str>,
    /// The names of everything but tags.
    ordinary: HashSet<&'v str>,
    defined_tags: HashSet<&'v str>,
    types: TypeNames,
    declared: HashSet<String>,
    output: Translation,
}

impl<'v> Translator<'v> {
    fn new(tree: &'v Value, macros: HashMap<String, Macro>, last_block: usize) -> Self {
        let mut translator = Translator { macros, last_block, ..Translator::default() };
        for node in children(tree) {
            let name = text_of(&node["name"]);
            match text_of(&node["kind"]) {
                "RecordDecl" if node["completeDefinition"] == true => drop(translator.defined_tags.insert(name)),
                "RecordDecl" | "EnumDecl" => {}
                _ => drop(translator.ordinary.insert(name)),
            }
            if let Some(record) = of_kind(node, "RecordType").next() {
                translator.typedefs.entry(text_of(&record["decl"]["id"])).or_insert(name);
            }
        }
        translator
    }

    fn translate(mut self, tree: &'v Value) -> Translation {
        let nodes = children(tree).filter(|node| node["isInvalid"] != true && node["isImplicit"] != true);
        // A field may point to a struct that is defined later.
        nodes.clone().filter(|node| node["kind"] == "RecordDecl").for_each(|node| self.name_record(node));
        for node in nodes {
            match text_of(&node["kind"]) {
                "RecordDecl" => self.record(node),
                "TypedefDecl" => self.typedef(node),
                "FunctionDecl" => self.function(node),
                "VarDecl" => self.variable(node),
                "EnumDecl" => of_kind(node, "EnumConstantDecl").try_for_each(|constant| {
                    let name = text_of(&constant["name"]);
                    let ty = self.type_of(constant)?;
                    self.declare(self.is_own(node), name, format!("extern const {name}: {ty};"));
                    Some(())
                }),
                _ => None,
            };
        }
        self.output
    }

    fn is_own(&self, node: &Value) -> bool {
        let place = node["loc"].get("expansionLoc").unwrap_or(&node["loc"]);
        place.get("includedFrom").is_none() && place["offset"].as_u64().is_some_and(|at| at as usize >= self.last_block)
    }

    /// Whether the name was usable and free.
    fn declare(&mut self, is_own: bool, name: &str, declaration: String) -> bool {
        let is_new = is_chapel_name(name) && self.declared.insert(name.into());
        if is_new {
            let _ = writeln!(if is_own { &mut self.output.own } else { &mut self.output.included }, "{declaration}");
        }
        is_new
    }

    fn type_of(&self, node: &Value) -> Option<String> {
        ["qualType", "desugaredQualType"].iter().find_map(|key| self.types.translate(node["type"][key].as_str()?))
    }

    fn c_name(&self, record: &Value) -> Option<String> {
        match text_of(&record["name"]) {
            "" => self.typedefs.get(text_of(&record["id"])).map(|name| name.to_string()),
            tag => Some(format!("{} {tag}", text_of(&record["tagUsed"]))),
        }
    }

    fn name_record(&mut self, record: &Value) {
        let (Some(c_name), tag) = (self.c_name(record), text_of(&record["name"])) else { return };
        let is_tag_free = !self.ordinary.contains(tag) || self.typedefs.get(text_of(&record["id"])) == Some(&tag);
        let name =
            if !tag.is_empty() && is_tag_free && is_chapel_name(tag) { tag.into() } else { c_name.replace(' ', "_") };
        if is_chapel_name(&name) {
            self.types.0.entry(c_name).or_insert(name);
        }
    }

    fn record(&mut self, record: &Value) -> Option<()> {
        let c_name = self.c_name(record)?;
        let name = self.types.0.get(&c_name)?.clone();
        if record["completeDefinition"] != true && self.defined_tags.contains(text_of(&record["name"])) {
            return None;
        }
        let fields = of_kind(record, "FieldDecl").filter(|field| field["isBitfield"] != true).filter_map(|field| {
            let name = Some(text_of(&field["name"])).filter(|name| is_chapel_name(name))?;
            Some(format!(" var {name}: {};", self.type_of(field)?))
        });
        let kind = if record["tagUsed"] == "union" { "union" } else { "record" };
        let declaration = format!("extern \"{c_name}\" {kind} {name} {{{} }}", String::from_iter(fields));
        self.declare(self.is_own(record), &name, declaration).then_some(())
    }

    fn typedef(&mut self, node: &Value) -> Option<()> {
        let name = text_of(&node["name"]);
        let ty = self.type_of(node)?;
        self.types.0.entry(name.into()).or_insert(ty.clone());
        (ty != name && self.declare(self.is_own(node), name, format!("type {name} = {ty};"))).then_some(())
    }

    fn function(&mut self, node: &Value) -> Option<()> {
        let (name, signature) = (text_of(&node["name"]), text_of(&node["type"]["qualType"]));
        let result = signature.split_once('(').filter(|(_, rest)| !rest.starts_with('*'))?.0;
        let result = self.types.translate(result.trim_end())?;
        let formals = of_kind(node, "ParmVarDecl").enumerate().map(|(at, formal)| {
            let name = Some(text_of(&formal["name"]))
                .filter(|name| is_chapel_name(name) && !self.types.0.values().any(|ty| ty == name));
            Some(format!("{}: {}", name.map_or(format!("_{at}"), String::from), self.type_of(formal)?))
        });
        let mut formals = formals.collect::<Option<Vec<_>>>()?;
        let mut declaration = format!("extern proc {name}({}): {result};", formals.join(", "));
        if node["variadic"] == true {
            formals.push("_rest...".into());
            let _ = write!(declaration, " extern proc {name}({}): {result};", formals.join(", "));
        }
        self.declare(self.is_own(node), name, declaration).then_some(())
    }

    fn variable(&mut self, node: &Value) -> Option<()> {
        let c_type = text_of(node["type"].get("desugaredQualType").unwrap_or(&node["type"]["qualType"]));
        let (name, ty) = (text_of(&node["name"]), self.type_of(node).filter(|ty| ty != "void")?);
        let Some(name) = name.strip_prefix(PROBE) else {
            let storage = if is_const(c_type) && !c_type.ends_with(']') { "const" } else { "var" };
            return self.declare(self.is_own(node), name, format!("extern {storage} {name}: {ty};")).then_some(());
        };
        let Macro { body, is_own } = self.macros.get(name)?;
        let digits = body.trim_matches(['(', ')']).trim_start_matches('-');
        // A leading zero means octal in C alone.
        let is_decimal = digits.starts_with(|c: char| c.is_ascii_digit()) && digits.parse::<f64>().is_ok();
        let is_literal = is_decimal
            && !digits.ends_with('.')
            && (digits == "0" || !digits.starts_with('0') || digits.starts_with("0."));
        let declaration = match ty {
            _ if is_literal => format!("param {name}: {ty} = {body};"),
            _ if c_type.starts_with("char[") => format!("extern const {name}: c_ptrConst(int(8));"),
            _ if c_type.ends_with(']') => return None,
            _ => format!("extern const {name}: {ty};"),
        };
        self.declare(*is_own, name, declaration).then_some(())
    }
}
