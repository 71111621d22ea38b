//! `Halt` and `Print`. Each is one call to a cold function, shared by the messages that differ only in their operands.

use inkwell::module::Linkage;
use inkwell::values::{BasicValueEnum, FunctionValue, IntValue};
use steeple_ir::{Expr, Piece, Type, TypeKind};

use super::Body;
use super::call::parameter_types;
use crate::error::{Result, malformed};
use crate::target::GLOBAL_SPACE;
use crate::target::host::UNOPTIMISED;
use crate::unit::private_symbol;

// The sizes of docs/internals/runtime.md: a record's header and each piece's are two words.
const HALT_RECORD_BYTES: u64 = 4096;
const HEADER_BYTES: u64 = 16;
/// Leaves half of a halt's record for text.
const MAX_HALT_PIECES: usize = (HALT_RECORD_BYTES / HEADER_BYTES / 2) as usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MessageShape {
    halts: bool,
    pieces: Vec<PieceShape>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum PieceShape {
    Literal(String),
    Scalar(Type),
    Text,
}

/// A piece as the runtime takes it.
#[derive(Clone, Copy)]
enum Encoded<'c> {
    Text { start: BasicValueEnum<'c>, length: IntValue<'c> },
    Scalar { kind: u32, bits: IntValue<'c> },
}

impl<'c> Body<'_, 'c> {
    /// Halts at the site if there is one, else prints.
    pub(super) fn message(&mut self, site: Option<&Expr>, pieces: &[Piece]) -> Result<()> {
        let mut shape = MessageShape { halts: site.is_some(), pieces: Vec::new() };
        let mut operands = Vec::new();
        if let Some(site) = site {
            operands.push(self.int(site).and_then(|site| self.resize(site, Type::U32, false))?.into());
        }
        for piece in pieces {
            shape.pieces.push(match piece {
                Piece::Literal(text) => PieceShape::Literal(text.clone()),
                Piece::Scalar(value) => {
                    operands.push(self.scalar(value)?);
                    PieceShape::Scalar(value.ty)
                }
                Piece::Text(start, length) => {
                    operands.extend([self.scalar(start)?, self.scalar(length)?]);
                    PieceShape::Text
                }
            });
        }
        let writer = match self.unit.message_writers.get(&shape) {
            Some(&writer) => writer,
            None => self.define_writer(shape, &operands)?,
        };
        self.call_address(writer.as_global_value().as_pointer_value(), writer.get_type(), &operands)?;
        if site.is_some() { self.unreachable() } else { Ok(()) }
    }

    fn define_writer(&mut self, shape: MessageShape, operands: &[BasicValueEnum<'c>]) -> Result<FunctionValue<'c>> {
        let unit = &mut *self.unit;
        let name = private_symbol(if shape.halts { "halt" } else { "print" }, unit.fresh_id());
        let ty = unit.context.void_type().fn_type(&parameter_types(operands), false);
        let writer = unit.add_definition(&name, ty, Linkage::Internal);
        unit.add_attributes(writer, if unit.gpu.is_some() { &["noinline"] } else { UNOPTIMISED });
        if shape.halts {
            unit.add_attributes(writer, &["cold", "noreturn"]);
        }
        Body::build(unit, writer, |body| body.writer_body(&shape))?;
        unit.message_writers.insert(shape, writer);
        Ok(writer)
    }

    fn writer_body(&mut self, shape: &MessageShape) -> Result<()> {
        let mut params = self.function.get_params().into_iter();
        let mut next = || params.next().map_or_else(|| malformed("a message lacks an operand"), Ok);
        let site = shape.halts.then(&mut next).transpose()?.map(BasicValueEnum::into_int_value);
        let mut pieces = Vec::new();
        for piece in &shape.pieces {
            pieces.push(match piece {
                PieceShape::Literal(text) => Encoded::Text {
                    start: self.unit.string(text.as_bytes()).into(),
                    length: self.unit.i64(text.len() as u64),
                },
                PieceShape::Text => Encoded::Text { start: next()?, length: next()?.into_int_value() },
                PieceShape::Scalar(ty) => self.encode(next()?, *ty)?,
            });
        }
        if self.unit.gpu.is_some() { self.write_to_log(site, pieces) } else { self.write_to_runtime(site, &pieces) }?;
        if shape.halts { self.unreachable() } else { self.return_value(None) }
    }

    fn encode(&mut self, value: BasicValueEnum<'c>, ty: Type) -> Result<Encoded<'c>> {
        let (kind, wide) = match self.kind(ty) {
            TypeKind::Bool => (1, Type::U64),
            TypeKind::Int { signed: true, .. } => (2, Type::I64),
            TypeKind::Real { .. } => (4, Type::F64),
            _ => (3, Type::U64),
        };
        let value = self.convert(value, ty, wide)?;
        Ok(Encoded::Scalar { kind, bits: self.bits_of(value, wide)? })
    }

    fn write_to_runtime(&mut self, site: Option<IntValue<'c>>, pieces: &[Encoded<'c>]) -> Result<()> {
        for &piece in pieces {
            let args = match piece {
                Encoded::Text { start, length } => [self.unit.i32(0), self.bits_of(start, Type::RAW)?, length],
                Encoded::Scalar { kind, bits } => [self.unit.i32(kind), bits, self.unit.i64(0)],
            };
            self.call_void("steeple_message", &args.map(Into::into))?;
        }
        match site {
            Some(site) => self.call_void("steeple_halt", &[site.into()]),
            None => self.call_void("steeple_print", &[]),
        }
    }

    /// Calls the functions of log.ll.
    fn write_to_log(&mut self, site: Option<IntValue<'c>>, mut pieces: Vec<Encoded<'c>>) -> Result<()> {
        let bytes = self.record_bytes(&mut pieces, site.is_some())?.into();
        let cursor_type = self.unit.pointer_type_in(GLOBAL_SPACE).into();
        let (record, site_word) = match site {
            Some(site) => {
                (self.call_for("steeple_log_claim_halt", cursor_type, &[])?, self.resize(site, Type::U64, false)?)
            }
            None => (self.call_for("steeple_log_claim_print", cursor_type, &[bytes])?, self.unit.i64(u64::MAX)),
        };
        let is_claimed = self.builder.build_is_not_null(record.into_pointer_value(), "")?;
        let (write, done) = (self.new_block(), self.new_block());
        self.builder.build_conditional_branch(is_claimed, write, done)?;

        self.enter(write);
        let mut cursor =
            self.call_for("steeple_log_pair", cursor_type, &[record, self.unit.i64(0).into(), site_word.into()])?;
        for piece in pieces {
            let (writer, first, second) = match piece {
                Encoded::Text { start, length } => ("steeple_log_text", start, length),
                Encoded::Scalar { kind, bits } => ("steeple_log_pair", self.unit.i64(kind.into()).into(), bits),
            };
            cursor = self.call_for(writer, cursor_type, &[cursor, first, second.into()])?;
        }
        self.call_void("steeple_log_publish", &[record, bytes])?;
        self.jump(done)?;

        self.enter(done);
        if site.is_some() { self.call_void("steeple_log_stop", &[is_claimed.into()]) } else { Ok(()) }
    }

    /// The length of a record. A halt's pieces are cut to fit.
    fn record_bytes(&mut self, pieces: &mut Vec<Encoded<'c>>, halts: bool) -> Result<IntValue<'c>> {
        if halts {
            pieces.truncate(MAX_HALT_PIECES);
        }
        let mut bytes = self.unit.i64(HEADER_BYTES * (1 + pieces.len() as u64));
        for piece in pieces {
            let Encoded::Text { length, .. } = piece else { continue };
            if halts {
                let room = self.builder.build_int_sub(self.unit.i64(HALT_RECORD_BYTES), bytes, "")?;
                *length = self.call_overloaded("umin", &[(*length).into(), room.into()])?.into_int_value();
            }
            let rounded = self.builder.build_int_add(*length, self.unit.i64(7), "")?;
            bytes = self.builder.build_int_add(bytes, self.builder.build_and(rounded, self.unit.i64(!7), "")?, "")?;
        }
        Ok(bytes)
    }
}
