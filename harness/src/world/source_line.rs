use super::verify::InvalidFunction;
use crate::Error;
use crate::llvm::Source;

/// The verifier prints instructions and not lines, so this looks for the first that it printed.
pub(super) fn point_at_line(error: Error, source: Source) -> Error {
    let text = if source.is_bitcode() { "".into() } else { String::from_utf8_lossy(source.bytes) };
    let squeeze = |line: &str| line.split_whitespace().collect::<String>();
    let lines: Vec<String> = text.lines().map(squeeze).collect();
    let definition = error.detail().and_then(|InvalidFunction(name)| {
        let headers = [format!("@{name}("), format!("@\"{name}\"(")];
        lines.iter().position(|line| {
            line.starts_with("define") && headers.iter().any(|header| line.contains(header))
        })
    });
    let message = error.to_string();
    let offending = message.lines().skip(1).map(squeeze).find_map(|printed| {
        // A result's name is unique in its function, and the printer may add or drop details after it.
        let key = printed
            .split_inclusive('=')
            .next()
            .filter(|name| name.starts_with('%') && name.ends_with('='));
        let key = key.unwrap_or_else(|| printed.split(",align").next().unwrap_or(&printed));
        let start = definition.unwrap_or(0);
        let body = lines[start..]
            .iter()
            .enumerate()
            .take_while(|(_, line)| definition.is_none() || *line != "}");
        body.filter(|_| !key.is_empty())
            .find(|(_, line)| line.contains(key))
            .map(|(offset, _)| start + offset)
    });
    error.map_message(|message| {
        match offending.or(definition).and_then(|index| Some((index + 1, text.lines().nth(index)?)))
        {
            Some((number, line)) => {
                format!("{}:{number}: error: {message}\n{number:>5} | {line}", source.name)
            }
            None => format!("{}: error: {message}", source.name),
        }
    })
}
