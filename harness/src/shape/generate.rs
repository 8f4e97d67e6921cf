use super::statement::{Body, Kind, MOST_DEPTH, Statement};
use super::{Feature, Random, Shape, Shapes};

/// What surrounds the statement that is being made.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    loops: usize,
    in_scope: bool,
    in_handler: bool,
    in_cleanup: bool,
    /// Whether a jump at the end of this body would leave live code behind it.
    is_conditional: bool,
}

struct Generator<'a> {
    limits: &'a Shapes,
    random: Random,
}

pub(super) fn shape(limits: &Shapes, mut random: Random) -> Shape {
    let size = limits.fewest_statements
        + random.below(limits.most_statements - limits.fewest_statements + 1);
    let mut generator = Generator { limits, random };
    let mut shape =
        Shape { body: generator.body(size, Place::default()), uses_funclets: limits.uses_funclets };
    if limits.excluded.are_in(&shape) {
        // Most features come from one statement, whose neighbours can then stay.
        let alone = |statement| {
            let mut part = Shape { body: vec![statement], uses_funclets: limits.uses_funclets };
            generator.remove_excluded(&mut part);
            part.body
        };
        shape.body = shape.body.into_iter().flat_map(alone).collect();
        generator.remove_excluded(&mut shape);
    }
    shape
}

impl Generator<'_> {
    fn body(&mut self, mut size: usize, place: Place) -> Body {
        let mut body = Vec::new();
        while size > 0 {
            size -= 1;
            let kind = self.kind(size, place);
            // Up to 40, so that a large shape is long and not only deep.
            let inner = if *kind.body_counts().end() == 0 {
                0
            } else {
                1 + self.random.below(size.min(40))
            };
            size -= inner;
            let may_end = size == 0 && (place.is_conditional || place.depth == 0);
            body.push(self.statement(kind, inner, place, may_end));
        }
        body
    }

    /// `room` is how many statements are left for this body after this one.
    fn kind(&mut self, room: usize, place: Place) -> Kind {
        const MOST_WEIGHT: usize = 12;
        loop {
            let kind = Kind::ALL[self.random.below(Kind::ALL.len())];
            if self.random.below(MOST_WEIGHT) < self.weight(kind, room, place) {
                return kind;
            }
        }
    }

    fn weight(&self, kind: Kind, room: usize, place: Place) -> usize {
        use Kind::*;
        let fits = match kind {
            _ if place.in_cleanup && kind.may_leave() => false,
            _ if kind.ends_body() && (room > 0 || !place.is_conditional) => false,
            _ if *kind.body_counts().end() > 0 && (room == 0 || place.depth == MOST_DEPTH) => false,
            Call | Try | Cleanup | Filter | Throw | Rethrow if !self.limits.has_exceptions => false,
            _ if Feature::made_by(kind)
                .iter()
                .any(|feature| self.limits.excluded.has(*feature)) =>
            {
                false
            }
            Break | Continue => place.loops > 0,
            TailCall => !place.in_scope,
            Rethrow => place.in_handler,
            _ => true,
        };
        let weight = match kind {
            Call if place.in_scope => 12,
            Break | Rethrow | Try | If => 12,
            Assign | Return | Continue => 8,
            Call | For | TailCall | Throw => 6,
            Store | Note | Load | Cleanup => 4,
            Switch | While | Helper | Irreducible | Filter => 3,
            Dead | Spin | Unreachable => 1,
        };
        if fits { weight } else { 0 }
    }

    /// Unless it `may_end`, control can get past it, so that the statements after it are built.
    fn statement(&mut self, kind: Kind, mut size: usize, place: Place, may_end: bool) -> Statement {
        let mut numbers = [0; 4];
        for number in &mut numbers[..kind.number_count()] {
            // Twelve is a multiple of each small range, and makes half of the operands constants.
            *number = self.random.below(12) as u8;
        }
        if kind == Kind::TailCall && !self.limits.has_exceptions {
            numbers[1] = 0;
        }
        let (fewest, most) = kind.body_counts().into_inner();
        let count = fewest + self.random.below(most - fewest + 1);
        let mut bodies = Vec::with_capacity(count);
        for index in 0..count {
            let least = size.div_ceil(count - index);
            let share = least + self.random.below((size - least) / 2 + 1);
            size -= share;
            let mut inner = inside(kind, index, place);
            inner.is_conditional &= may_end || index + 1 < count || !bodies.iter().all(ends);
            bodies.push(self.body(share, inner));
        }
        if matches!(kind, Kind::Try | Kind::Cleanup | Kind::Filter) && !self.random.one_in(8) {
            self.make_it_throw(&mut bodies[0]);
        }
        // A handler leads on only if something throws to it.
        let throws = |statement: &Statement| matches!(statement.kind, Kind::Call | Kind::Throw);
        while kind == Kind::Try && !may_end && ends(&bodies[0]) && !bodies[0].iter().any(throws) {
            bodies[0].pop();
        }
        Statement { kind, numbers, bodies }
    }

    /// A scope in which nothing throws has no pad.
    fn make_it_throw(&mut self, body: &mut Body) {
        let is_simple =
            |statement: &&mut Statement| statement.bodies.is_empty() && !statement.kind.ends_body();
        if !self.limits.excluded.has(Feature::ThrowingCall)
            && let Some(statement) = body.iter_mut().find(is_simple)
        {
            *statement = self.statement(Kind::Call, 0, Place::default(), false);
        }
    }

    /// Some features, such as a critical edge, come from statements together and not from one kind.
    fn remove_excluded(&mut self, shape: &mut Shape) {
        while self.limits.excluded.are_in(shape) {
            // Several at a time from a long shape, since each look at it builds it.
            for _ in 0..=shape.body.len() / 16 {
                self.remove_a_statement(&mut shape.body);
            }
        }
    }

    fn remove_a_statement(&mut self, body: &mut Body) {
        let index = self.random.below(body.len());
        let mut filled: Vec<&mut Body> =
            body[index].bodies.iter_mut().filter(|body| !body.is_empty()).collect();
        if filled.is_empty() || self.random.one_in(3) {
            body.remove(index);
        } else {
            let inner = filled.swap_remove(self.random.below(filled.len()));
            self.remove_a_statement(inner);
        }
    }
}

/// The place of a statement's body number `index`.
fn inside(kind: Kind, index: usize, outer: Place) -> Place {
    let place = Place { depth: outer.depth + 1, is_conditional: false, ..outer };
    match (kind, index) {
        (Kind::Helper, _) => Place { depth: place.depth, ..Place::default() },
        (Kind::If | Kind::Switch, _) => Place { is_conditional: true, ..place },
        (Kind::For | Kind::While, _) => Place { loops: place.loops + 1, ..place },
        (Kind::Try, 0) => Place { in_scope: true, is_conditional: true, ..place },
        (Kind::Try, _) => Place { in_scope: true, in_handler: true, is_conditional: true, ..place },
        (Kind::Cleanup, 1) => Place { in_cleanup: true, ..place },
        (Kind::Cleanup | Kind::Filter, _) => Place { in_scope: true, ..place },
        _ => place,
    }
}

/// Whether every path through a body ends in a jump.
fn ends(body: &Body) -> bool {
    body.last().is_some_and(|last| match last.kind {
        Kind::If | Kind::Switch | Kind::Try => last.bodies.iter().all(ends),
        kind => kind.ends_body(),
    })
}
