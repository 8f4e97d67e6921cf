//! Attributes. The names are LLVM's; whether the version in use has one shows at run time.

use std::fmt::Write;

use super::Checker;
use super::metadata::{Subject, Target, is_kind_of_metadata};
use crate::ir::ast::{Attribute, AttributeValue, Name};
use crate::ir::error::Error;
use crate::ir::opcodes::Class;
use crate::ir::script::{Node, node};
use crate::ir::types::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Function,
    Parameter,
    Result,
    Static,
    Struct,
    Statement,
    Call,
    /// Any other instruction, an `if` or a loop. These take metadata only.
    Code,
}

const OF_FUNCTIONS_AND_CALLS: &str = "align alignstack allockind allocsize alwaysinline builtin cold convergent \
    disable_sanitizer_instrumentation hot inlinehint jumptable memory minsize mustprogress naked \
    nobuiltin nocallback nocf_check noduplicate nofree noimplicitfloat noinline nomerge nonlazybind \
    noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync nounwind \
    null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine readnone \
    readonly returns_twice safestack sanitize_address sanitize_hwaddress sanitize_memory sanitize_memtag \
    sanitize_thread sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp \
    sspreq sspstrong strictfp uwtable vscale_range willreturn writeonly";
const OF_RESULTS: &str = "align alignstack dereferenceable dereferenceable_or_null inreg noalias noext \
    nofpclass nonnull noundef range signext zeroext";
/// Besides those of results.
const OF_PARAMETERS: &str = "allocalign allocptr byref byval captures dead_on_return dead_on_unwind \
    elementtype immarg inalloca initializes nest nocapture nofree preallocated readnone readonly returned \
    sret swiftasync swifterror swiftself writable writeonly";
/// Those of parameters and results that suit no other type.
const OF_POINTERS: &str = "align byref byval captures dereferenceable dereferenceable_or_null initializes \
    noalias nocapture nonnull readnone readonly sret writable writeonly";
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
            Site::Struct => "a struct",
            Site::Statement => "a statement",
            Site::Code => "this code",
            Site::Call => "a call",
        }
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        let (lists, linkages, conventions): (&[&str], &[_], &[_]) = match self {
            Site::Function => {
                (&[OF_FUNCTIONS_AND_CALLS, "flags personality"], &LINKAGES, &CONVENTIONS)
            }
            Site::Parameter => (&[OF_RESULTS, OF_PARAMETERS], &[], &[]),
            Site::Result => (&[OF_RESULTS], &[], &[]),
            Site::Static => (&[OF_STATICS], &LINKAGES, &[]),
            Site::Struct => (&["packed"], &[], &[]),
            Site::Statement => (&["flags"], &[], &[]),
            Site::Call => (&[OF_FUNCTIONS_AND_CALLS, OF_RESULTS], &[], &CONVENTIONS),
            Site::Code => (&[], &[], &[]),
        };
        let listed = lists.iter().flat_map(|list| list.split(' '));
        listed.chain(linkages.iter().map(|it| it.0)).chain(conventions.iter().map(|it| it.0))
    }
}

impl Checker<'_> {
    /// Checks all, and lowers all but those that set defaults.
    pub(super) fn attributes(&mut self, attributes: &[Attribute], site: Site) -> Vec<Node> {
        let lowered: Vec<Node> =
            attributes.iter().filter_map(|it| self.attribute(it, site)).collect();
        self.needs_verifier |= !lowered.is_empty();
        lowered
    }

    /// What stands before an instruction, an `if` or a loop, as its modifiers. LLVM's names tell
    /// the attributes of a call from those of its result.
    pub(super) fn modifiers<'b>(
        &mut self,
        attributes: impl IntoIterator<Item = &'b Attribute>,
        subject: &Subject,
    ) -> Vec<Node> {
        let modifier = |attribute: &Attribute| {
            self.needs_verifier = true;
            let Attribute { name, value } = attribute;
            if let AttributeValue::Metadata(metadata) = value {
                return Some(node!(Modifier::Metadata, self.attachment(name, metadata, subject)?));
            }
            let lowered = self.attribute(
                attribute,
                if subject.target == Target::Call { Site::Call } else { Site::Code },
            )?;
            let is_of_result = !matches!(value, AttributeValue::String(_))
                && name.text != "alignstack"
                && Site::Result.names().any(|it| it == name.text);
            if !is_of_result {
                return Some(node!(Modifier::Attribute, node!(Site::Function), lowered));
            }
            if subject.ty == Type::Void {
                self.error(
                    name.span,
                    format!("`{}` speaks of a result, and this call has none", name.text),
                );
            }
            self.require_suitable(attribute, &subject.ty);
            Some(node!(Modifier::Attribute, node!(Site::Result), lowered))
        };
        attributes.into_iter().filter_map(modifier).collect()
    }

    /// The attributes of one argument of a call, as its modifiers.
    pub(super) fn argument_modifiers(
        &mut self,
        attributes: &[Attribute],
        position: usize,
        ty: &Type,
    ) -> Vec<Node> {
        attributes.iter().for_each(|attribute| self.require_suitable(attribute, ty));
        let modifier =
            |lowered: Node| node!(Modifier::Attribute, node!(Site::Parameter, position), lowered);
        self.attributes(attributes, Site::Parameter).into_iter().map(modifier).collect()
    }

    /// Of an attribute on a value of type `ty`.
    fn require_suitable(&mut self, Attribute { name, value }: &Attribute, ty: &Type) {
        let class = match name.text.as_str() {
            _ if matches!(value, AttributeValue::String(_)) || *ty == Type::Void => return,
            "signext" | "zeroext" | "range" => Class::Ints,
            text if OF_POINTERS.split(' ').any(|known| known == text) => Class::Pointers,
            _ => return,
        };
        self.require_type(ty, name.span, class);
    }

    fn attribute(&mut self, attribute: &Attribute, site: Site) -> Option<Node> {
        let Attribute { name, value } = attribute;
        let (text, span) = (name.text.as_str(), name.span);
        let is_known = match value {
            AttributeValue::Metadata(_) => true,
            AttributeValue::String(_) => {
                matches!(site, Site::Function | Site::Parameter | Site::Result | Site::Call)
            }
            _ => site.names().any(|known| known == text),
        };
        if !is_known {
            self.errors.push(unknown_attribute(name, site));
            return None;
        }
        let llvm = |text: &str| node!(Attribute::Llvm, Node::text(text));
        Some(match value {
            AttributeValue::Flags(_) => return None,
            AttributeValue::Metadata(metadata) => match site {
                Site::Function | Site::Statement if attribute.is_default() => return None,
                Site::Function | Site::Static => {
                    let subject = Subject::new(Target::Global, Type::PTR);
                    node!(Attribute::Metadata, self.attachment(name, metadata, &subject)?)
                }
                _ => {
                    let hint = "it goes on an instruction, an `if`, a loop, a function or a static";
                    self.error(span, format!("{} cannot have `!{text}`\n{hint}", site.noun()));
                    return None;
                }
            },
            AttributeValue::String(value) => llvm(&format!("{}={}", quoted(text), quoted(value))),
            AttributeValue::Global(name) => node!(Attribute::Personality, Node::text(&name.text)),
            AttributeValue::Type(ty) => node!(Attribute::Typed, Node::text(text), ty),
            AttributeValue::Alignment(bytes) => match site {
                Site::Parameter | Site::Result | Site::Call => llvm(&format!("align {bytes}")),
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

fn unknown_attribute(Name { text, span }: &Name, site: Site) -> Error {
    let problem = format!("unknown attribute `{text}` for {}", site.noun());
    let is_of = |site: Site| site.names().any(|known| known == text);
    let hint = match site {
        Site::Parameter | Site::Result | Site::Struct => None,
        _ if is_kind_of_metadata(text) => Some(format!("for the metadata, write `!{text}`")),
        Site::Code if text == "flags" => Some("it goes before a statement".to_owned()),
        Site::Code if is_of(Site::Call) => Some("only a call has it".to_owned()),
        Site::Call if is_of(Site::Parameter) => Some("it goes before an argument".to_owned()),
        _ => None,
    };
    match hint {
        Some(hint) => Error::new(*span, format!("{problem}\n{hint}")),
        None if site == Site::Code => {
            Error::new(*span, problem).suggesting(text, Site::Statement.names())
        }
        None => Error::new(*span, problem).suggesting(text, site.names()),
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
