//! Which of the earlier run's calls without effects a call stands for.

use std::rc::Rc;

use super::callee::{Match, Refusal};
use super::outside::Outside;
use super::record::{Callee, OutsideCall};
use crate::interpret::{Call, Machine};

impl Outside<'_> {
    /// The first query that the call matches. Both sides take the first, so they get one answer.
    pub(super) fn find_query(
        &self,
        machine: &mut Machine,
        callee: &Callee,
        call: &Call,
    ) -> Result<Match, Option<(Rc<OutsideCall>, Refusal)>> {
        let mut nearest: Option<(_, Refusal)> = None;
        for query in &self.record.queries {
            if query.callee == *callee && query.is_current(self.progress.versions) {
                match self.compare(machine, query, callee, call) {
                    Ok(found) => return Ok(found),
                    Err(refusal)
                        if nearest
                            .as_ref()
                            .is_none_or(|(_, best)| refusal.1.misses < best.1.misses) =>
                    {
                        nearest = Some((query.clone(), refusal));
                    }
                    Err(_) => {}
                }
            }
        }
        Err(nearest)
    }

    /// A call may refine several that were given `undef` or poison, and have the answer of any.
    pub(super) fn matches_another_query(
        &self,
        machine: &mut Machine,
        found: &OutsideCall,
        call: &Call,
    ) -> bool {
        self.record.queries.iter().any(|query| {
            query.number > found.number
                && query.callee == found.callee
                && query.is_current(self.progress.versions)
                && self.compare(machine, query, &found.callee, call).is_ok()
        })
    }
}
