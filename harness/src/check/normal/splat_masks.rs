//! Reads the snapshots in which release 0.1.0, on LLVM 18 and 19, wrote a shuffle mask as `splat`.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::spelling::{mask_start, use_splats};
use crate::ir_text::name_at;

/// Whether `stored` is `text` in that older spelling.
pub fn is_with_splat_masks(stored: &str, text: &str) -> bool {
    let has_splat_mask =
        |line: &str| mask_start(line).is_some_and(|at| line[at..].starts_with("splat"));
    stored.lines().any(has_splat_mask) && comparable(stored) == comparable(text)
}

/// Spells masks as `splat`, and numbers the made-up names of those shuffles, whose tags differ.
fn comparable(text: &str) -> String {
    let (mut respelt, mut numbers) = (String::new(), FxHashMap::default());
    for line in text.lines() {
        let (head, mask) = line.split_at(mask_start(line).unwrap_or(line.len()));
        let mut mask = Cow::Borrowed(mask);
        use_splats(&mut mask);
        if mask.starts_with("splat")
            && let Some((_, rest)) = head.split_once('%')
            && name_at(rest).contains('#')
        {
            let next = numbers.len();
            numbers.entry(name_at(rest)).or_insert(next);
        }
        respelt.extend([head, &mask, "\n"]);
    }
    let renamed = respelt.split('%').map(|piece| match numbers.get(name_at(piece)) {
        Some(number) => format!("#{number}{}", &piece[name_at(piece).len()..]),
        None => piece.to_owned(),
    });
    renamed.collect::<Vec<_>>().join("%")
}
