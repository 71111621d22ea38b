//! The tokens of Chapel. Reserved words that the tree keeps as identifiers, such as `int` and `this`, are names.

use strum::{EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    /// For an opening bracket, the index of the token that closes it.
    pub closer: Option<u32>,
}

/// Converts to and from its spelling. A kind with many spellings has a description, which no token can equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    #[strum(serialize = "a name")]
    Name,
    #[strum(serialize = "a query")]
    QueryName,
    #[strum(serialize = "an integer")]
    Int,
    #[strum(serialize = "a real number")]
    Real,
    #[strum(serialize = "an imaginary number")]
    Imag,
    #[strum(serialize = "a string")]
    String,
    #[strum(serialize = "C code")]
    ExternCode,
    #[strum(serialize = "invalid text")]
    Invalid,
    #[strum(serialize = "the end of the file")]
    End,

    Align,
    As,
    Atomic,
    Begin,
    Borrowed,
    Break,
    By,
    Catch,
    Class,
    Cobegin,
    Coforall,
    Config,
    Const,
    Continue,
    Defer,
    Delete,
    Dmapped,
    Do,
    Else,
    Enum,
    Except,
    Export,
    Extern,
    False,
    For,
    Forall,
    Foreach,
    Forwarding,
    If,
    Implements,
    Import,
    In,
    Include,
    Inline,
    Inout,
    Interface,
    Iter,
    Label,
    Let,
    Lifetime,
    Local,
    Manage,
    Module,
    New,
    On,
    Only,
    Operator,
    Otherwise,
    Out,
    Override,
    Owned,
    Param,
    Pragma,
    Private,
    Proc,
    Prototype,
    Public,
    Record,
    Reduce,
    Ref,
    Require,
    Return,
    Scan,
    Select,
    Serial,
    Shared,
    Sparse,
    Sync,
    Then,
    Throw,
    Throws,
    True,
    Try,
    Type,
    Union,
    Unmanaged,
    Use,
    Var,
    When,
    Where,
    While,
    With,
    Yield,
    Zip,

    #[strum(serialize = "try!")]
    TryBang,
    #[strum(serialize = "reduce=")]
    ReduceAssign,
    #[strum(serialize = "=")]
    Assign,
    #[strum(serialize = "+=")]
    PlusAssign,
    #[strum(serialize = "-=")]
    MinusAssign,
    #[strum(serialize = "*=")]
    StarAssign,
    #[strum(serialize = "/=")]
    SlashAssign,
    #[strum(serialize = "%=")]
    PercentAssign,
    #[strum(serialize = "**=")]
    PowerAssign,
    #[strum(serialize = "&=")]
    BitAndAssign,
    #[strum(serialize = "|=")]
    BitOrAssign,
    #[strum(serialize = "^=")]
    BitXorAssign,
    #[strum(serialize = "&&=")]
    AndAssign,
    #[strum(serialize = "||=")]
    OrAssign,
    #[strum(serialize = "<<=")]
    ShiftLeftAssign,
    #[strum(serialize = ">>=")]
    ShiftRightAssign,
    #[strum(serialize = "<=>")]
    Swap,
    #[strum(serialize = "+")]
    Plus,
    #[strum(serialize = "-")]
    Minus,
    #[strum(serialize = "*")]
    Star,
    #[strum(serialize = "/")]
    Slash,
    #[strum(serialize = "%")]
    Percent,
    #[strum(serialize = "**")]
    Power,
    #[strum(serialize = "&")]
    BitAnd,
    #[strum(serialize = "|")]
    BitOr,
    #[strum(serialize = "^")]
    BitXor,
    #[strum(serialize = "~")]
    BitNot,
    #[strum(serialize = "&&")]
    And,
    #[strum(serialize = "||")]
    Or,
    #[strum(serialize = "!")]
    Bang,
    #[strum(serialize = "<<")]
    ShiftLeft,
    #[strum(serialize = ">>")]
    ShiftRight,
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    NotEqual,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    LessEqual,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    GreaterEqual,
    #[strum(serialize = "#")]
    Hash,
    #[strum(serialize = "..")]
    Range,
    #[strum(serialize = "..<")]
    OpenRange,
    #[strum(serialize = "...")]
    Ellipsis,
    #[strum(serialize = "=>")]
    Arrow,
    #[strum(serialize = "?")]
    Question,
    #[strum(serialize = "@")]
    At,
    #[strum(serialize = ":")]
    Colon,
    #[strum(serialize = ";")]
    Semicolon,
    #[strum(serialize = ",")]
    Comma,
    #[strum(serialize = ".")]
    Dot,
    #[strum(serialize = "(")]
    OpenParen,
    #[strum(serialize = ")")]
    CloseParen,
    #[strum(serialize = "[")]
    OpenBracket,
    #[strum(serialize = "]")]
    CloseBracket,
    #[strum(serialize = "{")]
    OpenBrace,
    #[strum(serialize = "}")]
    CloseBrace,
}

impl Kind {
    pub fn spelling(self) -> &'static str {
        self.into()
    }

    pub fn is_keyword(self) -> bool {
        self.spelling().bytes().all(|byte| byte.is_ascii_lowercase())
    }

    pub fn is_assignment(self) -> bool {
        use Kind::*;
        matches!(self, Assign | Swap | ReduceAssign | PlusAssign | MinusAssign | StarAssign | SlashAssign)
            || matches!(self, PercentAssign | PowerAssign | BitAndAssign | BitOrAssign | BitXorAssign)
            || matches!(self, AndAssign | OrAssign | ShiftLeftAssign | ShiftRightAssign)
    }

    /// Whether `operator` can declare it.
    pub fn is_overloadable(self) -> bool {
        use Kind::*;
        (self.is_assignment() && self != ReduceAssign)
            || matches!(self, Plus | Minus | Star | Slash | Percent | Power | Bang | Hash | By | Align | Colon)
            || matches!(self, BitAnd | BitOr | BitXor | BitNot | ShiftLeft | ShiftRight)
            || matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    /// Whether it can stand before `reduce` and `scan`.
    pub fn is_reduction_operator(self) -> bool {
        use Kind::*;
        matches!(self, Plus | Star | And | Or | BitAnd | BitOr | BitXor)
    }

    pub fn is_management(self) -> bool {
        matches!(self, Kind::Owned | Kind::Shared | Kind::Borrowed | Kind::Unmanaged)
    }
}
