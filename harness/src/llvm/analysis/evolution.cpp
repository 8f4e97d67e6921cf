#include "analyses.h"

#include "llvm/Analysis/Delinearization.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace rust {
using CountKind = ScalarEvolution::ExitCountKind;
using Evolution = ScalarEvolution *;
using ExprKind = SCEVTypes;
using Node = const SCEV *;
} // namespace rust

using rust::Evolution;
using rust::Node;
using Nodes = SmallVector<Node, 4>;

static_assert(scConstant == 0 && scVScale == 1 && scTruncate == 2 && scZeroExtend == 3 &&
                  scSignExtend == 4 && scAddExpr == 5 && scMulExpr == 6 && scUDivExpr == 7 &&
                  scAddRecExpr == 8 && scUMaxExpr == 9 && scSMaxExpr == 10 && scUMinExpr == 11 &&
                  scSMinExpr == 12 && scSequentialUMinExpr == 13 && scPtrToInt == 14 &&
                  scUnknown == 15 && scCouldNotCompute == 16,
              "`ExprKind` in node.rs lists these");
static_assert(ScalarEvolution::Exact == 0 && ScalarEvolution::ConstantMaximum == 1 &&
                  ScalarEvolution::SymbolicMaximum == 2,
              "`CountKind` in evolution.rs lists these");

static Node computed(Node S) { return isa<SCEVCouldNotCompute>(S) ? nullptr : S; }

SHIM Node irh_Node_computed(Node S) { return computed(S); }
SHIM SCEVTypes irh_Node_kind(Node S) { return S->getSCEVType(); }
SHIM Type *irh_Node_ty(Node S) { return S->getType(); }
SHIM uint32_t irh_Node_size(Node S) { return S->getExpressionSize(); }
SHIM rust::Vec<Node> irh_Node_operands(Node S) { return list<Node>(S->operands()); }

SHIM rust::String irh_Node_text(Node S) {
  return printed([&](raw_ostream &Out) { S->print(Out); });
}

SHIM uint32_t irh_Node_wrap_flags(Node S) {
  return isa<SCEVNAryExpr>(S) ? cast<SCEVNAryExpr>(S)->getNoWrapFlags() : SCEV::FlagAnyWrap;
}

SHIM const Loop *irh_Node_in_loop(Node S) {
  return isa<SCEVAddRecExpr>(S) ? cast<SCEVAddRecExpr>(S)->getLoop() : nullptr;
}

SHIM Value *irh_Node_value(Node S) {
  if (auto *C = dyn_cast<SCEVConstant>(S))
    return C->getValue();
  return isa<SCEVUnknown>(S) ? cast<SCEVUnknown>(S)->getValue() : nullptr;
}

SHIM rust::String irh_Node_digits(Node S, bool Signed) {
  return printed([&](raw_ostream &Out) { cast<SCEVConstant>(S)->getAPInt().print(Out, Signed); });
}

SHIM Evolution irh_Facts_evolution(Facts *Known, Function *F, DominatorTree *Tree,
                                   LoopInfo *Loops) {
  return new ScalarEvolution(*F, Known->Library, Known->Assumptions, *Tree, *Loops);
}

SHIM void irh_Evolution_forget_answers(Evolution SE) { SE->forgetAllLoops(); }
SHIM bool irh_Evolution_knows(Evolution SE, Value *V) { return SE->getExistingSCEV(V); }
SHIM void irh_Evolution_forget_with_users(Evolution SE, Value *V) { SE->forgetValue(V); }

// This is how LLVM retires the node of a replaced value. Only a C cast reaches the private base.
SHIM void irh_Evolution_retire_unknown(Evolution SE, Value *V) {
  ((CallbackVH *)cast<SCEVUnknown>(SE->getUnknown(V)))->allUsesReplacedWith(V);
}

SHIM void irh_Evolution_delete(Evolution SE) { delete SE; }

SHIM rust::String irh_Evolution_report(Evolution SE) {
  return printed([&](raw_ostream &Out) { SE->print(Out); });
}

SHIM Node irh_Evolution_of(Evolution SE, Value *V) { return SE->getSCEV(V); }
SHIM Type *irh_Evolution_index_type(Evolution SE, Type *T) { return SE->getEffectiveSCEVType(T); }
SHIM Node irh_Evolution_vscale(Evolution SE, Type *T) { return SE->getVScale(T); }

SHIM Node irh_Evolution_constant(Evolution SE, Type *T, int64_t Number) {
  return SE->getConstant(APInt(64, Number).sextOrTrunc(T->getIntegerBitWidth()));
}

SHIM Node irh_Evolution_cast(Evolution SE, SCEVTypes Kind, Node S, Type *T) {
  return computed(SE->getCastExpr(Kind, S, T));
}

SHIM Node irh_Evolution_sum(Evolution SE, rust::Slice<Node> Terms, uint32_t Flags) {
  Nodes Operands(Terms.ref());
  return SE->getAddExpr(Operands, SCEV::NoWrapFlags(Flags));
}

SHIM Node irh_Evolution_product(Evolution SE, rust::Slice<Node> Factors, uint32_t Flags) {
  Nodes Operands(Factors.ref());
  return SE->getMulExpr(Operands, SCEV::NoWrapFlags(Flags));
}

SHIM Node irh_Evolution_extremum(Evolution SE, SCEVTypes Kind, rust::Slice<Node> Candidates) {
  Nodes Operands(Candidates.ref());
  return Kind == scSequentialUMinExpr ? SE->getSequentialMinMaxExpr(Kind, Operands)
                                      : SE->getMinMaxExpr(Kind, Operands);
}

SHIM Node irh_Evolution_recurrence(Evolution SE, rust::Slice<Node> Terms, const Loop *L,
                                   uint32_t Flags) {
  Nodes Operands(Terms.ref());
  return SE->getAddRecExpr(Operands, L, SCEV::NoWrapFlags(Flags));
}

SHIM Node irh_Evolution_difference(Evolution SE, Node A, Node B) {
  return computed(SE->getMinusSCEV(A, B));
}

SHIM Node irh_Evolution_quotient(Evolution SE, Node A, Node B) { return SE->getUDivExpr(A, B); }
SHIM Node irh_Evolution_remainder(Evolution SE, Node A, Node B) { return SE->getURemExpr(A, B); }
SHIM Node irh_Evolution_pointer_base(Evolution SE, Node S) { return SE->getPointerBase(S); }
SHIM Node irh_Evolution_pointer_offset(Evolution SE, Node S) { return SE->removePointerBase(S); }

SHIM Node irh_Evolution_step(Evolution SE, Node S) {
  return cast<SCEVAddRecExpr>(S)->getStepRecurrence(*SE);
}

SHIM Node irh_Evolution_at_iteration(Evolution SE, Node S, Node Iteration) {
  return computed(cast<SCEVAddRecExpr>(S)->evaluateAtIteration(Iteration, *SE));
}

SHIM Node irh_Evolution_at_scope(Evolution SE, Node S, const Loop *L) {
  return computed(SE->getSCEVAtScope(S, L));
}

SHIM Node irh_Evolution_with_guards(Evolution SE, Node S, const Loop *L) {
  return SE->applyLoopGuards(S, L);
}

SHIM bool irh_Evolution_is_invariant(Evolution SE, Node S, const Loop *L) {
  return SE->isLoopInvariant(S, L);
}

SHIM bool irh_Evolution_is_computable(Evolution SE, Node S, const Loop *L) {
  return SE->hasComputableLoopEvolution(S, L);
}

SHIM bool irh_Evolution_is_available_at_entry(Evolution SE, Node S, const Loop *L) {
  return SE->isAvailableAtLoopEntry(S, L);
}

SHIM Node irh_Evolution_least(Evolution SE, Node S, bool Signed) {
  return SE->getConstant(Signed ? SE->getSignedRangeMin(S) : SE->getUnsignedRangeMin(S));
}

SHIM Node irh_Evolution_greatest(Evolution SE, Node S, bool Signed) {
  return SE->getConstant(Signed ? SE->getSignedRangeMax(S) : SE->getUnsignedRangeMax(S));
}

SHIM bool irh_Evolution_is_known_by_code(Evolution SE, uint32_t Predicate, Node A, Node B,
                                         Instruction *At) {
  auto Test = CmpInst::Predicate(Predicate);
  return At ? SE->isKnownPredicateAt(Test, A, B, At) : SE->isKnownPredicate(Test, A, B);
}

SHIM Node irh_Evolution_backedge_count(Evolution SE, const Loop *L, rust::CountKind Kind) {
  return computed(SE->getBackedgeTakenCount(L, Kind));
}

SHIM Node irh_Evolution_exit_count(Evolution SE, const Loop *L, BasicBlock *Exiting,
                                   rust::CountKind Kind) {
  return computed(SE->getExitCount(L, Exiting, Kind));
}

// The form with one argument would widen the count by a bit.
SHIM Node irh_Evolution_trip_count(Evolution SE, const Loop *L, Node Backedges) {
  return SE->getTripCountFromExitCount(Backedges, Backedges->getType(), L);
}

SHIM uint32_t irh_Evolution_trip_multiple(Evolution SE, const Loop *L) {
  return SE->getSmallConstantTripMultiple(L);
}

SHIM Node irh_Evolution_element_size(Evolution SE, Instruction *I) { return SE->getElementSize(I); }

static rust::Vec<Node> joined(Nodes &Subscripts, const Nodes &Sizes) {
  Subscripts.resize(Subscripts.size() == Sizes.size() ? Sizes.size() : 0);
  Subscripts.append(Sizes.begin(), Sizes.begin() + Subscripts.size());
  return list<Node>(Subscripts);
}

SHIM rust::Vec<Node> irh_Evolution_parametric_shape(Evolution SE, Node Offset, Node Element) {
  Nodes Subscripts, Sizes;
  delinearize(*SE, Offset, Subscripts, Sizes, Element);
  return joined(Subscripts, Sizes);
}

SHIM rust::Vec<Node> irh_Evolution_fixed_shape(Evolution SE, Node Offset, Node Element) {
  Nodes Subscripts, Sizes;
#if LLVM_AT_LEAST(22)
  if (!delinearizeFixedSizeArray(*SE, Offset, Subscripts, Sizes, Element))
    Subscripts.clear();
#endif
  return joined(Subscripts, Sizes);
}
