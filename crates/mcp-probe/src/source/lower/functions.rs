//! Functions and classes.

use oxc_ast::ast::{
    self, ArrowFunctionExpression, ClassElement, FormalParameters, Function, MethodDefinitionKind,
};

use super::Lowering;
use crate::source::code::{self, Class, Expr, ExprId, List, Scope, ScopeId};

/// Members by which the official SDK's server class is known after minifying.
const SDK_MEMBERS: [&str; 2] = ["_registeredTools", "_registeredPrompts"];

impl<'a> Lowering<'a, '_> {
    pub(super) fn function(&mut self, function: &Function<'a>, receiver: ExprId) -> ExprId {
        self.nested(|this| {
            // Compilers turn an async function's body into a generator that gets its `this`.
            if !function.generator || receiver != ExprId::UNKNOWN {
                this.context.this = receiver;
            }
            let id = this.enter(&function.params);
            function.body.iter().for_each(|body| this.body(&body.statements, id));
            id
        })
    }

    pub(super) fn arrow(&mut self, arrow: &ArrowFunctionExpression<'a>) -> ExprId {
        self.nested(|this| {
            let id = this.enter(&arrow.params);
            match arrow.get_function_body() {
                Some(body) => this.body(&body.statements, id),
                None => {
                    let value = this.optional(arrow.get_expression());
                    this.code.assign(this.context.result, value);
                }
            }
            id
        })
    }

    /// Begins a function and returns it. Its variables are those with later ids.
    fn enter(&mut self, params: &FormalParameters<'a>) -> ExprId {
        self.context.sees_params |= params.has_parameter();
        let result = self.variable("");
        self.context.result = result;
        let count = params.items.len() as u32;
        let function =
            |first_param| Scope::Function(code::Function { params: count, first_param, result });
        let scope = self.code.add_scope(function(ExprId::UNKNOWN));
        let id = self.code.add(Expr::Function(scope));
        self.params(params, scope, id);
        if let Some(first) = params.items.first().and_then(|it| it.pattern.get_identifier_name()) {
            *self.code.scope_mut(scope) = function(self.reference(&first));
        }
        id
    }

    fn params(&mut self, params: &FormalParameters<'a>, scope: ScopeId, start: ExprId) {
        params.iter_bindings().for_each(|pattern| self.declare_pattern(pattern, start));
        for (position, param) in (0..).zip(&params.items) {
            let given = self.code.add(Expr::Param(scope, position));
            let value = self.or_default(given, param.initializer.as_deref());
            self.bind(&param.pattern, value);
            // TypeScript's `constructor(private x)` also declares a field.
            let field = param.pattern.get_binding_identifier().filter(|_| param.has_modifier());
            if let Some(id) = field {
                let key = self.text(&id.name, id.span.start);
                self.write_property(self.context.this, key, value, id.span.start);
            }
        }
        if let Some(rest) = &params.rest {
            let given = self.code.add(Expr::Rest(scope, params.items.len() as u32));
            self.bind(&rest.rest.argument, given);
        }
    }

    /// What a function returns, whatever it is given.
    pub(super) fn result_of(&self, function: ExprId) -> Option<ExprId> {
        Some(self.code.function(function)?.result)
    }

    pub(super) fn class(&mut self, class: &ast::Class<'a>) -> ExprId {
        let sites_before = self.code.sites.len();
        for decorator in &class.decorators {
            self.expression(&decorator.expression);
        }
        let shape = Class {
            parent: class.heritage_expression().map(|parent| self.expression(parent)),
            parent_args: None,
            members: self.code.add_variable("", true),
            statics: self.variable(""),
        };
        let scope = self.code.add_scope(Scope::Class(shape));
        let id = self.code.add(Expr::Function(scope));
        self.nested(|this| {
            if let Some(name) = class.id.as_ref().filter(|_| class.is_expression()) {
                this.declare(name.name.as_str(), id);
                this.assign_name(&name.name, id);
            }
            this.context.class = Some(scope);
            this.class_body(&class.body.body, scope, shape);
        });
        // Treat a bundled copy of the SDK's server class as unknown, like an imported one.
        if SDK_MEMBERS.iter().all(|member| self.code.class_has(shape, member)) {
            self.code.sites.truncate(sites_before);
            return ExprId::UNKNOWN;
        }
        self.site(id)
    }

    fn class_body(&mut self, elements: &[ClassElement<'a>], scope: ScopeId, class: Class) {
        let instance = self.code.add(Expr::This(scope));
        let (mut members, mut statics) = (Vec::new(), Vec::new());
        for element in elements {
            let is_static = element.r#static() || element.is_static_block();
            let property = self.nested(|this| {
                this.context.this = if is_static { class.statics } else { instance };
                this.context.sees_params |= !is_static;
                this.class_element(element, scope)
            });
            if is_static { &mut statics } else { &mut members }.extend(property);
        }
        let members = self.add_with(Expr::Object, &members);
        self.code.assign(class.members, members);
        let statics = self.add_with(Expr::Object, &statics);
        self.code.assign(class.statics, statics);
        self.site(statics);
    }

    fn class_element(&mut self, element: &ClassElement<'a>, class: ScopeId) -> Option<ExprId> {
        let (key, value) = match element {
            ClassElement::StaticBlock(block) => {
                self.body(&block.body, self.code.next_id());
                return None;
            }
            ClassElement::MethodDefinition(method) if method.kind.is_constructor() => {
                let (body, start) = (method.value.body.as_ref()?, self.code.next_id());
                self.context.result = ExprId::UNKNOWN;
                self.params(&method.value.params, class, start);
                self.body(&body.statements, start);
                return None;
            }
            ClassElement::MethodDefinition(method) => {
                method.value.body.as_ref()?;
                for decorator in &method.decorators {
                    self.expression(&decorator.expression);
                }
                let function = self.function(&method.value, self.context.this);
                match method.kind {
                    MethodDefinitionKind::Set => return None,
                    MethodDefinitionKind::Get => (&method.key, self.result_of(function)?),
                    _ => (&method.key, function),
                }
            }
            ClassElement::PropertyDefinition(it) => (&it.key, self.expression(it.value.as_ref()?)),
            _ => return None,
        };
        let key = self.key(key);
        Some(self.code.add(Expr::Property(key, value)))
    }

    pub(super) fn call_parent(&mut self, args: List) {
        if let Some(Scope::Class(class)) = self.context.class.map(|it| self.code.scope_mut(it)) {
            class.parent_args = Some(args);
        }
    }
}
