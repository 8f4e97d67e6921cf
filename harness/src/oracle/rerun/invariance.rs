use super::metadata::by_contents;
use super::{RUNS_TO_CONFIRM, first_different_function};
use crate::llvm::version::HAS_DEBUG_RECORDS;
use crate::oracle::Promise;
use crate::oracle::blame::diff;
use crate::oracle::examination::{Examination, Fault};
use crate::oracle::replay::Replay;
use crate::oracle::subject::code;
use crate::oracle::synthetic::toggle_debug_info;
use crate::{Error, Result};

impl Examination<'_> {
    /// `plain` is what the pass makes each time, and the audited run has made something else.
    pub(super) fn check_invariance(
        &mut self,
        plain: &str,
        audited: &Replay,
        audited_failure: Option<&Error>,
    ) -> Result<(), Fault> {
        let toggled =
            Replay { toggles_debug_info: audited.toggles_debug_info, ..Replay::default() };
        let [toggled_has, plain_has] =
            if self.subject.has_debug_info { ["without", "with"] } else { ["with", "without"] };
        let text = match (self.replayer.run(toggled.clone()), audited_failure) {
            (Err(_), _) if !self.toggled_input_verifies() => {
                self.note(&format!(
                    "was not run {toggled_has} debug information, as its input does not verify then"
                ));
                return Ok(());
            }
            (Err(error), _) => {
                let when = format!("it does so only {toggled_has} debug information");
                return Err(self.failed_again(&error, &when, Promise::DebugInvariance));
            }
            (Ok(_), Some(error)) if self.replayer.run(audited.clone()).is_err() => {
                let when = "it does so only where the usual analyses are cached as it starts";
                return Err(self.failed_again(error, when, Promise::Analyses));
            }
            (Ok(replayed), _) => replayed.text,
        };
        if !self.options.promises.has(Promise::DebugInvariance) {
            return Ok(());
        }
        let Some([one, other]) = self.different_code(plain, &text) else { return Ok(()) };
        // Debug information also moves values to other addresses, which may be all that matters.
        if self.check_determinism_in(2 * RUNS_TO_CONFIRM)?.is_none() {
            return Ok(());
        }
        let is_steady = |seed| {
            let again = self.replayer.run(Replay { seed, ..toggled.clone() });
            again.is_ok_and(|again| self.different_code(plain, &again.text).is_some())
        };
        if !(1..RUNS_TO_CONFIRM).all(is_steady) {
            return Ok(());
        }
        let differ_after = |steps| {
            let texts = [Replay::default(), toggled.clone()]
                .map(|replay| self.replayer.run(Replay { stop_after: Some(steps), ..replay }));
            matches!(texts, [Ok(one), Ok(other)] if self.different_code(&one.text, &other.text).is_some())
        };
        let (pass, function) =
            (self.guilty_pass(differ_after), first_different_function(&one, &other));
        // LLVM's passes often trip over debug information that is instructions.
        if !HAS_DEBUG_RECORDS && !self.log.is_users(pass.as_deref()) {
            self.note("makes other code with debug information than without");
            return Ok(());
        }
        let complaint = format!(
            "makes other code with debug information than without\n{}\n\n\
             from its output {plain_has} debug information to that {toggled_has}:\n{}",
            Promise::DebugInvariance.advice(),
            diff(&one, &other, function.as_deref())
        );
        Err(self.fault(pass.as_deref(), &complaint, function, ""))
    }

    fn toggled_input_verifies(&self) -> bool {
        self.subject.parse(&self.subject.input).is_ok_and(|world| {
            world.editing(|| toggle_debug_info(world.ir()));
            world.verify().is_ok()
        })
    }

    /// Both texts as they are compared, if they differ in more than debug information and names.
    fn different_code(&self, one: &str, other: &str) -> Option<[String; 2]> {
        if code(one) == code(other) {
            return None;
        }
        let (one, other) =
            (self.without_debug_info(one, true)?, self.without_debug_info(other, true)?);
        (one != other && by_contents(&one) != by_contents(&other)).then_some([one, other])
    }

    pub(super) fn without_debug_info(&self, text: &str, drops_names: bool) -> Option<String> {
        let world = self.subject.parse(text).ok()?;
        let module = world.ir();
        world.editing(|| {
            module.remove_debug_info();
            let functions = module.functions().filter(|_| drops_names);
            functions.flat_map(|function| function.locals()).for_each(|local| local.set_name(""));
        });
        Some(world.to_string())
    }
}
