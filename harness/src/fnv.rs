//! 32-bit FNV-1a. Snapshots and the names of saved cases hold it, so no library's release may change it.

pub(crate) const EMPTY: u32 = 0x811c_9dc5;

/// A plain loop, to be quick unoptimised.
pub(crate) fn extend(mut hash: u32, text: &str) -> u32 {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash
}
