//! The rule for `make` that a compiler writes under `-MD`.

use std::path::PathBuf;

/// The source, and each header that it read.
pub fn inputs(rule: &str) -> Vec<PathBuf> {
    // No path holds a NUL, so it can stand for a space within one.
    let rule =
        rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    let inputs = rule.split_ascii_whitespace().skip(1);
    inputs.map(|path| path.replace('\0', " ").into()).collect()
}

#[test]
fn paths_are_read_across_lines_and_unescaped() {
    let found = inputs("/my\\ out/a.o: a.cpp \\\n /my\\ café/\\#1.h $$b.h\n");
    assert_eq!(found, ["a.cpp", "/my café/#1.h", "$b.h"].map(PathBuf::from));
}
