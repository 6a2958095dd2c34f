//! Works out what an expression may be, by following it back through the code. Nothing is run:
//! both sides of a branch count, and only what a question depends on is looked at.
//!
//! A parameter outside any known call is everything its callers pass. That would mix one tool's
//! name with another's description, so [`Flow::in_each_context`] asks again for each caller.

mod builtins;
mod callers;
mod calls;
mod frames;
mod members;
mod text;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::code::{Code, Expr, ExprId, List, ScopeId, Symbol};
use super::package::Package;
use callers::Callers;
use frames::{Frame, FrameId};

/// How many expressions deep a question is followed.
const MAX_DEPTH: u32 = 250;
/// How often an expression may be in the middle of its own evaluation, as a helper is in `f(f(x))`.
const MAX_REENTRIES: u8 = 2;

/// One thing that an expression may be. No value at all stands for `undefined`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Value {
    /// Something that is only known at run time.
    Unknown,
    /// A string, and the literal that it is or is built from.
    Text(Symbol, ExprId),
    Number(u32),
    /// An object, array, function, class or regular expression, whose parts are worked out on
    /// demand. A property is the pair of its key and value.
    Node(ExprId, Env),
    Instance(FrameId),
    /// A call's arguments from a position on.
    Rest(FrameId, u32),
    /// An array with this element. A longer array is several of these.
    Holding(Boxed),
    /// A `Map`, or an object made from entries, with this pair.
    Mapping(Boxed),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Boxed(u32);

pub(super) type Values = Vec<Value>;

/// The innermost call whose arguments are known.
pub(super) type Env = Option<FrameId>;

/// The key of a cached answer: the variable, the call, `splitting`, and the latest assumption.
type Question = (ExprId, Env, bool, u32);

pub(super) struct Flow<'p> {
    pub package: Package<'p>,
    /// Steps left. With none, everything is unknown.
    pub fuel: usize,
    depth: u32,
    active: FxHashMap<ExprId, u8>,
    answers: FxHashMap<Question, Values>,
    /// The variables being worked out, each with its depth.
    unfinished: FxHashMap<Question, u32>,
    /// The least depth of those that the current variable has led back to, or 0 if it met a limit.
    cycle_depth: u32,
    /// Interned, so that they compare and hash as numbers.
    frames: IndexSet<Frame, FxBuildHasher>,
    boxes: IndexSet<Value, FxBuildHasher>,
    callers: Option<Callers>,
    /// Whether a parameter with no known call stops the question, to be asked for each caller.
    splitting: bool,
    /// The scope that stopped it.
    split_on: Option<(ScopeId, Env)>,
    /// The callers being tried, each with a number that is never used again.
    assumed: Vec<(FrameId, u32)>,
    assumptions_made: u32,
    /// Counts uses of parameters with no known call. Other answers hold under any assumptions.
    open_uses: u64,
}

impl<'p> Flow<'p> {
    pub(super) fn new(package: Package<'p>) -> Self {
        Self {
            package,
            fuel: 0,
            depth: 0,
            active: FxHashMap::default(),
            answers: FxHashMap::default(),
            unfinished: FxHashMap::default(),
            cycle_depth: u32::MAX,
            frames: IndexSet::default(),
            boxes: IndexSet::default(),
            callers: None,
            splitting: false,
            split_on: None,
            assumed: Vec::new(),
            assumptions_made: 0,
            open_uses: 0,
        }
    }

    pub(super) fn code(&self) -> &Code {
        &self.package.code
    }

    /// Everything that an expression may be.
    pub(super) fn eval(&mut self, id: ExprId, env: Env) -> Values {
        let expr = self.code().expr(id);
        match expr {
            _ if self.split_on.is_some() => Vec::new(),
            _ if !self.spend(1) || self.depth >= MAX_DEPTH => {
                self.cycle_depth = 0;
                vec![Value::Unknown]
            }
            Expr::Unknown | Expr::Global(_) | Expr::Spread(_) => vec![Value::Unknown],
            Expr::Nothing => Vec::new(),
            Expr::Text(text, _) => vec![Value::Text(text, id)],
            Expr::Number(number) => vec![Value::Number(number)],
            Expr::Regex { .. }
            | Expr::Object(_)
            | Expr::Property(..)
            | Expr::Array(_)
            | Expr::Function(_) => vec![Value::Node(id, env)],
            Expr::Mapping(pair) => vec![Value::Mapping(self.boxed(Value::Node(pair, env)))],
            Expr::Var(variable) => self.variable(id, env.filter(|_| variable.is_local)),
            Expr::Concat(parts) => self.within(id, |flow| flow.join(parts, "", env)),
            Expr::Param(scope, position) => self.within(id, |flow| {
                flow.for_frames(scope, env, |flow, frame| flow.param(frame, position))
            }),
            Expr::Rest(scope, from) => {
                self.for_frames(scope, env, |_, frame| vec![Value::Rest(frame, from)])
            }
            Expr::This(scope) => self.for_frames(scope, env, |flow, frame| {
                vec![Value::Instance(flow.instance_of(frame))]
            }),
            Expr::Import(specifier) => {
                let exports = self.package.import(id, specifier);
                self.eval(exports, None)
            }
            Expr::Field(object, key) => self.within(id, |flow| flow.member(object, key, env)),
            Expr::Index(object, key) => self.within(id, |flow| {
                let (objects, keys) = (flow.eval(object, env), flow.eval(key, env));
                flow.each(objects, |flow, object| flow.index(object, &keys))
            }),
            Expr::Call(callee, args) => self.within(id, |flow| flow.call(callee, args, env)),
            Expr::New(class, args) => self.within(id, |flow| flow.construct(class, args, env)),
            Expr::Or(first, second) => self.within(id, |flow| flow.or(first, second, env)),
            Expr::If { test, then, otherwise } => {
                self.within(id, |flow| flow.choice(test, [then, otherwise], env))
            }
        }
    }

    fn within(&mut self, id: ExprId, eval: impl FnOnce(&mut Self) -> Values) -> Values {
        let entries = self.active.entry(id).or_default();
        if *entries == MAX_REENTRIES {
            self.cycle_depth = 0;
            return Vec::new();
        }
        *entries += 1;
        self.depth += 1;
        let values = eval(self);
        self.depth -= 1;
        self.active.entry(id).and_modify(|entries| *entries -= 1);
        values
    }

    fn variable(&mut self, id: ExprId, env: Env) -> Values {
        let always = (id, env, self.splitting, 0);
        let for_now = (id, env, self.splitting, self.assumed.last().map_or(1, |it| it.1 + 1));
        for question in [always, for_now] {
            if let Some(values) = self.answers.get(&question).cloned() {
                self.open_uses += u64::from(question == for_now);
                self.spend(values.len() / 8);
                return values;
            }
        }
        if let Some(&depth) = self.unfinished.get(&always) {
            self.cycle_depth = self.cycle_depth.min(depth);
            return Vec::new();
        }
        let mut assigned: Vec<_> = self.code().assigned(id).collect();
        if assigned.is_empty() {
            return vec![Value::Unknown];
        }
        assigned.reverse();
        let open_uses = self.open_uses;
        // Whatever leads back to the variable adds nothing to it.
        let outer_cycle = std::mem::replace(&mut self.cycle_depth, u32::MAX);
        self.unfinished.insert(always, self.depth);
        let values = self.within(id, |flow| flow.each(assigned, |flow, it| flow.eval(it, env)));
        self.unfinished.remove(&always);
        // An answer that went through an unfinished variable lacks what that one has yet to find.
        if self.split_on.is_none() && self.fuel > 0 && self.cycle_depth >= self.depth {
            let question = if self.open_uses == open_uses { always } else { for_now };
            self.answers.insert(question, values.clone());
        }
        self.cycle_depth = self.cycle_depth.min(outer_cycle);
        values
    }

    fn or(&mut self, first: ExprId, second: ExprId, env: Env) -> Values {
        let mut values = self.eval(first, env);
        let count = values.len();
        values.retain(|&value| self.text(value) != Some(""));
        if values.is_empty() || values.len() < count || values.contains(&Value::Unknown) {
            values.extend(self.eval(second, env));
        }
        values
    }

    /// The distinct values that `step` gives for the items.
    pub(super) fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut step: impl FnMut(&mut Self, T) -> Values,
    ) -> Values {
        let mut values = Vec::new();
        for item in items {
            let more = step(self, item);
            if !self.spend(1 + more.len() / 8) {
                values.push(Value::Unknown);
                break;
            }
            if values.is_empty() { values = more } else { values.extend(more) }
        }
        values.sort_unstable();
        values.dedup();
        values
    }

    /// Runs `ask` with at most `steps` of the fuel.
    pub(super) fn with_fuel<T>(&mut self, steps: usize, ask: impl FnOnce(&mut Self) -> T) -> T {
        let kept = self.fuel.saturating_sub(steps);
        self.fuel -= kept;
        let answer = ask(self);
        self.fuel += kept;
        answer
    }

    fn spend(&mut self, steps: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(steps);
        self.fuel > 0
    }

    pub(super) fn text(&self, value: Value) -> Option<&str> {
        match value {
            Value::Text(text, _) => Some(&self.code().symbols[text]),
            _ => None,
        }
    }

    /// The expression of a value that is written out in the code.
    pub(super) fn node(&self, value: Value) -> Expr {
        match value {
            Value::Node(id, _) => self.code().expr(id),
            _ => Expr::Unknown,
        }
    }

    fn items(&self, list: List) -> Vec<ExprId> {
        self.code().list(list).to_vec()
    }

    fn boxed(&mut self, value: Value) -> Boxed {
        Boxed(self.boxes.insert_full(value).0 as u32)
    }

    fn unboxed(&self, boxed: Boxed) -> Value {
        self.boxes[boxed.0 as usize]
    }

    fn array_of(&mut self, elements: Values) -> Values {
        elements.into_iter().map(|element| Value::Holding(self.boxed(element))).collect()
    }
}
