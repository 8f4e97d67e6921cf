//! Whether a module can run on this machine, and under which data layout.

use crate::Result;

pub(super) fn check_triple(triple: &str, host: &str) -> Result {
    let architecture = |triple: &'_ str| triple.split('-').next().map(str::to_owned);
    let is_for_host = architecture(triple) == architecture(host)
        && (triple.contains("linux") || !triple.contains('-') || triple.ends_with("unknown"));
    if !triple.is_empty() && !is_for_host {
        bail!("the module is for `{triple}`, and cannot run on this machine, which is `{host}`");
    }
    Ok(())
}

/// The layout to generate code under: the module's, with the host's mangling and stack alignment.
///
/// Passes have turned the module's sizes and offsets into constants, so no other would do.
pub(super) fn runnable_layout(layout: &str, host: &str) -> Result<String> {
    if let Some((part, conflict)) = parts(layout).find_map(|it| Some((it, conflict(it, host)?))) {
        bail!(
            "the module's data layout cannot run on this machine, because its `{part}` {conflict}\n\
             call `set_data_layout(\"{host}\")` before any pass runs"
        );
    }
    let is_hosts_choice = |part: &&str| part.starts_with(['m', 'S']);
    let own = parts(layout).filter(|part| !is_hosts_choice(part));
    Ok(own.chain(parts(host).filter(is_hosts_choice)).collect::<Vec<_>>().join("-"))
}

fn parts(layout: &str) -> impl Iterator<Item = &str> {
    layout.split('-').filter(|part| !part.is_empty())
}

/// Alignments of data are the compiler's choice. These are the machine's.
fn conflict(part: &str, host: &str) -> Option<&'static str> {
    if parts(host).any(|known| known == part) {
        return None;
    }
    match part.split_at(1) {
        ("e" | "E", _) => Some("is another byte order"),
        ("A" | "P", space) if space != "0" => {
            Some("moves the stack or code to another address space")
        }
        ("F", _) => Some("promises an alignment of functions"),
        ("p", _) => {
            let own = Pointer::parse(part)?;
            let hosts = parts(host).filter_map(Pointer::parse).find(|it| it.space == own.space);
            let bits = hosts.map_or(usize::BITS, |it| it.bits);
            (own.bits != bits || own.index_bits != bits).then_some("is another size of pointer")
        }
        _ => None,
    }
}

struct Pointer {
    space: u32,
    bits: u32,
    index_bits: u32,
}

impl Pointer {
    /// Reads `p[flags][space]:size:abi[:preferred[:index]]`.
    fn parse(part: &str) -> Option<Pointer> {
        let mut fields = part.strip_prefix('p')?.split(':');
        let space = fields.next()?.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0);
        let bits = fields.next()?.parse().ok()?;
        Some(Pointer { space, bits, index_bits: fields.nth(2).map_or(Ok(bits), str::parse).ok()? })
    }
}
