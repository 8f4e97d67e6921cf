use super::paths::Paths;

/// Advice for a line that failed, if it has what looks like a substitution that nothing defines.
/// The paths are not in `command` yet, since `%s` would take the start of `%shlibdir`.
pub fn unknown_substitution(command: &str, is_configured: bool) -> Option<String> {
    let (paths, command) = (Paths::default(), command.replace("%%", ""));
    let texts = command.split(['"', '\'']).zip([false, true].into_iter().cycle());
    let mut pieces =
        texts.flat_map(|(text, is_quoted)| text.split('%').skip(1).map(move |it| (it, is_quoted)));
    let (name, known) = pieces.find_map(|(piece, is_quoted)| {
        let length = match piece.starts_with('{') {
            true => piece.find('}')? + 1,
            false => {
                piece.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(piece.len())
            }
        };
        let name = &piece[..length];
        // In quotes, what starts no path is more likely a value's name or a format.
        if is_quoted && !piece[length..].starts_with('/') {
            return None;
        }
        let known = paths.lookup(name).map(|(_, rest)| &name[..name.len() - rest.len()]);
        // Any word may follow `%t`, as the rest of a file's name.
        let is_word = ["target", "test", "tool"].iter().any(|word| name.starts_with(word));
        let is_meant = known == Some(name) || known == Some("t") && !is_word;
        (name.len() > 1 && !is_meant && !name.starts_with("{readfile:")).then_some((name, known))
    })?;
    let misread = known.map(|start| format!(", and its start was read as `%{start}`"));
    let remedy = match is_configured {
        true => "add it to `config.substitutions`",
        false => "name the folder that has the suite's `lit.cfg.py` or `lit.site.cfg.py`",
    };
    Some(format!(
        "hint: nothing defines the substitution `%{name}`{}\n\
         {remedy}, or define it with `--substitute '%{name}=TEXT'` or `Suite::substitute`",
        misread.unwrap_or_default()
    ))
}
