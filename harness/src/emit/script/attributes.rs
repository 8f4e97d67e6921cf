use super::Attribute;
use super::interpreter::Interpreter;
use crate::Result;
use crate::emit::declare_personality;
use crate::llvm::emit::AttributeSite;
use crate::llvm::{Func, LLVM_MAJOR, Source, TargetOverride, Val};

impl Interpreter<'_> {
    /// The macro has seen that each attribute suits a function, or a variable, as `global` is.
    pub fn add_attributes(
        &self,
        global: Val,
        site: AttributeSite,
        attributes: &[Attribute],
    ) -> Result {
        let function = || global.as_func().expect("only a function has this attribute");
        for attribute in attributes {
            match attribute {
                Attribute::Llvm(text) if global.mark(site, text) => {}
                Attribute::Llvm(text) => self.add_parsed(function(), site, text)?,
                Attribute::Typed(name, ty) => {
                    self.add_parsed(function(), site, &format!("{name}({})", self.ty(ty)?))?;
                }
                Attribute::Linkage(linkage) => global.link_as(*linkage),
                Attribute::Convention(convention) => function().set_convention(*convention),
                Attribute::Personality(name) => function().use_personality(self.personality(name)?),
                Attribute::Align(bytes) => global.align_to(*bytes),
                Attribute::Constant => global.set_read_only(true),
                Attribute::ThreadLocal => global.set_thread_local(true),
            }
        }
        Ok(())
    }

    /// LLVM's parser reads the attribute, on a declaration in a module of its own.
    fn add_parsed(&self, function: Func, site: AttributeSite, attribute: &str) -> Result {
        let (text, parsed_site) = match site {
            AttributeSite::Function => (format!("declare void @f() {attribute}"), site),
            _ => (format!("declare void @f(ptr {attribute})"), AttributeSite::Parameter(0)),
        };
        let source = Source { name: "<attribute>", bytes: text.as_bytes() };
        match source.parse(self.ctx, &TargetOverride::default()) {
            Ok(module) => {
                let parsed = module.function("f").expect("the text declares it");
                function.add_attributes_of(site, parsed, parsed_site);
                Ok(())
            }
            Err(reason) => bail!("LLVM {LLVM_MAJOR} refuses the attribute `{attribute}`\n{reason}"),
        }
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
