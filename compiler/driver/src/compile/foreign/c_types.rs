//! Chapel's spelling of a C type, from the text that clang prints for it.

use std::collections::HashMap;

/// The Chapel name of each typedef and tag that has one, by its spelling in C.
#[derive(Default)]
pub struct TypeNames(pub HashMap<String, String>);

const QUALIFIERS: [&str; 4] = ["const", "volatile", "restrict", "__restrict"];

fn builtin(words: &str) -> Option<&'static str> {
    Some(match words {
        "void" => "void",
        "_Bool" | "bool" => "bool",
        "char" | "signed char" => "int(8)",
        "unsigned char" => "uint(8)",
        "short" => "int(16)",
        "unsigned short" => "uint(16)",
        "int" => "int(32)",
        "unsigned int" => "uint(32)",
        "long" | "long long" | "__ptrdiff_t" | "__signed_size_t" => "int(64)",
        "unsigned long" | "unsigned long long" | "__size_t" => "uint(64)",
        "float" => "real(32)",
        "double" => "real(64)",
        _ if words.starts_with("enum ") => "int(32)",
        _ => return None,
    })
}

/// Whether the outermost level is `const`.
pub fn is_const(text: &str) -> bool {
    text.rsplit('*').next().unwrap_or_default().split([' ', '[']).any(|word| word == "const")
}

impl TypeNames {
    /// `None` if Chapel has no such type.
    pub fn translate(&self, text: &str) -> Option<String> {
        if let Some((_, declarator)) = text.split_once("(*") {
            let is_function = declarator
                .split_once(')')
                .is_some_and(|(inside, rest)| !inside.contains(['*', '[']) && rest.starts_with('('));
            return is_function.then(|| "c_ptr(void)".into());
        }
        if let Some((element, extents)) = text.split_once('[') {
            let (length, rest) = extents.split_once(']')?;
            let element = self.translate(&format!("{element}{rest}"))?;
            return Some(format!("c_array({element}, {})", length.parse::<u16>().ok().filter(|length| *length > 0)?));
        }
        if let Some((pointee, _)) = text.rsplit_once('*').filter(|_| !text.ends_with(')')) {
            let kind = if is_const(pointee) { "c_ptrConst" } else { "c_ptr" };
            return Some(format!("{kind}({})", self.translate(pointee.trim_end()).unwrap_or("void".into())));
        }
        let words = Vec::from_iter(text.split_whitespace().filter(|word| !QUALIFIERS.contains(word))).join(" ");
        builtin(&words).map(String::from).or_else(|| self.0.get(&words).cloned())
    }
}

#[test]
fn declarators_are_read_from_the_outside_in() {
    let names = TypeNames([("struct point".into(), "point".into())].into());
    for (c, chapel) in [
        ("const char *const *", Some("c_ptrConst(c_ptrConst(int(8)))")),
        ("struct point *restrict", Some("c_ptr(point)")),
        ("unsigned short[2][3]", Some("c_array(c_array(uint(16), 3), 2)")),
        ("double *[4]", Some("c_array(c_ptr(real(64)), 4)")),
        ("int (*)(const void *, int)", Some("c_ptr(void)")),
        ("struct unknown *", Some("c_ptr(void)")),
        ("int (*)[3]", None),
        ("int (char *)", None),
        ("long double", None),
    ] {
        assert_eq!(names.translate(c).as_deref(), chapel, "{c}");
    }
}
