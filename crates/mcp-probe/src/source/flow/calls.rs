//! What calls return.

use super::frames::Args;
use super::{Env, Flow, Value, Values};
use crate::source::code::{Expr, ExprId, List, Scope};

impl Flow<'_> {
    pub(super) fn call(&mut self, callee: ExprId, args: List, env: Env) -> Values {
        let written = Args::Written(args, env);
        let Expr::Field(receiver, method) = self.code().expr(callee) else {
            let functions = self.eval(callee, env);
            return self.apply_all(&functions, written);
        };
        if let Expr::Global(global) = self.code().expr(receiver) {
            return self.call_global(global, method, args, env);
        }
        let receivers = self.eval(receiver, env);
        let methods = self.each(&receivers, |flow, &it| match it {
            Value::Mapping(_) => Vec::new(),
            _ => flow.get(it, method),
        });
        if methods.iter().any(|&it| self.as_callable(it).is_some()) {
            return self.apply_all(&methods, written);
        }
        self.call_builtin(receivers, method, args, env)
    }

    /// What a function returns when it is called in ways that are not known.
    pub(crate) fn result(&mut self, function: Value) -> Values {
        self.apply(function, Args::Unknown)
    }

    pub(super) fn apply(&mut self, function: Value, args: Args) -> Values {
        if function == Value::Unknown {
            return self.through_foreign(args);
        }
        let Some((scope, outer)) = self.as_callable(function) else { return Vec::new() };
        let Scope::Function(function) = self.code().scope(scope) else { return Vec::new() };
        let frame = self.enter(scope, args, outer);
        self.eval(function.result, Some(frame))
    }

    /// A dependency's function that is given one object, like `defineTool({…})`, is taken to
    /// return it. Given a list, it may return some of it, or add to it.
    pub(super) fn through_foreign(&mut self, args: Args) -> Values {
        let given = match args {
            Args::Written(args, env) if args.len() == 1 => self.argument(args, 0, env),
            Args::One(value) => vec![value],
            _ => Vec::new(),
        };
        let is_object = |&value: &Value| matches!(self.node(value), Expr::Object(_));
        if !given.is_empty() && given.iter().all(is_object) {
            return given;
        }
        let kept = given.into_iter().filter(|&value| is_object(&value) || self.is_array(value));
        kept.chain([Value::Unknown]).collect()
    }

    pub(super) fn construct(&mut self, class: ExprId, args: List, env: Env) -> Values {
        if let Expr::Global(global) = self.code().expr(class) {
            return self.construct_global(global, args, env);
        }
        let classes = self.eval(class, env);
        self.each(classes, |flow, class| match flow.as_class(class) {
            Some((scope, outer)) => {
                vec![Value::Instance(flow.enter(scope, Args::Written(args, env), outer))]
            }
            None if matches!(flow.node(class), Expr::Object(_)) => Vec::new(),
            None => vec![Value::Unknown],
        })
    }

    /// Each instance of a class, or of a class that extends it.
    pub(crate) fn instances(&mut self, class: ExprId) -> Values {
        let Expr::Function(scope) = self.code().expr(class) else { return Vec::new() };
        let frames = self.frames_of(scope, None);
        frames.into_iter().map(|it| Value::Instance(self.instance_of(it))).collect()
    }

    /// Whether an expression is a function of the package's own.
    pub(crate) fn is_own_function(&mut self, callee: ExprId) -> bool {
        self.eval(callee, None).into_iter().any(|value| self.as_callable(value).is_some())
    }
}
