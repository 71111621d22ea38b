//! `use` and `import`, and the lists that limit them.

use super::{Parsed, Parser};
use crate::ast::{Filter, ImportClause, Name, Rename, StmtKind, UseClause};
use crate::token::Kind;

impl Parser<'_> {
    pub(super) fn use_statement(&mut self) -> Parsed<StmtKind> {
        let keyword = self.advance();
        let clauses = self.separated(|parser| {
            Ok(UseClause { path: parser.path()?, rename: parser.alias()?, filter: parser.filter()? })
        })?;
        if clauses.len() > 1 && clauses.iter().any(|clause| clause.filter != Filter::All) {
            self.error(self.since(keyword), "a 'use' with 'only' or 'except' can name just one module");
        }
        self.semicolon("the 'use' statement")?;
        Ok(StmtKind::Use(clauses))
    }

    pub(super) fn import_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let clauses = self.separated(|parser| {
            let path = parser.path()?;
            if !parser.eat(Kind::Dot) {
                return Ok(ImportClause { path, rename: parser.alias()?, members: None });
            }
            parser.advance();
            let members = parser.items_until(Kind::CloseBrace, "a name", Self::rename)?;
            Ok(ImportClause { path, rename: None, members: Some(members) })
        })?;
        self.semicolon("the 'import' statement")?;
        Ok(StmtKind::Import(clauses))
    }

    /// Names with dots between them. Stops before `.{`.
    fn path(&mut self) -> Parsed<Vec<Name>> {
        let mut path = vec![self.name("a module name")?];
        while self.peek_at(1) != Kind::OpenBrace && self.eat(Kind::Dot) {
            path.push(self.function_name(true)?);
        }
        Ok(path)
    }

    fn alias(&mut self) -> Parsed<Option<Name>> {
        self.after(Kind::As, |parser| parser.name("a name after 'as'"))
    }

    fn rename(&mut self) -> Parsed<Rename> {
        Ok(Rename { name: self.function_name(false)?, alias: self.alias()? })
    }

    pub(super) fn filter(&mut self) -> Parsed<Filter> {
        if self.eat(Kind::Only) {
            Ok(Filter::Only(if self.at(Kind::Semicolon) { Vec::new() } else { self.separated(Self::rename)? }))
        } else if !self.eat(Kind::Except) {
            Ok(Filter::All)
        } else if self.peek_at(1) == Kind::Semicolon && self.eat(Kind::Star) {
            Ok(Filter::Only(Vec::new()))
        } else {
            let names = self.separated(|parser| parser.function_name(false))?;
            if self.at(Kind::As) {
                return Err(self.error(self.span(), "a name in an 'except' list cannot be renamed"));
            }
            Ok(Filter::Except(names))
        }
    }
}
