//! Makes the nodes that metadata describes.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::interpreter::Interpreter;
use super::{Attachment, Metadata, Text};
use crate::Result;
use crate::llvm::emit::Md;
use crate::llvm::{Ty, Val};
use crate::world::Part;

/// An access group is a node with nothing in it, so the world keeps their names.
#[derive(Default)]
struct AccessGroups(RefCell<FxHashMap<Text, Md>>);

impl Part for AccessGroups {}

impl Interpreter<'_> {
    /// Gives all holders one node, as the latches of a loop need.
    pub fn attach(&self, holders: &[Val], (kind, metadata): &Attachment) -> Result {
        let Some(&first) = holders.first() else { return Ok(()) };
        let bounds = (*kind == "range").then(|| first.ty().lane_type());
        let node = match (metadata, first.as_inst()) {
            (Metadata::Tbaa([]), Some(access)) => self.tbaa_of_access(access),
            _ => self.metadata(metadata, bounds)?,
        };
        holders.iter().for_each(|holder| holder.attach_md(kind, node));
        Ok(())
    }

    /// `hint` types the constants that have no type.
    fn metadata(&self, metadata: &Metadata, hint: Option<Ty>) -> Result<Md> {
        let ctx = self.ctx;
        let all = |parts: &[Metadata]| {
            parts.iter().map(|it| self.metadata(it, hint)).collect::<Result<Vec<Md>>>()
        };
        Ok(match metadata {
            Metadata::String(text) => ctx.md_string(text),
            Metadata::Constant(expr) => self.true_constant(expr, hint)?.as_md(),
            Metadata::Tuple(parts) => ctx.md_tuple(&all(parts)?),
            Metadata::Loop(hints) => {
                ctx.md_distinct(&[vec![ctx.md_tuple(&[])], all(hints)?].concat(), true)
            }
            Metadata::Scope(name) => {
                let domain = ctx.md_tuple(&[ctx.md_string("domain")]);
                ctx.md_tuple(&[ctx.md_string(name), domain])
            }
            Metadata::AccessGroup(name) => {
                let groups = self.world.part::<AccessGroups>();
                *groups.0.borrow_mut().entry(name).or_insert_with(|| ctx.md_distinct(&[], false))
            }
            Metadata::Tbaa(names) => self.tbaa_of_names(names),
        })
    }
}
