//! Attributes. The names are LLVM's; whether the version in use has one shows at run time.

use std::fmt::Write;

use super::Checker;
use crate::ir::ast::{Attribute, AttributeValue};
use crate::ir::error::Error;
use crate::ir::script::{Node, node};

#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Function,
    Parameter,
    Result,
    Static,
    Statement,
}

const OF_FUNCTIONS: &str = "align alignstack allockind allocsize alwaysinline builtin cold convergent \
    disable_sanitizer_instrumentation flags hot inlinehint jumptable memory minsize mustprogress naked \
    nobuiltin nocallback nocf_check noduplicate nofree noimplicitfloat noinline nomerge nonlazybind \
    noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync nounwind \
    null_pointer_is_valid optdebug optforfuzzing optnone optsize personality presplitcoroutine readnone \
    readonly returns_twice safestack sanitize_address sanitize_hwaddress sanitize_memory sanitize_memtag \
    sanitize_thread sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp \
    sspreq sspstrong strictfp uwtable vscale_range willreturn writeonly";
const OF_RESULTS: &str = "align alignstack dereferenceable dereferenceable_or_null inreg noalias noext \
    nofpclass nonnull noundef range signext zeroext";
/// Besides those of results.
const OF_PARAMETERS: &str = "allocalign allocptr byref byval captures dead_on_return dead_on_unwind \
    elementtype immarg inalloca initializes nest nocapture nofree preallocated readnone readonly returned \
    sret swiftasync swifterror swiftself writable writeonly";
const OF_STATICS: &str = "align constant thread_local";

const LINKAGES: [(&str, &str); 11] = [
    ("external", "External"),
    ("internal", "Internal"),
    ("private", "Private"),
    ("weak", "WeakAny"),
    ("weak_odr", "WeakODR"),
    ("linkonce", "LinkOnceAny"),
    ("linkonce_odr", "LinkOnceODR"),
    ("available_externally", "AvailableExternally"),
    ("extern_weak", "ExternalWeak"),
    ("common", "Common"),
    ("appending", "Appending"),
];
const CONVENTIONS: [(&str, usize); 7] = [
    ("ccc", 0),
    ("fastcc", 8),
    ("coldcc", 9),
    ("preserve_mostcc", 14),
    ("preserve_allcc", 15),
    ("swiftcc", 16),
    ("tailcc", 18),
];

impl Site {
    fn noun(self) -> &'static str {
        match self {
            Site::Function => "a function",
            Site::Parameter => "a parameter",
            Site::Result => "a result",
            Site::Static => "a static",
            Site::Statement => "a statement",
        }
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        let (lists, linkages, conventions): (&[&str], &[_], &[_]) = match self {
            Site::Function => (&[OF_FUNCTIONS], &LINKAGES, &CONVENTIONS),
            Site::Parameter => (&[OF_RESULTS, OF_PARAMETERS], &[], &[]),
            Site::Result => (&[OF_RESULTS], &[], &[]),
            Site::Static => (&[OF_STATICS], &LINKAGES, &[]),
            Site::Statement => (&["flags"], &[], &[]),
        };
        let listed = lists.iter().flat_map(|list| list.split(' '));
        listed.chain(linkages.iter().map(|it| it.0)).chain(conventions.iter().map(|it| it.0))
    }
}

impl Checker<'_> {
    /// Checks all, and lowers all but `flags`.
    pub(super) fn attributes(&mut self, attributes: &[Attribute], site: Site) -> Vec<Node> {
        let lowered: Vec<Node> =
            attributes.iter().filter_map(|it| self.attribute(it, site)).collect();
        self.needs_verifier |= !lowered.is_empty();
        lowered
    }

    fn attribute(&mut self, Attribute { name, value }: &Attribute, site: Site) -> Option<Node> {
        let (text, span) = (name.text.as_str(), name.span);
        let is_known = match value {
            AttributeValue::String(_) => !matches!(site, Site::Static | Site::Statement),
            _ => site.names().any(|known| known == text),
        };
        if !is_known {
            let error = Error::new(span, format!("unknown attribute `{text}` for {}", site.noun()));
            self.errors.push(error.suggesting(text, site.names()));
            return None;
        }
        let llvm = |text: &str| node!(Attribute::Llvm, Node::text(text));
        Some(match value {
            AttributeValue::Flags(_) => return None,
            AttributeValue::String(value) => llvm(&format!("{}={}", quoted(text), quoted(value))),
            AttributeValue::Global(name) => node!(Attribute::Personality, Node::text(&name.text)),
            AttributeValue::Type(ty) => node!(Attribute::Typed, Node::text(text), ty),
            AttributeValue::Alignment(bytes) => match site {
                Site::Parameter | Site::Result => llvm(&format!("align {bytes}")),
                _ => node!(Attribute::Align, *bytes as usize),
            },
            AttributeValue::Text(_) if of_the_global(text).is_some() => {
                self.error(span, format!("`{text}` takes no arguments"));
                return None;
            }
            AttributeValue::Text(arguments) => llvm(&format!("{text}({arguments})")),
            AttributeValue::None => of_the_global(text).unwrap_or_else(|| llvm(text)),
        })
    }
}

/// What is an attribute in `ir!`, but to LLVM a property of the global itself.
fn of_the_global(name: &str) -> Option<Node> {
    if let Some((_, linkage)) = LINKAGES.iter().find(|it| it.0 == name) {
        return Some(Node::Code(format!("Attribute::Linkage(Linkage::LLVM{linkage}Linkage)")));
    }
    match name {
        "constant" => Some(node!(Attribute::Constant)),
        "thread_local" => Some(node!(Attribute::ThreadLocal)),
        _ => {
            CONVENTIONS.iter().find(|it| it.0 == name).map(|it| node!(Attribute::Convention, it.1))
        }
    }
}

/// As a string of LLVM's text.
fn quoted(text: &str) -> String {
    let escaped = text.bytes().fold(String::new(), |mut out, byte| {
        _ = write!(out, "\\{byte:02X}");
        out
    });
    format!("\"{escaped}\"")
}
