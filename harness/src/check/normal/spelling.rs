//! Rewrites a line as LLVM 22 would print it, and takes the build machine out of debug info.

use std::borrow::Cow;

use crate::ir_text::{before, end_of_parentheses, find_outside_strings, string_after};
use crate::llvm::version::{HAS_CAPTURES, HAS_DEBUG_RECORDS, PRINTS_SPLATS};

pub fn respell(line: &str) -> Cow<'_, str> {
    let mut line = Cow::Borrowed(line);
    if line.starts_with('!') {
        remove_build_machine(&mut line);
    }
    if !HAS_DEBUG_RECORDS {
        use_debug_record(&mut line);
    }
    if !PRINTS_SPLATS {
        use_splats(&mut line);
    }
    if !HAS_CAPTURES {
        use_captures(&mut line);
    }
    line
}

fn remove_build_machine(line: &mut Cow<str>) {
    for field in [" directory: ", " producer: ", " sysroot: ", " flags: "] {
        if let Some(value) = string_after(line, field) {
            line.to_mut().replace_range(value, "");
        }
    }
    for field in ["(filename: ", " splitDebugFilename: "] {
        if let Some(value) = string_after(line, field)
            && let Some(slash) = line[value.clone()].strip_prefix('/').map(|rest| rest.rfind('/'))
        {
            let folders = slash.map_or(1, |slash| slash + 2);
            line.to_mut().replace_range(value.start..value.start + folders, "");
        }
    }
}

fn use_debug_record(line: &mut Cow<str>) {
    let call = line.trim_start().trim_start_matches("tail ").strip_prefix("call void @llvm.dbg.");
    if let Some((call, location)) = call.and_then(|call| call.rsplit_once(", !dbg "))
        && let Some((call, _attributes)) = call.rsplit_once(')')
    {
        let call = call.replace("(metadata ", "(").replace(", metadata ", ", ");
        *line = format!("    #dbg_{call}, {location})").into();
    }
}

/// Where the mask of a `shufflevector` instruction starts, after its type.
pub fn mask_start(line: &str) -> Option<usize> {
    find_outside_strings(line, " = shufflevector <")?;
    Some(before(line, ", !").rfind(" x i32> ")? + " x i32> ".len())
}

/// Leaves a shuffle mask alone, as every LLVM prints that element by element.
pub fn use_splats(line: &mut Cow<str>) {
    let mut done = 0;
    while let Some(at) = find_outside_strings(&line[done..], "<") {
        let start = done + at;
        done = start + 1;
        let Some((elements, _)) = line[done..].split_once('>') else { return };
        let first = elements.split(", ").next().unwrap_or_default();
        let is_number = first.split_once(' ').is_some_and(|(ty, value)| {
            ty.starts_with(char::is_alphabetic)
                && (value.starts_with(|first: char| first.is_ascii_digit() || first == '-')
                    || ["true", "false"].contains(&value))
        });
        if is_number
            && elements.split(", ").all(|element| element == first)
            && mask_start(line) != Some(start)
        {
            let (end, splat) = (done + elements.len(), format!("splat ({first})"));
            line.to_mut().replace_range(start..=end, &splat);
        }
    }
}

/// The attributes that LLVM prints after `nocapture`, but before `captures`.
const BETWEEN: &str = "nofree nonnull noext noundef readnone readonly returned signext swiftasync \
    swifterror swiftself writable writeonly zeroext byref byval elementtype inalloca preallocated \
    sret align alignstack";

fn use_captures(line: &mut Cow<str>) {
    const OLD: &str = " nocapture";
    while let Some(start) = find_outside_strings(line, OLD) {
        let mut end = start + OLD.len();
        while let Some(length) = attribute_between(&line[end..]) {
            end += length;
        }
        line.to_mut().insert_str(end, " captures(none)");
        line.to_mut().replace_range(start..start + OLD.len(), "");
    }
}

/// The length of the attribute of [`BETWEEN`] that `text` starts with, after a space.
fn attribute_between(text: &str) -> Option<usize> {
    let name = text.strip_prefix(' ')?.split([' ', '(', ')', ',']).next()?;
    BETWEEN.split(' ').find(|known| *known == name)?;
    let skipped = if name == "align" { " align ".len() } else { 1 };
    let end = skipped + text[skipped..].find([' ', '(', ')', ','])?;
    if text[end..].starts_with('(') { end_of_parentheses(text) } else { Some(end) }
}
