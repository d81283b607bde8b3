//! Translates the public headers to Rust, so that the two cannot drift apart. It knows the small
//! part of C that the ABI allows itself: handles, integers, pointers, callbacks and tables.

use crate::Result;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

#[derive(Default)]
pub struct Api {
    /// The text of the `sys` module.
    pub source: String,
    pub functions: Vec<String>,
    /// The fields of each struct; none for an opaque one.
    structs: BTreeMap<String, String>,
}

pub fn translate(folder: &Path) -> Result<Api> {
    let mut files = fs::read_dir(folder)?.map(|e| Ok(e?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    let mut api = Api::default();
    for file in files {
        let code = declarations(&fs::read_to_string(&file)?);
        let tokens: Vec<&str> = code.split_whitespace().collect();
        for statement in split(&tokens, ";") {
            api.add(statement).ok_or_else(|| {
                format!("{}: cannot translate `{}`", file.display(), statement.join(" "))
            })?;
        }
    }
    for (name, fields) in &api.structs {
        let opaque = "_opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)>";
        let fields = if fields.is_empty() { opaque } else { fields };
        api.source += &format!("#[repr(C)] pub struct {name} {{ {fields} }}\n");
    }
    Ok(api)
}

/// The text without comments, directives and what is only for C++, with spaces around punctuation.
fn declarations(text: &str) -> String {
    let code: String = text.split("/*").map(|s| s.split_once("*/").map_or(s, |s| s.1)).collect();
    let mut kept = String::new();
    let mut for_cpp = false;
    for line in code.replace("\\\n", "").lines() {
        if line.starts_with('#') {
            for_cpp = line == "#ifdef __cplusplus";
        } else if !for_cpp {
            kept = kept + line + " ";
        }
    }
    "(){}*,;=".chars().fold(kept, |text, mark| text.replace(mark, &format!(" {mark} ")))
}

/// The parts between the separators that are outside all brackets.
fn split<'a>(tokens: &'a [&'a str], separator: &str) -> Vec<&'a [&'a str]> {
    let mut depth = 0;
    let parts = tokens.split(|&token| {
        depth += i32::from(matches!(token, "(" | "{")) - i32::from(matches!(token, ")" | "}"));
        depth == 0 && token == separator
    });
    parts.filter(|part| !part.is_empty()).collect()
}

impl Api {
    fn add(&mut self, statement: &[&str]) -> Option<()> {
        match statement {
            ["enum", "{", members @ .., "}"] => {
                for member in split(members, ",") {
                    let [name, "=", value @ ..] = member else { return None };
                    self.source += &format!("pub const {name}: i32 = {};\n", value.concat());
                }
            }
            ["struct", name] | ["typedef", "struct", _, name] => {
                self.structs.entry(name.to_string()).or_default();
            }
            ["struct", name, "{", fields @ .., "}"]
            | ["typedef", "struct", "{", fields @ .., "}", name]
            | ["typedef", "struct", _, "{", fields @ .., "}", name] => {
                let field = |tokens| declarator(tokens).map(|(n, t)| format!("pub {n}: {t}, "));
                let fields = split(fields, ";").into_iter().map(field).collect::<Option<_>>()?;
                self.structs.insert(name.to_string(), fields);
            }
            ["typedef", rest @ ..] => {
                let (name, definition) = declarator(rest)?;
                self.source += &format!("pub type {name} = {definition};\n");
            }
            _ => {
                let open = statement.iter().position(|&token| token == "(")?;
                let (name, result) = statement[..open].split_last()?;
                let signature = signature(result, &statement[open..])?;
                self.source += &format!("unsafe extern \"C\" {{ pub fn {name}{signature}; }}\n");
                self.functions.push(name.to_string());
            }
        }
        Some(())
    }
}

/// The name, or `_`, and the type of a parameter, field or typedef.
fn declarator(tokens: &[&str]) -> Option<(String, String)> {
    if let Some(open) = tokens.iter().position(|&token| token == "(") {
        let ["(", "*", name, ")", parameters @ ..] = &tokens[open..] else { return None };
        let signature = signature(&tokens[..open], parameters)?;
        return Some((format!("r#{name}"), format!("Option<unsafe extern \"C\" fn{signature}>")));
    }
    match tokens {
        [_] | [.., "*"] => Some(("_".into(), rust_type(tokens)?)),
        [rest @ .., "self"] => Some(("this".into(), rust_type(rest)?)),
        [rest @ .., name] => Some((format!("r#{name}"), rust_type(rest)?)),
        [] => None,
    }
}

fn signature(result: &[&str], parameters: &[&str]) -> Option<String> {
    let ["(", parameters @ .., ")"] = parameters else { return None };
    let parameters = split(parameters, ",").into_iter().filter(|tokens| *tokens != ["void"]);
    let parameter = |tokens| declarator(tokens).map(|(name, kind)| format!("{name}: {kind}"));
    let list = parameters.map(parameter).collect::<Option<Vec<_>>>()?.join(", ");
    if result == ["void"] {
        return Some(format!("({list})"));
    }
    Some(format!("({list}) -> {}", rust_type(result)?))
}

fn rust_type(tokens: &[&str]) -> Option<String> {
    let mut text = String::new();
    let mut constant = false;
    for &token in tokens {
        match token {
            "struct" => {}
            "const" => constant = true,
            "*" => {
                text.insert_str(0, if constant { "*const " } else { "*mut " });
                constant = false;
            }
            _ if !text.is_empty() => return None,
            "void" | "char" => text = format!("c_{token}"),
            "size_t" => text = "usize".into(),
            "double" => text = "f64".into(),
            _ => {
                text = token.strip_suffix("_t").map_or(token.into(), |integer| {
                    integer.replace("uint", "u").replace("int", "i")
                });
            }
        }
    }
    Some(text)
}
