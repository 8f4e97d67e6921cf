#include "analyses.h"

#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rust {
using Address = void *;
using Catalogue = TargetLibraryInfoImpl *;
} // namespace rust

SHIM rust::Catalogue irh_Mod_catalogue(Module *M) {
  return new TargetLibraryInfoImpl(Triple(M->getTargetTriple()));
}

SHIM Facts *irh_Catalogue_facts(rust::Catalogue Catalogue, Function *F) {
  return new Facts{TargetLibraryInfo(*Catalogue, F), AssumptionCache(*F)};
}

SHIM bool irh_Catalogue_has(rust::Catalogue Catalogue, Function *F) {
  LibFunc Found;
  return Catalogue->getLibFunc(*F, Found);
}

SHIM rust::Address irh_Facts_library_info(Facts *Known) { return &Known->Library; }
SHIM rust::Address irh_Facts_assumption_cache(Facts *Known) { return &Known->Assumptions; }
SHIM void irh_Facts_forget_assumptions(Facts *Known) { Known->Assumptions.clear(); }

SHIM void irh_Catalogue_delete(rust::Catalogue Catalogue) { delete Catalogue; }
SHIM void irh_Facts_delete(Facts *Known) { delete Known; }
