use std::mem::take;
use std::ops::Range;

use proptest::strategy::ValueTree;

use super::Shape;
use super::feature::Features;
use super::statement::Body;

/// Offers proptest ever simpler shapes, until no single edit keeps the failure.
pub struct ShapeTree {
    /// The simplest shape that is known to fail.
    best: Shape,
    candidate: Option<Shape>,
    excluded: Features,
    /// The edits of `best`, which are tried in a circle.
    edits: Vec<Edit>,
    next: usize,
    untried: usize,
}

#[derive(Clone)]
struct Edit {
    /// Leads from the function's body to the edited one, by statement and body.
    path: Vec<(usize, usize)>,
    change: Change,
}

#[derive(Clone)]
enum Change {
    Remove(Range<usize>),
    /// The body becomes the whole function.
    Promote,
    ReplaceByBody {
        statement: usize,
        body: usize,
    },
    RemoveBody {
        statement: usize,
        body: usize,
    },
    Lower {
        statement: usize,
        number: usize,
        to: u8,
    },
}

impl ShapeTree {
    pub(super) fn new(best: Shape, excluded: Features) -> ShapeTree {
        ShapeTree { best, candidate: None, excluded, edits: Vec::new(), next: 0, untried: 0 }
    }

    fn offer_next(&mut self) -> bool {
        while self.untried > 0 {
            self.untried -= 1;
            self.next %= self.edits.len();
            let mut candidate = self.best.clone();
            self.edits[self.next].apply(&mut candidate.body);
            if !self.excluded.are_in(&candidate) {
                self.candidate = Some(candidate);
                return true;
            }
            self.next += 1;
        }
        false
    }
}

impl ValueTree for ShapeTree {
    type Value = Shape;

    fn current(&self) -> Shape {
        self.candidate.as_ref().unwrap_or(&self.best).clone()
    }

    fn simplify(&mut self) -> bool {
        let accepted = self.candidate.take().map(|candidate| self.best = candidate);
        if accepted.is_some() || self.edits.is_empty() {
            self.edits = edits(&self.best.body);
            self.untried = self.edits.len();
        }
        self.offer_next()
    }

    fn complicate(&mut self) -> bool {
        if self.candidate.take().is_none() {
            return false;
        }
        self.next += 1;
        self.offer_next();
        // True even with no edit left: on false, proptest would not go on to other parameters.
        true
    }
}

/// The larger steps first.
fn edits(function: &Body) -> Vec<Edit> {
    let (mut structural, mut numeric) = (Vec::new(), Vec::new());
    let mut bodies = std::collections::VecDeque::from([(Vec::new(), function)]);
    while let Some((path, body)) = bodies.pop_front() {
        let edit = |change| Edit { path: path.clone(), change };
        if !path.is_empty() && !body.is_empty() {
            structural.push(edit(Change::Promote));
        }
        let mut length = body.len();
        while length > 0 {
            let starts = (0..body.len()).step_by(length);
            structural.extend(
                starts.map(|start| edit(Change::Remove(start..body.len().min(start + length)))),
            );
            length = if length == 1 { 0 } else { length.div_ceil(2) };
        }
        for (statement, it) in body.iter().enumerate() {
            for (body, inner) in it.bodies.iter().enumerate() {
                if !inner.is_empty() {
                    structural.push(edit(Change::ReplaceByBody { statement, body }));
                }
                if it.bodies.len() > *it.kind.body_counts().start() {
                    structural.push(edit(Change::RemoveBody { statement, body }));
                }
                bodies.push_back(([&path[..], &[(statement, body)]].concat(), inner));
            }
            for (number, value) in it.numbers.into_iter().enumerate() {
                // Most numbers wrap round a range of two to four.
                numeric.extend(
                    (0..value.min(4)).map(|to| edit(Change::Lower { statement, number, to })),
                );
            }
        }
    }
    structural.append(&mut numeric);
    structural
}

impl Edit {
    fn apply(&self, function: &mut Body) {
        let edited = self
            .path
            .iter()
            .fold(&mut *function, |outer, (statement, body)| &mut outer[*statement].bodies[*body]);
        match self.change.clone() {
            Change::Remove(range) => drop(edited.drain(range)),
            Change::Promote => *function = take(edited),
            Change::ReplaceByBody { statement, body } => {
                let inner = take(&mut edited[statement].bodies[body]);
                edited.splice(statement..=statement, inner);
            }
            Change::RemoveBody { statement, body } => drop(edited[statement].bodies.remove(body)),
            Change::Lower { statement, number, to } => edited[statement].numbers[number] = to,
        }
    }
}
