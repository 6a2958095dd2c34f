//! Calls with known arguments, and asking a question once for each.

use super::{Env, Flow, Value, Values};
use crate::source::code::{Expr, List, ScopeId};

/// How many callers of callers are told apart.
const MAX_ASSUMPTIONS: usize = 10;
const MAX_ANCESTORS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FrameId(u32);

/// One call of a function, turn of a loop, or instance of a class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Frame {
    pub scope: ScopeId,
    pub args: Args,
    /// Where the function or class was made.
    pub outer: Env,
    /// For a parent class, the instance that it is a part of.
    pub instance: Option<FrameId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Args {
    Unknown,
    Written(List, Env),
    One(Value),
    Two(Value, Value),
    /// The value and then the key of a pair, as `Map.forEach` passes them.
    ValueAndKey(Value),
}

impl Flow<'_> {
    /// Runs `ask` once for each chain of callers of the code that it evaluates. Each answer goes to
    /// `then`, which runs under the same chain.
    pub(crate) fn in_each_context<T>(
        &mut self,
        ask: &impl Fn(&mut Self) -> T,
        then: &mut impl FnMut(&mut Self, T),
    ) {
        let may_split = self.assumed.len() < MAX_ASSUMPTIONS;
        let answer = self.with_splitting(may_split, ask);
        let Some(mut open) = self.split_on.take() else { return then(self, answer) };
        // The elements of a loop may depend on a caller in turn, who is then chosen first.
        let mut frames = Vec::new();
        for round in (0..MAX_ASSUMPTIONS).rev() {
            frames = self.with_splitting(round > 0, |flow| flow.frames_of(open.0, open.1));
            let Some(outer) = self.split_on.take() else { break };
            open = outer;
        }
        for frame in frames {
            self.assumptions_made += 1;
            self.assumed.push((frame, self.assumptions_made));
            self.in_each_context(ask, then);
            self.assumed.pop();
            if self.fuel == 0 {
                break;
            }
        }
    }

    pub(super) fn with_splitting<T>(&mut self, on: bool, ask: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.splitting, on);
        let answer = ask(self);
        self.splitting = before;
        answer
    }

    /// Reads from the frame of `scope` that encloses `env` or is assumed, or else from all of them.
    pub(super) fn for_frames(
        &mut self,
        scope: ScopeId,
        env: Env,
        mut read: impl FnMut(&mut Self, FrameId) -> Values,
    ) -> Values {
        if let Some(frame) = self.find_frame(scope, env) {
            return read(self, frame);
        }
        self.open_uses += 1;
        let assumed = self.assumed.iter().rev().find_map(|it| self.find_frame(scope, Some(it.0)));
        if let Some(frame) = assumed {
            return read(self, frame);
        }
        if self.splitting {
            self.split_on = Some((scope, env));
            return Vec::new();
        }
        let frames = self.frames_of(scope, env);
        self.each(frames, read)
    }

    fn find_frame(&self, scope: ScopeId, env: Env) -> Env {
        std::iter::successors(env, |&id| self.frame(id).outer)
            .find(|&id| self.frame(id).scope == scope)
    }

    pub(super) fn frame(&self, id: FrameId) -> Frame {
        self.frames[id.0 as usize]
    }

    /// The instance that a class's frame belongs to.
    pub(super) fn instance_of(&self, id: FrameId) -> FrameId {
        self.frame(id).instance.unwrap_or(id)
    }

    pub(super) fn enter(&mut self, scope: ScopeId, args: Args, outer: Env) -> FrameId {
        FrameId(self.frames.insert_full(Frame { scope, args, outer, instance: None }).0 as u32)
    }

    pub(super) fn param(&mut self, frame: FrameId, position: u32) -> Values {
        match (self.frame(frame).args, position) {
            (Args::Written(args, env), _) => self.argument(args, position, env),
            (Args::One(value) | Args::Two(value, _), 0) | (Args::Two(_, value), 1) => vec![value],
            (Args::ValueAndKey(pair), 0 | 1) => self.at(pair, 1 - position),
            _ => vec![Value::Unknown],
        }
    }

    /// The item at a position in a list of arguments or elements.
    pub(crate) fn argument(&mut self, list: List, position: u32, env: Env) -> Values {
        let items = self.code().list(list);
        let spread =
            (0..=position).zip(items).find_map(|(at, &item)| match self.code().expr(item) {
                Expr::Spread(inner) => Some((at, inner)),
                _ => None,
            });
        match (spread, items.get(position as usize).copied()) {
            (Some((at, inner)), _) => {
                let lists = self.eval(inner, env);
                self.each(lists, |flow, list| flow.at(list, position - at))
            }
            (None, Some(item)) => self.eval(item, env),
            (None, None) => Vec::new(),
        }
    }

    /// An instance's frame for its own class and then for each ancestor, and whether the chain
    /// ends at a class that is not the package's.
    pub(super) fn layers(&mut self, instance: FrameId) -> (Vec<FrameId>, bool) {
        let mut layers = vec![instance];
        while let Some(&layer) = layers.last().filter(|_| layers.len() <= MAX_ANCESTORS) {
            let frame = self.frame(layer);
            let Some(class) = self.code().class(frame.scope) else { break };
            let Some(parent) = class.parent else { return (layers, false) };
            let parents = self.with_splitting(false, |flow| flow.eval(parent, frame.outer));
            let Some((scope, outer)) = parents.iter().find_map(|&it| self.as_class(it)) else {
                break;
            };
            let args = class.parent_args.map_or(frame.args, |it| Args::Written(it, Some(layer)));
            let parent = Frame { scope, args, outer, instance: Some(instance) };
            layers.push(FrameId(self.frames.insert_full(parent).0 as u32));
        }
        (layers, true)
    }

    pub(super) fn as_class(&self, value: Value) -> Option<(ScopeId, Env)> {
        self.as_callable(value).filter(|it| self.code().class(it.0).is_some())
    }

    pub(super) fn as_callable(&self, value: Value) -> Option<(ScopeId, Env)> {
        match (self.node(value), value) {
            (Expr::Function(scope), Value::Node(_, env)) => Some((scope, env)),
            _ => None,
        }
    }
}
