use super::verify::InvalidFunction;
use crate::Error;
use crate::ir_text::{bodies, code_of};
use crate::llvm::Source;

/// The verifier prints instructions and not lines, so this looks for the first that it printed.
pub(super) fn point_at_line(error: Error, source: Source) -> Error {
    let text = if source.is_bitcode() { "".into() } else { String::from_utf8_lossy(source.bytes) };
    let squeeze = |line: &str| line.split_whitespace().collect::<String>();
    let lines: Vec<&str> = text.lines().collect();
    let body = error.detail().and_then(|InvalidFunction(name)| {
        let mut bodies = bodies(&lines).into_iter();
        bodies.find(|body| body.name[1..].trim_matches('"') == name).map(|body| body.lines)
    });
    let definition = body.as_ref().map(|body| body.start);
    let code: Vec<String> = lines.iter().map(|line| squeeze(code_of(line))).collect();
    let message = error.to_string();
    let offending = message.lines().skip(1).map(squeeze).find_map(|printed| {
        // A result's name is unique in its function, and the printer may add or drop details after it.
        let key = printed
            .split_inclusive('=')
            .next()
            .filter(|name| name.starts_with('%') && name.ends_with('='));
        let key = key.unwrap_or_else(|| printed.split(",align").next().unwrap_or(&printed));
        body.clone().unwrap_or(0..lines.len()).find(|at| !key.is_empty() && code[*at].contains(key))
    });
    error.map_message(|message| {
        match offending.or(definition).and_then(|index| Some((index + 1, lines.get(index)?))) {
            Some((number, line)) => {
                format!("{}:{number}: error: {message}\n{number:>5} | {line}", source.name)
            }
            None => format!("{}: error: {message}", source.name),
        }
    })
}
