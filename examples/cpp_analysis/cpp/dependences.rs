include!("dependences.h");

impl Dependences {
    fn new(_: ScalarEvolution, _: AAResults) -> Self;
    fn isCarriedBy(self, from: Instruction, to: Instruction, in_loop: Loop) -> bool;
    fn distance(self, from: Instruction, to: Instruction, in_loop: Loop) -> Option<SCEV>;
    fn print(self, _: raw_ostream, in_loop: Loop) -> String;
}
