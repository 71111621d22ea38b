//! Declarations of modules, variables and types.

use super::{Parsed, Parser};
use crate::ast::{
    Aggregate, AggregateKind, Declarator, Enum, Expr, Interface, Linkage, Module, Name, Pattern, StmtKind, Storage,
    Variables, Visibility,
};
use crate::token::Kind;

fn can_be_member(kind: &StmtKind) -> bool {
    use StmtKind::*;
    matches!(kind, Empty | Variables(_) | Function(_) | Aggregate(_) | Enum(_))
        || matches!(kind, Forwarding { .. } | ForwardingVariables(_))
}

impl Parser<'_> {
    pub(super) fn visibility(&mut self) -> Visibility {
        if self.eat(Kind::Public) {
            Visibility::Public
        } else if self.eat(Kind::Private) {
            Visibility::Private
        } else {
            Visibility::Default
        }
    }

    pub(super) fn at_storage(&self) -> bool {
        matches!(self.peek(), Kind::Var | Kind::Const | Kind::Ref | Kind::Param | Kind::Type)
    }

    pub(super) fn at_declaration(&self) -> bool {
        use Kind::*;
        self.at_storage()
            || matches!(self.peek(), Proc | Iter | Operator | Inline | Override | Extern | Export | Config | Forwarding)
            || matches!(self.peek(), Record | Class | Union | Enum | Interface | Module | Prototype | Use | Import)
    }

    /// A statement that may be `public` or `private`.
    pub(super) fn declaration(&mut self) -> Parsed<StmtKind> {
        match self.peek() {
            Kind::Module | Kind::Prototype => self.module(),
            Kind::Use => self.use_statement(),
            Kind::Import => self.import_statement(),
            Kind::Enum => self.enumeration(),
            Kind::Interface => self.interface(),
            Kind::Forwarding => self.forwarding(),
            Kind::On => self.on(),
            Kind::Extern if self.peek_at(1) == Kind::ExternCode => Ok(self.extern_block()),
            _ => self.linkable_declaration(),
        }
    }

    /// A declaration that may be `extern` or `export`.
    fn linkable_declaration(&mut self) -> Parsed<StmtKind> {
        let linkage = self.linkage()?;
        match self.peek() {
            Kind::Proc | Kind::Iter | Kind::Operator | Kind::Inline | Kind::Override => self.function(linkage),
            Kind::Record => self.aggregate(AggregateKind::Record, linkage),
            Kind::Class => self.aggregate(AggregateKind::Class, linkage),
            Kind::Union => self.aggregate(AggregateKind::Union, linkage),
            _ => self.variables(linkage).map(StmtKind::Variables),
        }
    }

    fn linkage(&mut self) -> Parsed<Linkage> {
        let linkage = match self.peek() {
            Kind::Extern => Linkage::Extern,
            Kind::Export => Linkage::Export,
            _ => return Ok(Linkage::Chapel),
        };
        self.advance();
        Ok(linkage(if self.at_declaration() { None } else { Some(self.expression()?) }))
    }

    fn extern_block(&mut self) -> StmtKind {
        self.advance();
        let braces = self.advance();
        let text = self.source(braces);
        StmtKind::ExternBlock(text[1..text.len() - 1].replace("\r\n", "\n"))
    }

    /// Whether the module is a prototype, and its name.
    fn module_header(&mut self) -> Parsed<(bool, Name)> {
        let is_prototype = self.eat(Kind::Prototype);
        self.expect(Kind::Module, "before the module's name")?;
        Ok((is_prototype, self.name("a module name")?))
    }

    fn module(&mut self) -> Parsed<StmtKind> {
        let (is_prototype, name) = self.module_header()?;
        Ok(StmtKind::Module(Module { name, is_prototype, body: self.block("after the module's name")? }))
    }

    /// What follows `include` and the visibility.
    pub(super) fn include(&mut self) -> Parsed<StmtKind> {
        let (is_prototype, name) = self.module_header()?;
        self.semicolon("the module's name")?;
        Ok(StmtKind::Include { name, is_prototype })
    }

    pub(super) fn storage(&mut self) -> Option<Storage> {
        let storage = match self.peek() {
            Kind::Var => Storage::Var,
            Kind::Const => Storage::Const,
            Kind::Ref => Storage::Ref,
            Kind::Param => Storage::Param,
            Kind::Type => Storage::Type,
            _ => return None,
        };
        self.advance();
        Some(if storage == Storage::Const && self.eat(Kind::Ref) { Storage::ConstRef } else { storage })
    }

    fn variables(&mut self, linkage: Linkage) -> Parsed<Variables> {
        let is_config = self.eat(Kind::Config);
        let Some(storage) = self.storage() else {
            return Err(self.expected(if is_config { "'var', 'const', 'param' or 'type'" } else { "a declaration" }));
        };
        let declarators = self.separated(Self::declarator)?;
        self.semicolon("the declaration")?;
        Ok(Variables { storage, is_config, linkage, locale: None, declarators })
    }

    pub(super) fn variables_on(&mut self, locale: Expr) -> Parsed<StmtKind> {
        Ok(StmtKind::Variables(Variables { locale: Some(locale), ..self.variables(Linkage::Chapel)? }))
    }

    pub(super) fn declarator(&mut self) -> Parsed<Declarator> {
        let pattern = self.pattern()?;
        Ok(Declarator { pattern, ty: self.type_annotation()?, init: self.after(Kind::Assign, Self::value)? })
    }

    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        let start = self.span();
        if !self.eat(Kind::OpenParen) {
            return self.name("a name").map(Pattern::Name);
        }
        let parts = self.nested(|parser| parser.items_until(Kind::CloseParen, "a name", Self::pattern))?;
        Ok(Pattern::Tuple(parts, self.since(start)))
    }

    fn aggregate(&mut self, kind: AggregateKind, linkage: Linkage) -> Parsed<StmtKind> {
        let keyword = self.advance();
        let name = self.name("a type name")?;
        let parents = self.after(Kind::Colon, |parser| parser.separated(Self::expression))?.unwrap_or_default();
        let members = self.block("to begin the type's members")?;
        // After a missing brace, the statements that follow would all be reported.
        if self.blamed.is_none() {
            for member in members.iter().filter(|member| !can_be_member(&member.kind)) {
                let holder = self.source(keyword);
                self.error(member.span, format!("a {holder} can hold only fields, methods and types"));
            }
        }
        Ok(StmtKind::Aggregate(Aggregate { kind, name, linkage, parents, members }))
    }

    fn enumeration(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let name = self.name("a type name")?;
        self.expect(Kind::OpenBrace, "after the enum's name")?;
        let constants = self.items_until(Kind::CloseBrace, "an enum constant", |parser| {
            parser.annotations()?;
            Ok((parser.name("an enum constant")?, parser.after(Kind::Assign, Self::expression)?))
        })?;
        Ok(StmtKind::Enum(Enum { name, constants }))
    }

    fn interface(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let name = self.name("an interface name")?;
        let formals = match self.eat(Kind::OpenParen) {
            true => self.items_until(Kind::CloseParen, "a name", |parser| parser.name("a name"))?,
            false => Vec::new(),
        };
        Ok(StmtKind::Interface(Interface { name, formals, members: self.block("to begin the interface's members")? }))
    }

    fn forwarding(&mut self) -> Parsed<StmtKind> {
        self.advance();
        if self.at_storage() {
            return self.variables(Linkage::Chapel).map(StmtKind::ForwardingVariables);
        }
        let kind = StmtKind::Forwarding { target: self.expression()?, filter: self.filter()? };
        self.semicolon("the declaration")?;
        Ok(kind)
    }
}
