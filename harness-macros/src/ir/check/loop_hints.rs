//! What `!llvm.loop(..)` holds.

use super::Checker;
use crate::ir::ast::{MetadataOperand, Name};
use crate::ir::error::Error;
use crate::ir::script::{Node, node};
use crate::ir::types::Type;

/// What a hint takes.
#[derive(Clone, Copy)]
enum Argument {
    None,
    /// A truth value, which is `true` if it is left out.
    Switch,
    Count,
    Groups,
    /// The hints of a loop that a transformation leaves.
    Hints,
}

/// Each name follows `llvm.loop.`, except that of LICM.
const HINTS: [(Argument, &str); 5] = [
    (
        Argument::None,
        "disable_nonforced licm.disable licm_versioning.disable mustprogress unroll.disable \
         unroll.enable unroll.full unroll.runtime.disable unroll_and_jam.disable unroll_and_jam.enable",
    ),
    (
        Argument::Switch,
        "distribute.enable pipeline.disable vectorize.enable vectorize.predicate.enable \
         vectorize.scalable.enable",
    ),
    (
        Argument::Count,
        "align estimated_trip_count interleave.count isvectorized peeled.count \
         pipeline.initiationinterval unroll.count unroll_and_jam.count vectorize.width",
    ),
    (Argument::Groups, "parallel_accesses"),
    (
        Argument::Hints,
        "distribute.followup_all distribute.followup_coincident distribute.followup_fallback \
         distribute.followup_sequential unroll.followup_all unroll.followup_remainder \
         unroll.followup_unrolled unroll_and_jam.followup_all unroll_and_jam.followup_inner \
         unroll_and_jam.followup_outer unroll_and_jam.followup_remainder_inner \
         unroll_and_jam.followup_remainder_outer vectorize.followup_all vectorize.followup_epilogue \
         vectorize.followup_vectorized",
    ),
];

impl Checker<'_> {
    pub(super) fn hints(&mut self, operands: &[MetadataOperand]) -> Vec<Node> {
        let hint = |operand: &MetadataOperand| match operand {
            MetadataOperand::Hint(..) | MetadataOperand::Tuple(..) => self.verbatim(operand),
            other => {
                self.fail(
                    other.span(),
                    "expected a hint, such as `unroll.count(4)` or `!{\"my.hint\", 1}`",
                )
                .node
            }
        };
        operands.iter().map(hint).collect()
    }

    pub(super) fn hint(
        &mut self,
        Name { text, span }: &Name,
        operands: &[MetadataOperand],
    ) -> Node {
        let name = text.trim_start_matches("llvm.").trim_start_matches("loop.");
        let known =
            HINTS.iter().flat_map(|(argument, names)| names.split(' ').map(|it| (*argument, it)));
        let Some((argument, _)) = known.clone().find(|(_, known)| *known == name) else {
            let error = Error::new(*span, format!("unknown loop hint `{text}`"));
            let mut error = error.suggesting(name, known.map(|(_, name)| name));
            if !error.is_suggestion() {
                error.message += &format!("\nfor a hint of your own, write `!{{\"{text}\"}}`");
            }
            self.errors.push(error);
            return node!(None);
        };
        let arguments = match (argument, operands.len()) {
            (Argument::None, 0) => Vec::new(),
            (Argument::Switch, 0) => {
                vec![Node::Word("Metadata::Constant(Expr::Int(1, Type::Int(1)))")]
            }
            (Argument::Switch, 1) => self.numbers(operands, &Type::BOOL),
            (Argument::Count, 1) => self.numbers(operands, &Type::Int(32)),
            (Argument::Groups, 1..) => self.groups(operands),
            (Argument::Hints, _) => self.hints(operands),
            _ => {
                let example = match argument {
                    Argument::None | Argument::Hints => "",
                    Argument::Switch => "(true)",
                    Argument::Count => "(4)",
                    Argument::Groups => "(\"name\")",
                };
                return self
                    .fail(*span, format!("wrong operands for `{text}`\nwrite `{text}{example}`"))
                    .node;
            }
        };
        let prefix = if name == "licm.disable" { "llvm." } else { "llvm.loop." };
        let label = node!(Metadata::String, Node::text(&format!("{prefix}{name}")));
        node!(Metadata::Tuple, [vec![label], arguments].concat())
    }
}
