use super::Program;
use super::mutate::{Mutator, with_a_twin, with_another_type};
use crate::llvm::TargetOverride;
use crate::shape::Random;

/// How many mutations may come to nothing before a program counts as one that has no mutants.
const MAX_ATTEMPTS: usize = 32;

impl Program {
    /// The program with a few changes to one function, which the seed chooses. It verifies.
    ///
    /// A program that has no function to change is its own mutant.
    pub fn mutant(&self, seed: u64) -> Program {
        self.mutant_near(&[], None, Random(seed))
    }

    /// `focus` numbers the instructions that matter most, and `donor` has code to copy from.
    pub(crate) fn mutant_near(
        &self,
        focus: &[u32],
        donor: Option<&Program>,
        mut random: Random,
    ) -> Program {
        let mut attempts =
            (0..MAX_ATTEMPTS).filter_map(|_| self.try_mutation(focus, donor, &mut random));
        attempts.find(|mutant| mutant != self).unwrap_or_else(|| self.clone())
    }

    fn try_mutation(
        &self,
        focus: &[u32],
        donor: Option<&Program>,
        random: &mut Random,
    ) -> Option<Program> {
        let respelt = match random.below(96) {
            0..12 => Some(with_another_type(self.text(), random)?),
            12 => Some(with_a_twin(self.text(), random)?),
            _ => None,
        };
        self.respelt(respelt.as_deref().unwrap_or(self.text()), |module| {
            if respelt.is_some() && (focus.is_empty() || random.one_in(3)) {
                return Some(());
            }
            // The mutator trusts its module.
            if respelt.is_some() && module.verify().is_some() {
                return None;
            }
            let parse = |donor: &Program| {
                donor.source().parse(module.context(), &TargetOverride::default())
            };
            let donor = donor.map(parse).transpose().ok()?;
            Mutator::new(module, Random(random.next())).mutate(focus, donor.as_deref().copied())
        })
    }
}
