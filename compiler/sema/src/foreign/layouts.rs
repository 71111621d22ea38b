//! Extern records, unions and opaque types have C's layout, whichever fields Chapel declares and in whatever order.

use steeple_ir::{Field, Type, TypeKind};
use steeple_syntax::ast::{self, AggregateKind, Linkage};

use crate::checker::{Check, Checker, PRELUDE};
use crate::objects::{Layout, StoredField};
use crate::types::{Applied, Ty};
use crate::value::Operand;

/// What `__builtin_classify_type` gives, in both clang and gcc.
const INTEGER_CLASSES: std::ops::RangeInclusive<u64> = 1..=4;
const POINTER_CLASS: u64 = 5;
const REAL_CLASS: u64 = 8;

const MAX_ALIGN: u64 = 16;

/// Where the stored fields lie, in the order of their declarations.
struct Placement {
    size: u64,
    align: u64,
    offsets: Vec<u64>,
}

impl Checker<'_> {
    pub fn is_extern(&self, applied: Applied) -> bool {
        matches!(self.aggregates[applied.decl].ast.linkage, Linkage::Extern(_))
    }

    pub fn is_union(&self, applied: Applied) -> bool {
        self.aggregates[applied.decl].ast.kind == AggregateKind::Union
    }

    /// Rearranges the struct of an extern record or union, which so far has the declared fields in their order.
    pub fn adopt_c_layout(&mut self, applied: Applied, layout: &Layout) -> Check<()> {
        let TypeKind::Struct(id) = self.program.types.kind(layout.lowered) else { return Ok(()) };
        let Some(c_name) = self.program.types.structs[id].c_name.clone() else { return Ok(()) };
        let (span, declared) =
            (self.aggregates[applied.decl].ast.name.span, self.program.types.structs[id].fields.clone());
        let placement = if !self.is_library(span) && (declared.is_empty() || self.loader.has_headers(&self.program)) {
            self.at(span, |c| c.ask_placement(&c_name, &declared))?
        } else if self.is_union(applied) {
            let types = &self.program.types;
            let (align, largest) =
                (types.align(layout.lowered), declared.iter().map(|field| types.size(field.ty)).max());
            Placement { size: largest.unwrap_or(0).next_multiple_of(align), align, offsets: vec![0; declared.len()] }
        } else {
            return Ok(());
        };
        let (fields, positions) = self.arrange(&declared, &placement);
        self.program.types.structs[id].fields = fields;
        let types = &self.program.types;
        let is_placed = |(&at, &offset): (&usize, &u64)| types.offset(layout.lowered, at as u32) == offset;
        let is_aligned = |(field, offset): (&Field, &u64)| offset.is_multiple_of(types.align(field.ty));
        if !positions.iter().zip(&placement.offsets).all(is_placed)
            || !declared.iter().zip(&placement.offsets).all(is_aligned)
            || (types.size(layout.lowered), types.align(layout.lowered)) != (placement.size, placement.align)
        {
            return self.at(span, |c| {
                c.unsupported(format!("packed, over-aligned and partly overlapping layouts like that of '{c_name}'"))
            });
        }
        layout.fields.borrow_mut().iter_mut().for_each(|field| field.index = positions[field.index]);
        Ok(())
    }

    fn ask_placement(&mut self, c_name: &str, declared: &[Field]) -> Check<Placement> {
        let mut questions = vec![format!("sizeof({c_name})"), format!("__alignof__({c_name})")];
        for Field { name, .. } in declared {
            questions
                .extend([format!("__builtin_offsetof({c_name}, {name})"), format!("sizeof((({c_name} *)0)->{name})")]);
        }
        let answers = if declared.is_empty() {
            self.ask_if_complete(c_name, &questions)?.unwrap_or(vec![0, 1])
        } else {
            self.ask(c_name, &questions)?
        };
        let each = answers[2..].chunks(2);
        for (field, answer) in declared.iter().zip(each.clone()) {
            let (ours, theirs) = (self.program.types.size(field.ty), answer[1]);
            if ours != theirs {
                return self
                    .fail(format!("the field '{}' has {ours} bytes here, but {theirs} in C's '{c_name}'", field.name));
            }
        }
        Ok(Placement { size: answers[0], align: answers[1], offsets: each.map(|answer| answer[0]).collect() })
    }

    fn ask(&mut self, c_name: &str, questions: &[String]) -> Check<Vec<u64>> {
        let answers = self.loader.evaluate(&self.program, questions);
        answers
            .or_else(|message| self.fail(format!("C does not describe '{c_name}' as it is declared here\n{message}")))
    }

    /// `None` for a type that C declares but does not define, which serves only behind a pointer.
    fn ask_if_complete(&mut self, c_name: &str, questions: &[String]) -> Check<Option<Vec<u64>>> {
        self.ask(c_name, questions)
            .map(Some)
            .or_else(|_| self.ask(c_name, &[format!("sizeof({c_name} *)")]).map(|_| None))
    }

    /// The struct's fields, with bytes for what Chapel does not declare, and the position of each declared one.
    fn arrange(&mut self, declared: &[Field], placement: &Placement) -> (Vec<Field>, Vec<usize>) {
        let types = &mut self.program.types;
        let mut starts = placement.offsets.clone();
        starts.sort_unstable();
        starts.dedup();
        let (mut fields, mut positions, mut end) = (Vec::<Field>::new(), vec![0; declared.len()], 0);
        for start in starts.into_iter().chain([placement.size]) {
            let here: Vec<usize> = (0..declared.len()).filter(|&at| placement.offsets[at] == start).collect();
            let align = here.iter().map(|&at| types.align(declared[at].ty)).max().unwrap_or(placement.align);
            // Even where alignment would leave a gap, C may keep a field that Chapel omits.
            if let gap @ 1.. = start.saturating_sub(end) {
                let is_natural = end.next_multiple_of(align) == start;
                let follows_real =
                    fields.last().is_some_and(|field| matches!(types.kind(field.ty), TypeKind::Real { .. }));
                // Padding must not change the register that the ABI gives its neighbour.
                let ty =
                    if is_natural && follows_real && gap == 4 { Type::F32 } else { types.array(Type::U8, gap as u32) };
                fields.push(Field { name: if is_natural { "padding" } else { Field::HIDDEN }.into(), ty });
            }
            let size = here.iter().map(|&at| types.size(declared[at].ty)).max().unwrap_or(0);
            here.iter().for_each(|&at| positions[at] = fields.len());
            match here[..] {
                [] => {}
                [only] => fields.push(declared[only].clone()),
                _ => fields.push(Field { name: Field::HIDDEN.into(), ty: types.array(Type::U8, size as u32) }),
            }
            end = start + size;
        }
        if placement.align <= MAX_ALIGN && fields.iter().all(|field| types.align(field.ty) < placement.align) {
            let unit = types.intern(TypeKind::Int { bits: 8 * placement.align as u8, signed: false });
            fields.push(Field { name: "alignment".into(), ty: types.array(unit, 0) });
        }
        (fields, positions)
    }

    /// As `project`, for a field that may share its bytes with others.
    pub fn project_field(&mut self, whole: &Operand, field: StoredField) -> Check<Operand> {
        let mut projected = self.project(whole, field.index, field.ty);
        if whole.ty.aggregate().is_some_and(|applied| self.is_extern(applied)) {
            let lowered = self.lower(field.ty)?;
            if projected.expr.ty != lowered {
                let pointer = self.address_of(&projected).cast(self.program.types.reference(lowered));
                projected.expr = self.deref(pointer).load();
            }
        }
        Ok(projected)
    }

    /// `extern type NAME;` is a record of its own around whatever C's type holds.
    pub fn opaque_type(&mut self, name: ast::Name, given: Option<&'static ast::Expr>) -> Check<Ty> {
        let c_name = self.c_name(given, name)?;
        let questions = ["sizeof(T)", "__alignof__(T)", "__builtin_classify_type(*(T *)0)"];
        let field = match self.ask_if_complete(&c_name, &questions.map(|text| text.replace('T', &c_name)))?.as_deref() {
            Some(&[size @ (1 | 2 | 4 | 8), _, class]) if INTEGER_CLASSES.contains(&class) => {
                format!("var value: int({});", 8 * size)
            }
            Some(&[8, 8, POINTER_CLASS]) if self.ask(&c_name, &[format!("sizeof(({c_name})0)")]).is_ok() => {
                "var value: c_ptr(void);".into()
            }
            Some(&[size @ (4 | 8), _, REAL_CLASS]) => format!("var value: real({});", 8 * size),
            Some(&[size @ (1..), align @ ..=8, _]) => {
                format!("var {}: {}*uint({});", Field::HIDDEN, size / align, 8 * align)
            }
            Some(&[(1..), ..]) => return self.unsupported(format!("over-aligned opaque types like '{c_name}'")),
            _ => String::new(),
        };
        let text = format!("extern {c_name:?} record {} {{ {field} }}", name.symbol);
        let statements = self.parse_generated(format!("<extern type {}>", name.symbol), text, true)?;
        self.inside(PRELUDE, |c| {
            c.declare_all(statements)?;
            c.identifier(name.symbol).map(|ty| ty.ty())
        })
    }
}
