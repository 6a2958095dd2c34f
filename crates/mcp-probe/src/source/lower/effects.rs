//! Writes to values, and the calls that stand for syntax: `push`, `bind`, `require`, and the
//! helpers that compilers and bundlers emit.

use super::Lowering;
use crate::source::code::{Expr, ExprId, Function};

impl Lowering<'_, '_> {
    /// Notes that `place` may hold `value`. `a.b = c` becomes `a = {b: c}`, up to a variable.
    pub(super) fn write(&mut self, place: ExprId, value: ExprId, offset: u32) {
        if place == self.module.exports {
            self.export("default", value, offset);
        }
        self.extend(place, value, offset);
    }

    pub(super) fn write_property(
        &mut self,
        object: ExprId,
        key: ExprId,
        value: ExprId,
        offset: u32,
    ) {
        let property = self.code.add(Expr::Property(key, value));
        let addition = self.add_with(Expr::Object, &[property]);
        self.extend(object, addition, offset);
    }

    fn extend(&mut self, place: ExprId, value: ExprId, offset: u32) {
        match self.code.expr(place) {
            _ if value == ExprId::NOTHING => {}
            Expr::Var(_) => self.code.assign(place, value),
            Expr::This(scope) => {
                if let Some(class) = self.code.class(scope) {
                    self.code.assign(class.members, value);
                }
            }
            Expr::Field(object, name) => {
                let key = self.code.add(Expr::Text(name, offset));
                self.write_property(object, key, value, offset);
            }
            Expr::Index(object, key) => self.write_property(object, key, value, offset),
            Expr::Or(first, _) => self.extend(first, value, offset),
            _ => {}
        }
    }

    pub(super) fn call_with_effects(
        &mut self,
        callee: ExprId,
        args: &[ExprId],
        offset: u32,
    ) -> ExprId {
        let known = match self.code.expr(callee) {
            Expr::Field(receiver, _) => self.method(receiver, callee, args, offset),
            Expr::Function(_) => self.immediate(callee, args, offset),
            _ => None,
        };
        known.or_else(|| self.helper(callee, args, offset)).unwrap_or_else(|| {
            let args = self.code.add_list(args);
            let id = self.code.add(Expr::Call(callee, args));
            self.site(id)
        })
    }

    /// `push`, `add` and `set` may also be the package's own methods, so those calls are kept too.
    fn method(
        &mut self,
        receiver: ExprId,
        callee: ExprId,
        args: &[ExprId],
        offset: u32,
    ) -> Option<ExprId> {
        let is_collection = !matches!(self.code.expr(receiver), Expr::This(_));
        match (self.code.label(callee), args) {
            ("push" | "unshift", _) | ("add", [_]) if is_collection => {
                let addition = self.add_with(Expr::Array, args);
                self.extend(receiver, addition, offset);
                None
            }
            ("set", &[key, value]) if is_collection => {
                let property = self.code.add(Expr::Property(key, value));
                let addition = self.code.add(Expr::Mapping(property));
                self.extend(receiver, addition, offset);
                None
            }
            ("bind", [_]) => Some(receiver),
            ("call", [_, args @ ..]) => Some(self.call_with_effects(receiver, args, offset)),
            ("apply", &[_, args]) => {
                let args = self.code.add(Expr::Spread(args));
                Some(self.call_with_effects(receiver, &[args], offset))
            }
            _ => None,
        }
    }

    /// A function that is called where it is written. A compiled enum is one that fills in its
    /// argument, so the argument gets what is written to the parameter.
    fn immediate(&mut self, function: ExprId, args: &[ExprId], offset: u32) -> Option<ExprId> {
        let Function { result, first_param, .. } = self.code.function(function)?;
        if let &[argument] = args {
            let is_object = |&value: &ExprId| matches!(self.code.expr(value), Expr::Object(_));
            let additions: Vec<_> = self.code.assigned(first_param).filter(is_object).collect();
            additions.into_iter().for_each(|addition| self.extend(argument, addition, offset));
        }
        args.is_empty().then_some(result)
    }

    fn helper(&mut self, callee: ExprId, args: &[ExprId], offset: u32) -> Option<ExprId> {
        let is_of_object =
            matches!(self.code.expr(callee), Expr::Field(it, _) if self.is_global(it, "Object"));
        // Bundlers number the copies of a helper: `__toESM2`, `_objectSpread$1`.
        let name = (self.code.label(callee).trim_start_matches('_'))
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '$');
        match (name, args) {
            ("require", &[specifier]) => {
                let specifier = self.code.literal(specifier)?.to_owned();
                Some(self.import(&specifier))
            }
            (
                "toESM"
                | "toCommonJS"
                | "importStar"
                | "importDefault"
                | "interopRequireDefault"
                | "interopRequireWildcard",
                &[module, ..],
            ) => Some(module),
            ("exportStar", &[from, to]) | ("reExport", &[to, from, ..]) => {
                self.extend(to, from, offset);
                Some(to)
            }
            ("awaiter" | "async", &[_, _, .., body]) => self.result_of(body),
            ("spreadValues" | "spreadProps" | "objectSpread" | "extends", [_, _, ..]) => {
                Some(self.merged(args))
            }
            ("assign", &[target, ref sources @ ..]) if is_of_object => {
                sources.iter().for_each(|&source| self.extend(target, source, offset));
                Some(self.merged(args))
            }
            ("defineProperty", &[object, key, descriptor]) if is_of_object => {
                let getter = || self.result_of(self.code.written(descriptor, "get")?);
                let value = self.code.written(descriptor, "value").or_else(getter)?;
                self.write_property(object, key, value, offset);
                Some(object)
            }
            // A class field. Minified, the helper is known only by being given `this` and a key.
            (name, &[object, key, value])
                if matches!(name, "publicField" | "defineProperty")
                    || matches!(self.code.expr(object), Expr::This(_)) =>
            {
                self.code.literal(key)?;
                self.write_property(object, key, value, offset);
                None
            }
            (_, &[namespace, getters]) => {
                let exports = self.through_getters(getters)?;
                self.extend(namespace, exports, offset);
                None
            }
            _ => None,
        }
    }

    fn merged(&mut self, objects: &[ExprId]) -> ExprId {
        let spreads: Vec<_> = objects.iter().map(|&it| self.code.add(Expr::Spread(it))).collect();
        self.add_with(Expr::Object, &spreads)
    }

    /// Turns `{a: () => b}`, as bundlers write a module's exports, into `{a: b}`.
    fn through_getters(&mut self, object: ExprId) -> Option<ExprId> {
        let Expr::Object(properties) = self.code.expr(object) else { return None };
        let getter = |&property: &ExprId| {
            let Expr::Property(key, value) = self.code.expr(property) else { return None };
            let getter = self.code.function(value).filter(|function| function.params == 0)?;
            Some(Expr::Property(key, getter.result))
        };
        let properties: Vec<_> =
            self.code.list(properties).iter().map(getter).collect::<Option<_>>()?;
        let properties: Vec<_> = properties.into_iter().map(|it| self.code.add(it)).collect();
        Some(self.add_with(Expr::Object, &properties))
    }
}
