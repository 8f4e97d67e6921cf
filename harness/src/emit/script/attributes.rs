use super::Attribute;
use super::interpreter::Interpreter;
use crate::Result;
use crate::emit::declare_personality;
use crate::llvm::emit::AttributeSite;
use crate::llvm::{LLVM_MAJOR, Val};

impl Interpreter<'_> {
    pub fn add_attributes(
        &self,
        holder: Val,
        site: AttributeSite,
        attributes: &[Attribute],
    ) -> Result {
        attributes.iter().try_for_each(|attribute| self.add_attribute(holder, site, attribute))
    }

    /// The macro has seen that the attribute suits a function, a variable or a call, as `holder` is.
    pub fn add_attribute(&self, holder: Val, site: AttributeSite, attribute: &Attribute) -> Result {
        let function = || holder.as_func().expect("only a function has this attribute");
        match attribute {
            Attribute::Llvm(text) if holder.mark(site, text) => {}
            Attribute::Llvm(text) => {
                if let Err(reason) = holder.mark_as_spelt(site, text) {
                    bail!("LLVM {LLVM_MAJOR} refuses the attribute `{text}`\n{reason}");
                }
            }
            Attribute::Typed(name, ty) => holder.mark_with_type(site, name, self.ty(ty)?),
            Attribute::Linkage(linkage) => holder.link_as(*linkage),
            Attribute::Convention(convention) => match holder.as_inst() {
                Some(call) => call.set_call_convention(*convention),
                None => function().set_convention(*convention),
            },
            Attribute::Personality(name) => function().use_personality(self.personality(name)?),
            Attribute::Align(bytes) => holder.align_to(*bytes),
            Attribute::Constant => holder.set_read_only(true),
            Attribute::ThreadLocal => holder.set_thread_local(true),
            Attribute::Metadata(attachment) => self.attach(&[holder], attachment)?,
        }
        Ok(())
    }

    /// Those of the common run-time libraries need no declaration.
    fn personality(&self, name: &str) -> Result<Val> {
        const WELL_KNOWN: [&str; 4] = [
            "__gxx_personality_v0",
            "__gcc_personality_v0",
            "__CxxFrameHandler3",
            "rust_eh_personality",
        ];
        if !WELL_KNOWN.contains(&name) {
            return self.global(name);
        }
        Ok(declare_personality(self.world.ir(), name))
    }
}
