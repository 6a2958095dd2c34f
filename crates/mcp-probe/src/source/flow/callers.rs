//! Finds who calls a function: by the names that it goes under, then by checking each call.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::frames::{Args, FrameId};
use super::{Env, Flow, Value};
use crate::source::code::{Class, Code, Expr, ExprId, Function, List, Scope, ScopeId, Symbol};
use crate::source::words;

/// Methods that call their first argument with each element.
const ITERATORS: [&str; 3] = ["forEach", "map", "flatMap"];
/// How many times a function may be renamed, by exports and imports, on its way to a call.
const MAX_RENAMES: usize = 12;
/// How many arguments and results a function is followed through.
const MAX_HANDOVERS: usize = 200;
const STEPS_PER_HANDOVER: usize = 2_000;

/// How code refers to a function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Handle {
    Itself(ScopeId),
    Variable(ExprId),
    Key(Symbol),
    Param(ScopeId, u32),
    /// What calls of this callee return.
    ResultOf(ExprId),
}

#[derive(Debug, Clone, Copy)]
enum Use {
    Renamed(Handle),
    Called(ExprId, List),
    Passed {
        callee: ExprId,
        position: u32,
    },
    ReturnedBy(ScopeId),
    /// Given to one of the [`ITERATORS`] of a collection.
    Iterated {
        function: ExprId,
        over: ExprId,
    },
    Extended {
        parent: ExprId,
        by: ScopeId,
    },
}

/// Following a function through arguments and results is slow, so it is done only for functions
/// that a name passes through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Reach {
    ByName,
    ThroughCalls,
}

/// The uses that were confirmed, each with where the function was made.
type Checked = Rc<[(Use, Env)]>;

pub(super) struct Callers {
    /// Sorted by handle.
    uses: Vec<(Handle, Use)>,
    checked: FxHashMap<(ScopeId, Reach), Checked>,
}

impl Callers {
    fn index(code: &mut Code) -> Self {
        let default = code.symbols.intern("default");
        let handle = |id| match code.expr(id) {
            Expr::Function(scope) => Some(Handle::Itself(scope)),
            Expr::Var(_) => Some(Handle::Variable(id)),
            Expr::Field(_, key) => Some(Handle::Key(key)),
            Expr::Import(_) => Some(Handle::Key(default)),
            Expr::Param(scope, position) => Some(Handle::Param(scope, position)),
            Expr::Call(callee, _) => Some(Handle::ResultOf(callee)),
            _ => None,
        };
        let mut uses = Vec::new();
        let mut note = |id, how| uses.extend(handle(id).map(|handle| (handle, how)));
        for (id, expr) in code.exprs() {
            match expr {
                Expr::Var(_) => {
                    code.assigned(id).for_each(|it| note(it, Use::Renamed(Handle::Variable(id))));
                }
                Expr::Property(key, value) => {
                    if let Expr::Text(key, _) = code.expr(key) {
                        note(value, Use::Renamed(Handle::Key(key)));
                    }
                }
                Expr::Call(callee, args) | Expr::New(callee, args) => {
                    match (code.expr(callee), code.list(args)) {
                        (Expr::Field(over, _), &[function, ..])
                            if ITERATORS.contains(&code.label(callee)) =>
                        {
                            note(function, Use::Iterated { function, over });
                        }
                        (_, given) => {
                            note(callee, Use::Called(callee, args));
                            for (position, &argument) in (0..).zip(given) {
                                note(argument, Use::Passed { callee, position });
                            }
                        }
                    }
                }
                Expr::Function(by) => match code.scope(by) {
                    Scope::Class(Class { parent: Some(parent), .. }) => {
                        note(parent, Use::Extended { parent, by })
                    }
                    Scope::Function(function) => note(function.result, Use::ReturnedBy(by)),
                    _ => {}
                },
                _ => {}
            }
        }
        uses.sort_unstable_by_key(|(handle, _)| *handle);
        Self { uses, checked: FxHashMap::default() }
    }

    fn of(&self, handle: Handle) -> Vec<Use> {
        let first = self.uses.partition_point(|(other, _)| *other < handle);
        self.uses[first..].iter().take_while(|it| it.0 == handle).map(|it| it.1).collect()
    }
}

impl Flow<'_> {
    /// A frame for each call of a function, instance of a class, or turn of a loop.
    pub(super) fn frames_of(&mut self, scope: ScopeId, env: Env) -> Vec<FrameId> {
        if let Scope::Loop { over } = self.code().scope(scope) {
            let collections = self.eval(over, env);
            let elements = self.each(collections, Self::elements);
            return elements.into_iter().map(|it| self.enter(scope, Args::One(it), None)).collect();
        }
        let reach = if self.splitting { Reach::ThroughCalls } else { Reach::ByName };
        let uses = self.uses_of(scope, reach);
        if uses.is_empty() || !self.spend(uses.len()) {
            return vec![self.enter(scope, Args::Unknown, None)];
        }
        let mut frames = Vec::new();
        for &(how, outer) in uses.iter() {
            match how {
                Use::Called(_, args) => {
                    frames.push(self.enter(scope, Args::Written(args, env), outer))
                }
                Use::Iterated { over, .. } => {
                    for collection in self.eval(over, env) {
                        let turns = self.turns(collection);
                        frames.extend(turns.into_iter().map(|args| self.enter(scope, args, outer)));
                    }
                }
                Use::Extended { by, .. } if self.depth < super::MAX_DEPTH => {
                    self.depth += 1;
                    for child in self.frames_of(by, env) {
                        let (layers, _) = self.layers(self.instance_of(child));
                        frames.extend(layers.into_iter().find(|&it| self.frame(it).scope == scope));
                    }
                    self.depth -= 1;
                }
                _ => {}
            }
        }
        frames
    }

    fn callers(&mut self) -> &mut Callers {
        self.callers.get_or_insert_with(|| Callers::index(&mut self.package.code))
    }

    fn uses_of(&mut self, scope: ScopeId, reach: Reach) -> Checked {
        if let Some(checked) = self.callers().checked.get(&(scope, reach)) {
            return checked.clone();
        }
        // A call that can only be reached through the function itself does not count.
        self.callers().checked.insert((scope, reach), Rc::new([]));
        // The answer is kept, so it must not depend on the question at hand.
        let paused = (std::mem::take(&mut self.assumed), std::mem::take(&mut self.active));
        let uses: Rc<[_]> = self.with_splitting(false, |flow| flow.search(scope, reach)).into();
        (self.assumed, self.active) = paused;
        match self.fuel {
            0 => self.callers().checked.remove(&(scope, reach)),
            _ => self.callers().checked.insert((scope, reach), uses.clone()),
        };
        uses
    }

    fn search(&mut self, scope: ScopeId, reach: Reach) -> Vec<(Use, Env)> {
        let mut handovers = if reach == Reach::ThroughCalls { 0..MAX_HANDOVERS } else { 0..0 };
        let (mut handles, mut seen, mut found) =
            (vec![Handle::Itself(scope)], FxHashSet::default(), Vec::new());
        for renames in 0..=MAX_RENAMES {
            for handle in std::mem::take(&mut handles) {
                let uses = if seen.insert(handle) { self.callers().of(handle) } else { Vec::new() };
                if !self.spend(uses.len()) {
                    return found;
                }
                for how in uses {
                    match how {
                        Use::Renamed(next) => handles.push(next),
                        Use::Passed { .. } | Use::ReturnedBy(_) => {
                            if handovers.next().is_some() {
                                let follow = |flow: &mut Self| flow.handed_to(how);
                                handles.extend(self.with_fuel(STEPS_PER_HANDOVER, follow));
                            }
                        }
                        _ => found.extend(self.check(scope, how, renames)),
                    }
                }
            }
        }
        found
    }

    /// Who gets a function that is passed or returned.
    fn handed_to(&mut self, how: Use) -> Vec<Handle> {
        match how {
            Use::Passed { callee, position } => (self.eval(callee, None).into_iter())
                .filter_map(|function| Some(Handle::Param(self.as_callable(function)?.0, position)))
                .collect(),
            Use::ReturnedBy(maker) => (self.uses_of(maker, Reach::ByName).iter())
                .filter_map(|(how, _)| match *how {
                    Use::Called(callee, _) => Some(Handle::ResultOf(callee)),
                    _ => None,
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The use, once for each closure of the function that it refers to, with where that was made.
    fn check(&mut self, scope: ScopeId, how: Use, renames: usize) -> Vec<(Use, Env)> {
        let (Use::Called(used, _)
        | Use::Iterated { function: used, .. }
        | Use::Extended { parent: used, .. }) = how
        else {
            return Vec::new();
        };
        let values = self.eval(used, None);
        let copies = values.iter().filter_map(|&value| self.as_callable(value));
        let mut found: Vec<_> = copies.filter(|it| it.0 == scope).map(|it| (how, it.1)).collect();
        // A method of an object that could not be traced: its name and argument count must do.
        if let Use::Called(_, args) = how
            && let Scope::Function(Function { params, .. }) = self.code().scope(scope)
            && values == [Value::Unknown]
            && (renames, args.len()) == (1, params)
            && words::registers(self.code().label(used))
        {
            found.push((how, None));
        }
        found
    }
}
