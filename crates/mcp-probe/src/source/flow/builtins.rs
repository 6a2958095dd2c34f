//! The parts of JavaScript's standard library that lists of tools pass through.

use super::frames::Args;
use super::{Env, Flow, Value, Values};
use crate::source::code::{Expr, List, Symbol};

impl Flow<'_> {
    /// `Object.values(…)` and the like.
    pub(super) fn call_global(
        &mut self,
        global: Symbol,
        method: Symbol,
        args: List,
        env: Env,
    ) -> Values {
        let symbols = &self.code().symbols;
        let read: fn(&mut Self, Value) -> Values = match (&symbols[global], &symbols[method]) {
            ("Object", "keys") => |flow, object| flow.view(object, Some(0)),
            ("Object", "values") => |flow, object| flow.view(object, Some(1)),
            ("Object", "entries") => |flow, object| flow.view(object, None),
            ("Object", "fromEntries") => Self::map_from,
            ("Object", "freeze" | "seal") | ("Promise", "resolve" | "all") => {
                |_, value| vec![value]
            }
            ("Array", "from") => {
                let collections = self.argument(args, 0, env);
                return match args.len() {
                    1 => self.each(collections, Self::copied),
                    _ => self.mapped(collections, args.skip(1), env),
                };
            }
            _ => return vec![Value::Unknown],
        };
        let given = self.argument(args, 0, env);
        self.each(given, read)
    }

    pub(super) fn construct_global(&mut self, global: Symbol, args: List, env: Env) -> Values {
        let read = match &self.code().symbols[global] {
            "Map" => Self::map_from,
            "Set" => Self::copied,
            _ => return vec![Value::Unknown],
        };
        let given = self.argument(args, 0, env);
        self.each(given, read)
    }

    pub(super) fn call_builtin(
        &mut self,
        receivers: Values,
        method: Symbol,
        args: List,
        env: Env,
    ) -> Values {
        let name = self.code().symbols[method].to_owned();
        match name.as_str() {
            "filter" | "sort" | "toSorted" | "reverse" | "toReversed" | "catch" | "toString" => {
                receivers
            }
            "slice" if receivers.iter().all(|&it| self.is_array(it)) => receivers,
            "map" => self.mapped(receivers, args, env),
            "flatMap" => {
                let mapped = self.mapped(receivers, args, env);
                self.flattened(mapped)
            }
            "flat" => self.flattened(receivers),
            // Each turn is taken to add to the starting value, so their results add up too.
            "reduce" => {
                let [start] = self.argument(args, 1, env)[..] else { return vec![Value::Unknown] };
                let (functions, elements) =
                    (self.argument(args, 0, env), self.each(receivers, Self::elements));
                match self.node(start) {
                    Expr::Array(_) | Expr::Object(_) => self.each(elements, |flow, it| {
                        flow.apply_all(&functions, Args::Two(start, it))
                    }),
                    _ => vec![Value::Unknown],
                }
            }
            "concat" if receivers.iter().all(|&it| self.text(it).is_none()) => {
                let added = self.each(0..args.len(), |flow, at| flow.argument(args, at, env));
                let added = self.array_of(added);
                [receivers, self.flattened(added)].concat()
            }
            "find" | "findLast" | "at" | "pop" | "shift" => self.each(receivers, Self::elements),
            "keys" => self.each(receivers, |flow, it| flow.view(it, Some(0))),
            "values" => self.each(receivers, |flow, it| flow.view(it, Some(1))),
            "entries" => self.each(receivers, |flow, it| flow.view(it, None)),
            "get" => {
                let keys = self.argument(args, 0, env);
                self.each(receivers, |flow, map| flow.index(map, &keys))
            }
            "then" => {
                let functions = self.argument(args, 0, env);
                self.each(receivers, |flow, it| flow.apply_all(&functions, Args::One(it)))
            }
            _ => self.each(receivers, |flow, receiver| match receiver {
                Value::Unknown => flow.through_foreign(Args::Written(args, env)),
                _ => flow.call_text_method(receiver, &name, args, env),
            }),
        }
    }

    pub(super) fn apply_all(&mut self, functions: &[Value], args: Args) -> Values {
        self.each(functions, |flow, &function| flow.apply(function, args))
    }

    fn mapped(&mut self, collections: Values, args: List, env: Env) -> Values {
        let functions = self.argument(args, 0, env);
        let elements = self.each(collections, Self::elements);
        let results = self.each(elements, |flow, it| flow.apply_all(&functions, Args::One(it)));
        self.array_of(results)
    }

    fn flattened(&mut self, arrays: Values) -> Values {
        let elements = self.each(arrays, Self::elements);
        self.each(elements, |flow, it| match flow.is_array(it) {
            true => vec![it],
            false => flow.array_of(vec![it]),
        })
    }

    fn copied(&mut self, collection: Value) -> Values {
        let elements = self.elements(collection);
        self.array_of(elements)
    }

    fn map_from(&mut self, pairs: Value) -> Values {
        let pairs = self.elements(pairs);
        pairs.into_iter().map(|pair| Value::Mapping(self.boxed(pair))).collect()
    }

    /// An array of an object's keys (0), its values (1) or its pairs.
    fn view(&mut self, object: Value, column: Option<u32>) -> Values {
        let items = match column {
            Some(1) if self.is_array(object) => return vec![object],
            _ if self.is_array(object) => vec![Value::Unknown],
            Some(position) => self.column(object, position),
            None => self.entries(object),
        };
        self.array_of(items)
    }
}
