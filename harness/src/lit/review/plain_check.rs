//! Tells a check from a remark, for a comment whose prefix is not in use.

use crate::check::Label;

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
    if is_default_kind || label.prefix != word {
        return true;
    }
    let is_capitals = word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase);
    let is_bug_number = word.strip_prefix("PR").is_some_and(|it| it.parse::<u32>().is_ok());
    let looks_like_a_prefix =
        is_capitals && !is_bug_number && !REMARKS.split(' ').any(|it| it == word)
            || used_prefixes.iter().any(|used| used.eq_ignore_ascii_case(word));
    looks_like_a_prefix && reads_as_code(&label.pattern())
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
