//! Tells a check from a remark, for a comment that FileCheck skips.

use crate::check::{Label, without_suffix};

/// As in `FIXME-NEXT:`, these mark a check that was put by on purpose.
const PUT_BY: [&str; 4] = ["COM", "DISABLED", "FIXME", "TODO"];
/// These start a remark that may well quote code, or a line for lit.
const REMARKS: &str = "AFTER BEFORE BUG DEFINE EXAMPLE EXPECTED HACK INPUT NB NOTE OUTPUT REDEFINE \
    REQUIRES TBD UNSUPPORTED WARNING XFAIL XXX";

pub fn is_plainly_a_check(label: &Label, used_prefixes: &[String]) -> bool {
    let word = label.word;
    if label.prefix.split(['-', '_']).any(|part| PUT_BY.contains(&part)) {
        return false;
    }
    let is_default_kind =
        word.strip_prefix("CHECK").is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    let capitals = word.to_ascii_uppercase();
    let stem = without_suffix(&capitals);
    let is_in_other_case =
        stem != capitals && used_prefixes.iter().any(|used| used.eq_ignore_ascii_case(stem));
    if is_default_kind || is_in_other_case || label.prefix != word {
        return true;
    }
    let is_capitals = word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase);
    let is_bug_number = word.strip_prefix("PR").is_some_and(|it| it.parse::<u32>().is_ok());
    let looks_like_a_prefix =
        is_capitals && !is_bug_number && !REMARKS.split(' ').any(|it| it == word)
            || used_prefixes.iter().any(|used| used.eq_ignore_ascii_case(word));
    looks_like_a_prefix && reads_as_code(&label.pattern())
}

/// The directive that starts a comment and lacks its colon, as in `; CHECK-NOT ret`.
pub fn lacking_colon<'a>(line: &'a str, used_prefixes: &[String]) -> Option<&'a str> {
    // A plain loop, to be quick unoptimised.
    let (mut bytes, mut is_comment) = (line.as_bytes(), false);
    while let [mark @ (b';' | b'/' | b'#' | b' ' | b'\t'), rest @ ..] = bytes {
        (bytes, is_comment) = (rest, is_comment || !matches!(mark, b' ' | b'\t'));
    }
    if !is_comment {
        return None;
    }
    let end = bytes.iter().position(|it| matches!(it, b' ' | b'\t' | b';' | b':'))?;
    if bytes[end] == b':' {
        return None;
    }
    let (word, after) = line[line.len() - bytes.len()..].split_at(end);
    let prefix = without_suffix(word);
    let (has_suffix, after) = (prefix != word, after.trim_start());
    let is_meant = || match after.strip_prefix([':', ';']) {
        Some(pattern) => has_suffix || reads_as_code(pattern),
        // A prefix such as `A` may start a sentence.
        None => (has_suffix || word.starts_with("CHECK")) && starts_as_code(after),
    };
    (used_prefixes.iter().any(|used| used == prefix) && is_meant()).then_some(word)
}

/// A remark about a directive may quote brackets further on.
fn starts_as_code(text: &str) -> bool {
    reads_as_code(&text.split_whitespace().take(3).collect::<Vec<_>>().join(" "))
}

/// Whether it has FileCheck's brackets, or starts as a line of IR does and no sentence.
fn reads_as_code(text: &str) -> bool {
    const KEYWORDS: &str = "add alloca and ashr attributes bitcast br call declare define \
        extractelement extractvalue fadd fcmp fdiv fmul fneg freeze fsub getelementptr icmp \
        insertelement insertvalue invoke landingpad load lshr mul musttail or phi resume ret sdiv \
        select sext shl shufflevector srem store sub switch tail trunc udiv unreachable urem xor zext";
    let is_operand = |word: &str| {
        let word = word.trim_end_matches(',');
        word.starts_with(['%', '@', '<', '#', '!'])
            || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
            || ["void", "ptr", "float", "double", "half", "label"].contains(&word)
    };
    let words: Vec<&str> = text.split_whitespace().take(4).collect();
    let has_brackets =
        |open, close| text.split_once(open).is_some_and(|(_, it): (_, &str)| it.contains(close));
    has_brackets("{{", "}}")
        || has_brackets("[[", "]]")
        || match words[..] {
            [name, "=", ..] => is_operand(name),
            [name] if name.starts_with(['@', '%']) || name.ends_with(':') => true,
            [first, ref rest @ ..] => {
                KEYWORDS.split(' ').any(|keyword| keyword == first)
                    && (rest.is_empty() || rest.iter().any(|word| is_operand(word)))
            }
            [] => false,
        }
}
