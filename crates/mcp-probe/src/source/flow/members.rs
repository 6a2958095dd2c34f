//! The properties of objects and the elements of collections.

use super::frames::{Args, FrameId};
use super::{Env, Flow, Value, Values};
use crate::source::code::{Expr, ExprId, List, Symbol};

/// Keys that modules get from their format, not from their authors.
const MODULE_KEYS: [&str; 2] = ["default", "__esModule"];

impl Flow<'_> {
    pub(crate) fn get_named(&mut self, object: Value, key: &str) -> Values {
        let key = self.package.code.symbols.intern(key);
        self.get(object, key)
    }

    pub(super) fn get(&mut self, object: Value, key: Symbol) -> Values {
        match (object, self.node(object)) {
            (Value::Unknown, _) => vec![Value::Unknown],
            (Value::Node(id, env), Expr::Object(properties)) => {
                self.within(id, |flow| flow.property(properties, key, env))
            }
            (Value::Node(id, env), Expr::Function(scope)) => match self.code().class(scope) {
                Some(class) => self.within(id, |flow| flow.member(class.statics, key, env)),
                None => Vec::new(),
            },
            (Value::Instance(instance), _) if &self.code().symbols[key] == "constructor" => {
                let frame = self.frame(instance);
                let class = self.code().class(frame.scope);
                class.map(|class| self.eval(class.statics, frame.outer)).unwrap_or_default()
            }
            (Value::Instance(instance), _) => self.inherited(instance, key),
            (Value::Mapping(pair), _) => {
                let pair = self.unboxed(pair);
                let keys = self.with_splitting(false, |flow| flow.at(pair, 0));
                if has_text(&keys, key) { self.at(pair, 1) } else { Vec::new() }
            }
            _ if &self.code().symbols[key] == "length" => vec![Value::Unknown],
            _ => Vec::new(),
        }
    }

    /// The last property with the key wins. A spread of something unknown hides nothing.
    fn property(&mut self, properties: List, key: Symbol, env: Env) -> Values {
        self.spend(properties.len() as usize / 32);
        let (mut values, mut may_have) = (Vec::new(), false);
        for position in (0..properties.len() as usize).rev() {
            match self.code().expr(self.code().list(properties)[position]) {
                Expr::Property(name, value) => match self.code().expr(name) {
                    Expr::Text(name, _) if name != key => {}
                    Expr::Text(..) => return [values, self.eval(value, env)].concat(),
                    _ => {
                        if has_text(&self.with_splitting(false, |flow| flow.eval(name, env)), key) {
                            values.extend(self.eval(value, env));
                        }
                    }
                },
                Expr::Spread(inner) => {
                    values.extend(self.member(inner, key, env));
                    may_have |= values.contains(&Value::Unknown);
                    values.retain(|value| *value != Value::Unknown);
                    if !values.is_empty() {
                        break;
                    }
                }
                _ => {}
            }
        }
        values.extend(may_have.then_some(Value::Unknown));
        values
    }

    pub(super) fn member(&mut self, object: ExprId, key: Symbol, env: Env) -> Values {
        let objects = self.eval(object, env);
        self.each(objects, |flow, object| flow.get(object, key))
    }

    fn inherited(&mut self, instance: FrameId, key: Symbol) -> Values {
        let (layers, has_foreign_parent) = self.layers(instance);
        for layer in layers {
            let values = self.member(self.members_of(layer), key, Some(layer));
            if !values.is_empty() {
                return values;
            }
        }
        Vec::from_iter(has_foreign_parent.then_some(Value::Unknown))
    }

    fn members_of(&self, layer: FrameId) -> ExprId {
        self.code().class(self.frame(layer).scope).map_or(ExprId::NOTHING, |class| class.members)
    }

    /// `object[key]`. With an unknown key, that is any of its parts.
    pub(super) fn index(&mut self, object: Value, keys: &[Value]) -> Values {
        if keys.contains(&Value::Unknown) {
            let is_array = self.is_array(object);
            return if is_array { self.elements(object) } else { self.column(object, 1) };
        }
        self.each(keys, |flow, &key| match key {
            Value::Text(key, _) => flow.get(object, key),
            Value::Number(position) => flow.at(object, position),
            _ => vec![Value::Unknown],
        })
    }

    /// An element of an array, or a pair's key (0) or value (1).
    pub(crate) fn at(&mut self, list: Value, position: u32) -> Values {
        match (list, self.node(list)) {
            (Value::Node(id, env), Expr::Array(items)) => {
                self.within(id, |flow| flow.argument(items, position, env))
            }
            (Value::Node(_, env), Expr::Property(key, value)) => {
                self.eval(if position == 0 { key } else { value }, env)
            }
            (Value::Rest(frame, from), _) => self.param(frame, from.saturating_add(position)),
            (Value::Holding(element), _) => vec![self.unboxed(element)],
            _ => vec![Value::Unknown],
        }
    }

    pub(crate) fn is_array(&self, value: Value) -> bool {
        matches!(value, Value::Holding(_) | Value::Rest(..))
            || matches!(self.node(value), Expr::Array(_))
    }

    /// What a loop over a value visits. A collection holds what all callers added, so they are not
    /// told apart.
    pub(crate) fn elements(&mut self, collection: Value) -> Values {
        let (items, env) = match (collection, self.node(collection)) {
            (Value::Holding(it) | Value::Mapping(it), _) => return vec![self.unboxed(it)],
            (Value::Node(_, env), Expr::Array(items)) => (items, env),
            (Value::Rest(frame, from), _) => match self.frame(frame).args {
                Args::Written(args, env) => (args.skip(from), env),
                _ => return vec![Value::Unknown],
            },
            // Such an object is a write by index, as in `list[i] = x`.
            (_, Expr::Object(_)) => return Vec::new(),
            _ => return vec![Value::Unknown],
        };
        self.with_splitting(false, |flow| {
            flow.each(flow.items(items), |flow, item| match flow.code().expr(item) {
                Expr::Spread(inner) => flow.within(item, |flow| {
                    let collections = flow.eval(inner, env);
                    flow.each(collections, Self::elements)
                }),
                _ => flow.eval(item, env),
            })
        })
    }

    /// The arguments that `forEach` passes on each turn.
    pub(super) fn turns(&mut self, collection: Value) -> Vec<Args> {
        match collection {
            Value::Mapping(pair) => vec![Args::ValueAndKey(self.unboxed(pair))],
            _ => self.elements(collection).into_iter().map(Args::One).collect(),
        }
    }

    /// The pairs of key and value in an object, an instance or a map.
    pub(crate) fn entries(&mut self, object: Value) -> Values {
        self.with_splitting(false, |flow| match (object, flow.node(object)) {
            (Value::Unknown, _) => vec![Value::Unknown],
            (Value::Mapping(pair), _) => vec![flow.unboxed(pair)],
            (Value::Node(id, env), Expr::Object(properties)) => flow.within(id, |flow| {
                flow.each(flow.items(properties), |flow, it| flow.entries_from(it, env))
            }),
            (Value::Instance(instance), _) => {
                let (layers, _) = flow.layers(instance);
                flow.each(layers, |flow, it| flow.entries_of(flow.members_of(it), Some(it)))
            }
            _ => Vec::new(),
        })
    }

    fn entries_from(&mut self, property: ExprId, env: Env) -> Values {
        match self.code().expr(property) {
            Expr::Spread(inner) => self.entries_of(inner, env),
            Expr::Property(key, _)
                if self.code().literal(key).is_some_and(|it| MODULE_KEYS.contains(&it)) =>
            {
                Vec::new()
            }
            _ => vec![Value::Node(property, env)],
        }
    }

    fn entries_of(&mut self, object: ExprId, env: Env) -> Values {
        self.within(object, |flow| {
            let objects = flow.eval(object, env);
            flow.each(objects, Self::entries)
        })
    }

    /// The keys (0) or the values (1) of an object.
    pub(crate) fn column(&mut self, object: Value, position: u32) -> Values {
        let pairs = self.entries(object);
        self.with_splitting(false, |flow| flow.each(pairs, |flow, pair| flow.at(pair, position)))
    }
}

fn has_text(values: &[Value], text: Symbol) -> bool {
    values.iter().any(|value| matches!(value, Value::Text(other, _) if *other == text))
}
