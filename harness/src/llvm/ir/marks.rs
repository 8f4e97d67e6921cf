use rustc_hash::FxHashSet;

use super::{Mod, Ty, Val};

pointer_types! {
    /// An `llvm::NamedMDNode`.
    struct NamedNode;
}

shim! { Mod:
    fn named_nodes(self) -> Vec<NamedNode>;
    pub fn named_structs(self) -> Vec<Ty>;
    fn assembly(self) -> String;
    fn set_assembly(self, text: &str);
    fn source_name(self) -> String;
    fn set_source_name(self, name: &str);
    /// Does not normalise, which would turn no triple into `unknown`.
    fn set_exact_triple(self, triple: &str);
    fn erase_unused_comdats(self);
}

shim! { NamedNode:
    fn length(self) -> u32;
    fn truncate(self, length: u32);
    fn erase(self);
}

/// How far a module went, so that what was added to it since can be taken out.
pub struct Marks {
    module: Mod,
    globals: FxHashSet<Val>,
    named_nodes: Vec<u32>,
    triple: String,
    data_layout: String,
    assembly: String,
    source_name: String,
}

impl Marks {
    pub fn of(module: Mod) -> Marks {
        Marks {
            module,
            globals: module.globals().into_iter().collect(),
            named_nodes: module.named_nodes().into_iter().map(NamedNode::length).collect(),
            triple: module.triple(),
            data_layout: module.data_layout(),
            assembly: module.assembly(),
            source_name: module.source_name(),
        }
    }

    pub fn added_globals(&self) -> Vec<Val> {
        let mut added = self.module.globals();
        added.retain(|global| !self.globals.contains(global));
        added
    }

    pub fn restore_triple(&self) {
        self.module.set_exact_triple(&self.triple);
    }

    /// Nothing that was there before uses what was added. The structs in `kept` keep their names.
    pub fn roll_back(self, mut kept: FxHashSet<Ty>) {
        let (module, added) = (self.module, self.added_globals());
        let structs = module.named_structs();
        added.iter().for_each(|global| global.drop_contents());
        added.iter().for_each(|global| global.erase_global());
        for (position, node) in module.named_nodes().into_iter().enumerate() {
            match self.named_nodes.get(position) {
                Some(length) => node.truncate(*length),
                None => node.erase(),
            }
        }
        // The context keeps every struct, and would rename the next one of the same name.
        kept.extend(module.named_structs());
        structs.iter().filter(|ty| !kept.contains(ty)).for_each(|ty| ty.set_struct_name(""));
        module.erase_unused_comdats();
        module.set_assembly(&self.assembly);
        module.set_source_name(&self.source_name);
        module.set_data_layout(&self.data_layout);
        self.restore_triple();
    }
}
