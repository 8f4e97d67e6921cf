use crate::oracle::Promise;
use crate::oracle::blame::Guilty;
use crate::oracle::examination::{Examination, Fault};
use crate::oracle::replay::Replay;
use crate::oracle::variables::{WrongValue, first_wrong_value};

const COMPLAINT: &str = "has a pass of LLVM's that gave a source variable a wrong value";

impl Examination<'_> {
    /// LLVM's passes routinely change a value in place, in bits or on paths that its users do not
    /// need, and forget its variable. So it counts only where the variable is never right, and
    /// that pass alone is asked about.
    fn holds_llvm_to(&self, wrong: &WrongValue) -> bool {
        let is_one_pass = !self.subject.name.contains(',') && !self.subject.name.contains("<O");
        wrong.is_never_right && is_one_pass && self.is_alone()
    }

    /// Nobody reads the notes of a property's cases.
    pub(super) fn checks_variables(&self) -> bool {
        // The check copies the module, and LLVM can crash as it copies a block's address.
        self.options.promises.has(Promise::VariableValues)
            && !self.subject.input.contains("blockaddress(")
            && (self.log.is_users(None) || self.is_alone())
    }

    pub(super) fn wrong_value_in_own_debug_info(&self, traced: &[String]) -> Option<WrongValue> {
        let before = self.subject.parse(&self.subject.input).ok()?;
        first_wrong_value(before.ir(), self.subject.world.ir(), traced)
    }

    pub(super) fn blame_wrong_value(&mut self, mut wrong: WrongValue) -> Result<(), Fault> {
        if !self.log.is_users(None) && !self.holds_llvm_to(&wrong) {
            self.note(COMPLAINT);
            return Ok(());
        }
        let replay = Replay {
            toggles_debug_info: !self.subject.has_debug_info,
            traced: vec![wrong.function.clone()],
            ..Replay::default()
        };
        let is_wrong_after = |steps| {
            let replayed = self.replayer.run(Replay { stop_after: Some(steps), ..replay.clone() });
            replayed.ok().and_then(|it| it.wrong_value).map(|earlier| wrong = earlier).is_some()
        };
        let guilty = Guilty::search(&self.replayer, &self.log, is_wrong_after)
            .unwrap_or_else(|| Guilty::whole(&self.log, &self.subject.input, &self.output));
        if !self.log.is_users(guilty.pass.as_deref()) && !self.holds_llvm_to(&wrong) {
            self.note(COMPLAINT);
            return Ok(());
        }
        self.note_rewrite(&guilty, &wrong.story);
        let function = self.reference_to(&wrong.function);
        let complaint = format!(
            "gave a source variable of `{function}` a wrong value\n{}\n{}",
            wrong.story,
            Promise::VariableValues.advice()
        );
        let diff = guilty.diff(Some(&function));
        Err(self.fault(guilty.pass.as_deref(), &complaint, Some(function), &diff))
    }
}
