include!("probes.h");

use probes::*;

fn scale(x: i32, by: u8) -> i64;
fn halve(x: f32) -> f64;
fn swapped(predicate: u32) -> u32;
fn total(numbers: &[i64]) -> Option<i64>;
fn digits(number: u64) -> Vec<u8>;
fn greet(name: &str, mark: &str) -> String;
fn words(text: &str) -> Vec<String>;
fn nameOf(value: Option<Value>) -> Option<String>;
#[cxx_name = "describe"]
fn describe_value(_: raw_ostream, value: Value) -> String;
#[cxx_name = "describe"]
fn describe_expr(_: raw_ostream, expr: SCEV) -> String;

fn stride(_: ScalarEvolution, address: SCEVAddRecExpr) -> SCEV;
fn difference(_: ScalarEvolution, left: SCEV, right: SCEV) -> Option<SCEV>;
#[cxx_name = "difference"]
fn required_difference(_: ScalarEvolution, left: SCEV, right: SCEV) -> SCEV;
fn sum(_: ScalarEvolution, terms: &[SCEV]) -> SCEV;
fn operands(expr: SCEV) -> Vec<SCEV>;
fn pointerOf(store: StoreInst) -> Value;
fn loopOf(_: LoopInfo, instruction: Instruction) -> Option<Loop>;
fn headers(loops: &[Loop]) -> Vec<BasicBlock>;
fn depthOf(scope: Option<Loop>) -> u32;
fn countLoads(values: &[Value]) -> usize;
fn argumentCount(_: Function, other: Function) -> Vec<usize>;

fn vectorBits(_: TargetTransformInfo) -> u64;
fn isLibraryCall(_: TargetLibraryInfo, call: CallInst) -> bool;
fn areSeparate(_: AAResults, first: Value, second: Value) -> bool;
fn assumptions(_: AssumptionCache) -> Vec<Value>;
fn pointerBits(_: DataLayout) -> u32;
fn dominate(_: DominatorTree, _: PostDominatorTree, a: Instruction, b: Instruction) -> Vec<bool>;

fn yesOrNull(yes: bool) -> Option<String>;
#[cxx_name = "yesOrNull"]
fn required_yes(yes: bool) -> String;
fn withGap(value: Value) -> Vec<Value>;
fn firstExpr(expr: SCEV) -> SCEV;
fn firstLoop(a_loop: Loop) -> Loop;
fn fromOwnEvolution(_: Function, _: TargetLibraryInfo, _: AssumptionCache, _: DominatorTree, _: LoopInfo, value: Value) -> Option<SCEV>;
fn giveUp(with_reason: bool);

impl Doomed {
    fn new() -> Self;
}

fn erase(instruction: Instruction);
fn crash();
fn hang();
fn takeEpitaphs() -> Vec<String>;

impl Memory {
    fn new(_: ScalarEvolution, _: LoopInfo, _: DominatorTree, _: AssumptionCache, name: &str) -> Self;
    fn create(_: ScalarEvolution, _: LoopInfo, _: DominatorTree, _: AssumptionCache, name: &str) -> Option<Self>;
    fn remember(self, expr: SCEV);
    fn recall(self) -> Vec<SCEV>;
    fn holds(self, value: Value) -> bool;
    fn sharesWith(self, other: Memory) -> bool;
    fn isLikeFresh(self, _: Function, _: PostDominatorTree) -> bool;
    fn assumptionCount(self) -> usize;
    fn first(self) -> First;
}

#[cxx_name = "Memory::First"]
impl First {
    fn expr(self) -> SCEV;
}
