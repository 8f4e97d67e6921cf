//! Lines of IR as patterns, in which a variable stands for each name that may change.

use super::module::{Entity, Kind};
use super::options::Options;
use crate::ir_text::{code_of, is_name_byte, label_of, references, string_after};

/// One check.
#[derive(Clone)]
pub struct Pattern<'a> {
    /// Such as `-NEXT`.
    pub suffix: &'static str,
    pub indent: &'static str,
    pub pieces: Vec<Piece<'a>>,
    /// Whether it covers all that is left of its line, so that it can be anchored at both ends.
    pub is_whole: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    Regex(&'static str),
    Variable(Value<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value<'a> {
    /// As the IR has it, such as `%x`, `#0` or `!7`. A block's has no `%`.
    pub key: &'a str,
    /// What matches it.
    pub regex: &'static str,
    /// What the name of a numbered one starts with.
    pub stem: &'static str,
}

const NODE_STEMS: [(&str, &str); 7] = [
    ("!dbg ", "DBG"),
    ("!prof ", "PROF"),
    ("!tbaa ", "TBAA"),
    ("!tbaa.struct ", "TBAA_STRUCT"),
    ("!range ", "RNG"),
    ("!llvm.loop ", "LOOP"),
    ("!llvm.access.group ", "ACC_GRP"),
];

impl Value<'_> {
    /// Whether it means the same in all functions.
    pub fn is_global(&self) -> bool {
        self.key.starts_with(['!', '#', '@'])
    }

    pub fn default_name(&self) -> String {
        let name = self.key.trim_start_matches(['%', '!', '#', '@']);
        if is_number(name) {
            return format!("{}{name}", self.stem);
        }
        let dotted = name.strip_prefix('.').map_or(name.to_owned(), |rest| format!("DOT{rest}"));
        let name = dotted.replace(['.', '-', '$'], "_").to_uppercase();
        // Those are the names of numbered values.
        let is_taken = name.strip_prefix("TMP").is_some_and(is_number);
        if is_taken || name.starts_with(char::is_numeric) { format!("_{name}") } else { name }
    }
}

impl<'a> Pattern<'a> {
    /// Of a line outside the functions.
    pub fn of_global(line: &'a str) -> Pattern<'a> {
        let mut pieces = pieces(line, &|_| None);
        // Where and by what the file was compiled is no part of the test.
        if let Some((start, _)) = line.split_once("!DIFile(filename: \"")
            && let Some(path) = string_after(line, "(filename: ").map(|path| &line[path])
        {
            pieces = self::pieces(start, &|_| None);
            pieces.push(Piece::Text("!DIFile(filename: \""));
            pieces.extend(path.contains('/').then_some(Piece::Regex(".*")));
            pieces.extend([
                Piece::Text(path.rsplit('/').next().unwrap_or(path)),
                Piece::Text("\", directory: "),
                Piece::Regex(".*"),
                Piece::Text(")"),
            ]);
        }
        if let Some((start, rest)) = line.split_once("producer: \"")
            && let Some((producer, end)) = rest.split_once('"')
            && producer.contains("clang version ")
        {
            let any = Piece::Regex(".*");
            pieces = self::pieces(start, &|_| None);
            pieces.extend([
                Piece::Text("producer: \""),
                any.clone(),
                Piece::Text("clang version "),
            ]);
            pieces.extend([any, Piece::Text("\"")].into_iter().chain(self::pieces(end, &|_| None)));
        }
        Pattern { suffix: "", indent: " ", pieces, is_whole: true }
    }

    /// One that needs no variable and no anchor.
    pub fn fixed(suffix: &'static str, indent: &'static str, pieces: &[Piece<'a>]) -> Pattern<'a> {
        Pattern { suffix, indent, pieces: pieces.into(), is_whole: false }
    }

    /// Demands that the output has lost it.
    pub fn of_absence(entity: &Entity<'a>) -> Pattern<'a> {
        let (name, any) = (Piece::Text(entity.name), Piece::Regex(".*"));
        let pieces = match entity.kind {
            Kind::Definition => vec![Piece::Text("define "), any, name, Piece::Text("(")],
            Kind::Declaration => vec![Piece::Text("declare "), any, name, Piece::Text("(")],
            _ if entity.name == entity.line => vec![name],
            _ => vec![name, Piece::Text(" =")],
        };
        Pattern::fixed("-NOT", " ", &pieces)
    }

    pub fn of_function(function: &Entity<'a>, options: Options) -> Vec<Pattern<'a>> {
        let label =
            |line: &'a str| label_of(code_of(line)).filter(|it| it.bytes().all(is_name_byte));
        let blocks: std::collections::HashSet<&str> = function
            .body
            .iter()
            .filter_map(|it| label(it))
            .filter(|_| options.names_blocks())
            .collect();
        let block = |key| Value { key, regex: ".*", stem: "BB" };
        let local = |name: &'a str| match blocks.contains(&name[1..]) {
            _ if options.keeps_value_names => None,
            true => Some(block(&name[1..])),
            false => Some(Value { key: name, regex: "%.*", stem: "TMP" }),
        };

        let (mut patterns, mut is_after_gap) =
            (Pattern::of_header(function, options, &local), false);
        for line in &function.body {
            if line.is_empty() {
                is_after_gap = true;
                continue;
            }
            let pieces = match label(line).filter(|name| blocks.contains(name)) {
                Some(name) => vec![Piece::Variable(block(name)), Piece::Text(":")],
                None => pieces(code_of(line), &local),
            };
            let (suffix, indent) = if is_after_gap { ("", "       ") } else { ("-NEXT", "  ") };
            let is_whole = code_of(line) == *line && label_of(line).is_none();
            patterns.push(Pattern { suffix, indent, pieces, is_whole });
            is_after_gap = false;
        }
        mark_unused_blocks(&mut patterns);
        patterns
    }

    fn of_header(
        function: &Entity<'a>,
        options: Options,
        local: &Local<'_, 'a>,
    ) -> Vec<Pattern<'a>> {
        let Entity { line: header, name, attributes, .. } = *function;
        let line =
            |suffix, pieces| Pattern { suffix, indent: " ", pieces, is_whole: suffix == "-SAME" };
        let start = header.find(name).unwrap_or_default();
        let end = start + name.len();
        let mut patterns = Vec::from_iter(
            attributes
                .filter(|_| options.checks_attributes)
                .map(|it| line("", vec![Piece::Text(it)])),
        );
        if !options.checks_signatures() {
            patterns.push(line("-LABEL", vec![Piece::Text(&header[start..=end])]));
            return patterns;
        }
        let label = |end| match options.checks_return_types() {
            true => vec![Piece::Text(&header[..end])],
            false => vec![
                Piece::Text("define "),
                Piece::Regex("[^@]+"),
                Piece::Text(&header[start..end]),
            ],
        };
        let cut = end + usize::from(options.ends_label_with_parenthesis());
        let rest = pieces(&header[cut..], local);
        // A label may have no variable.
        if rest.iter().any(|piece| matches!(piece, Piece::Variable(_))) {
            patterns.extend([line("-LABEL", label(cut)), line("-SAME", rest)]);
        } else {
            patterns.push(line("-LABEL", label(header.len())));
        }
        patterns
    }

    pub fn values(&self) -> impl Iterator<Item = Value<'a>> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Variable(value) => Some(*value),
            _ => None,
        })
    }

    /// `spell` gives what stands between a variable's brackets.
    pub fn text(&self, spell: &mut dyn FnMut(Value<'a>) -> String) -> String {
        let piece = |piece: &Piece<'a>| match piece {
            Piece::Text(text) => escaped(text),
            Piece::Regex(regex) => format!("{{{{{regex}}}}}"),
            Piece::Variable(value) => format!("[[{}]]", spell(*value)),
        };
        self.pieces.iter().map(piece).collect()
    }
}

/// The variable of a block that nothing refers to takes the colon too.
fn mark_unused_blocks(patterns: &mut [Pattern]) {
    let mut counts = std::collections::HashMap::new();
    patterns
        .iter()
        .flat_map(Pattern::values)
        .for_each(|it| *counts.entry(it.key).or_insert(0) += 1);
    for pattern in patterns {
        if let [Piece::Variable(block), Piece::Text(":")] = pattern.pieces[..]
            && counts[block.key] == 1
        {
            pattern.pieces = vec![Piece::Variable(Value { regex: ".*:", ..block })];
        }
    }
}

/// Gives the variable for a name with `%`, if it is to have one.
type Local<'f, 'a> = dyn Fn(&'a str) -> Option<Value<'a>> + 'f;

fn pieces<'a>(line: &'a str, local: &Local<'_, 'a>) -> Vec<Piece<'a>> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for reference in references(line) {
        let (at, end, key) = (reference.start, reference.end, &line[reference]);
        let sigil = &key[..1];
        let numbered = |regex, stem| is_number(&key[1..]).then_some(Value { key, regex, stem });
        let value = match sigil {
            _ if key.len() == 1 || key.ends_with('"') => None,
            // Before a bracket or a brace, it is a type's name.
            "%" => local(key).filter(|_| !line[end..].starts_with([']', '}', '>', '*'])),
            "#" => numbered("[0-9]+", "ATTR"),
            "@" => numbered("[0-9]+", "GLOB"),
            "!" => {
                let known = NODE_STEMS.iter().find(|(kind, _)| line[..at].ends_with(kind));
                numbered("![0-9]+", known.map_or("META", |(_, stem)| stem))
            }
            _ => None,
        };
        if let Some(value) = value {
            let takes_sigil = value.regex.starts_with(sigil);
            pieces.extend([
                Piece::Text(&line[done..at + usize::from(!takes_sigil)]),
                Piece::Variable(value),
            ]);
            done = end;
        }
    }
    pieces.push(Piece::Text(&line[done..]));
    pieces
}

/// So that neither FileCheck nor lit finds a meaning in it.
fn escaped(text: &str) -> String {
    let mut text = text.to_owned();
    if text.contains(['{', '[']) {
        text = text.replace("{{", "{{[{][{]}}").replace("[[", "{{\\[\\[}}");
    }
    if text.contains('"') || text.ends_with(':') {
        for keyword in ["RUN", "DEFINE", "REQUIRES", "UNSUPPORTED", "XFAIL", "RETRIES", "CHECK"] {
            text = text.replace(&format!("{keyword}:"), &format!("{keyword}{{{{:}}}}"));
        }
    }
    text
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
