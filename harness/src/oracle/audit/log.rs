use crate::process::message_of_fields;

/// What the passes of one run did. A *step* is one pass on one function, loop or module.
#[derive(Default)]
pub struct Log {
    pub steps: u32,
    /// The pass of the last step.
    pub last_pass: String,
    /// The passes that say that they changed something, each once.
    pub changers: Vec<String>,
    /// Those that ran and are not LLVM's own, each once.
    pub users_passes: Vec<String>,
    /// Whether any of those has changed the IR. Absent if they only ask for or drop analyses.
    pub has_users_change: Option<bool>,
    /// Promises that LLVM's own passes are not held to, and broke.
    pub notes: Vec<String>,
    pub breach: Option<Breach>,
}

/// A promise that was broken between two steps.
#[derive(Default)]
pub struct Breach {
    pub pass: String,
    /// The rest of a sentence about the pass, and further lines.
    pub complaint: String,
    /// As LLVM's text refers to it.
    pub function: Option<String>,
    pub steps_before: u32,
    pub steps_after: u32,
}

impl Log {
    /// Whether a pass is one of the user's. With no name, whether any is.
    pub fn is_users(&self, pass: Option<&str>) -> bool {
        self.users_passes.iter().any(|known| pass.is_none_or(|pass| known == pass))
    }

    /// Whether the user's passes ran, and left all changes to LLVM's.
    pub fn only_llvm_changed(&self) -> bool {
        self.has_users_change == Some(false)
            && self.changers.iter().any(|pass| !self.is_users(Some(pass)))
    }

    pub fn only_changer(&self) -> Option<String> {
        self.changers.first().filter(|_| self.changers.len() == 1).cloned()
    }
}

message_of_fields!(Log: steps, last_pass, changers, users_passes, has_users_change, notes, breach);
message_of_fields!(Breach: pass, complaint, function, steps_before, steps_after);

pub fn add_once(list: &mut Vec<String>, item: &str) {
    if !list.iter().any(|known| known == item) {
        list.push(item.to_owned());
    }
}
