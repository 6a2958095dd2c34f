//! Expressions.

use oxc_ast::ast::{
    Argument, ArrayExpression, ArrayExpressionElement, AssignmentExpression, AssignmentTarget,
    BinaryOperator, CallExpression, ChainElement, Expression, LogicalOperator, MemberExpression,
    ObjectExpression, ObjectPropertyKind, PropertyKey, PropertyKind, RegExpFlags,
    SimpleAssignmentTarget, SpreadElement, TemplateLiteral,
};
use oxc_span::GetSpan;

use super::Lowering;
use crate::source::code::{Expr, ExprId};

impl<'a> Lowering<'a, '_> {
    pub(super) fn optional(&mut self, expression: Option<&Expression<'a>>) -> ExprId {
        expression.map_or(ExprId::NOTHING, |expression| self.expression(expression))
    }

    pub(super) fn expression(&mut self, expression: &Expression<'a>) -> ExprId {
        match expression.get_inner_expression() {
            Expression::Identifier(id) => self.reference(&id.name),
            Expression::ThisExpression(_) => self.context.this,
            Expression::NullLiteral(_) => ExprId::NOTHING,
            Expression::BooleanLiteral(it) if !it.value => ExprId::NOTHING,
            Expression::StringLiteral(it) => self.text(&it.value, it.span.start),
            Expression::NumericLiteral(it) if it.value == f64::from(it.value as u32) => {
                self.code.add(Expr::Number(it.value as u32))
            }
            Expression::RegExpLiteral(it) => {
                let source = self.code.symbols.intern(&it.regex.pattern.text);
                let has = |flag| it.regex.flags.contains(flag);
                let (global, ignore_case) = (has(RegExpFlags::G), has(RegExpFlags::I));
                self.code.add(Expr::Regex { source, global, ignore_case })
            }
            Expression::TemplateLiteral(template) => self.template(template),
            // The tags that tools' text goes through only change its indentation.
            Expression::TaggedTemplateExpression(tagged) => self.template(&tagged.quasi),
            Expression::ArrayExpression(array) => self.array(array),
            Expression::ObjectExpression(object) => self.object(object),
            Expression::FunctionExpression(function) => self.function(function, ExprId::UNKNOWN),
            Expression::ArrowFunctionExpression(arrow) => self.arrow(arrow),
            Expression::ClassExpression(class) => self.class(class),
            Expression::CallExpression(call) => self.call(call),
            Expression::NewExpression(new) => {
                let class = self.expression(&new.callee);
                let args = self.arguments(&new.arguments);
                let args = self.code.add_list(&args);
                let id = self.code.add(Expr::New(class, args));
                self.site(id)
            }
            Expression::ImportExpression(import) => match &import.source {
                Expression::StringLiteral(specifier) => self.import(&specifier.value),
                _ => ExprId::UNKNOWN,
            },
            Expression::ChainExpression(chain) => match &chain.expression {
                ChainElement::CallExpression(call) => self.call(call),
                other => other.member_expression().map_or(ExprId::UNKNOWN, |it| self.member(it)),
            },
            Expression::AwaitExpression(it) => self.expression(&it.argument),
            Expression::YieldExpression(it) => self.optional(it.argument.as_ref()),
            Expression::SequenceExpression(sequence) => {
                sequence.expressions.iter().fold(ExprId::NOTHING, |_, it| self.expression(it))
            }
            Expression::AssignmentExpression(assignment) => self.assignment(assignment),
            Expression::ConditionalExpression(it) => {
                let test = self.expression(&it.test);
                let then = self.expression(&it.consequent);
                let otherwise = self.expression(&it.alternate);
                self.code.add(Expr::If { test, then, otherwise })
            }
            Expression::LogicalExpression(it) => {
                let (left, right) = (self.expression(&it.left), self.expression(&it.right));
                match it.operator {
                    LogicalOperator::And => right,
                    _ => self.code.add(Expr::Or(left, right)),
                }
            }
            sum @ Expression::BinaryExpression(it) if it.operator == BinaryOperator::Addition => {
                self.sum(sum)
            }
            Expression::BinaryExpression(it) => {
                self.expression(&it.left);
                self.expression(&it.right);
                ExprId::UNKNOWN
            }
            Expression::UnaryExpression(it) => {
                self.expression(&it.argument);
                if it.operator.is_void() { ExprId::NOTHING } else { ExprId::UNKNOWN }
            }
            // A counter takes more values than the one it starts with.
            Expression::UpdateExpression(it) => {
                if let SimpleAssignmentTarget::AssignmentTargetIdentifier(id) = &it.argument {
                    self.assign_name(&id.name, ExprId::UNKNOWN);
                }
                ExprId::UNKNOWN
            }
            other => other.as_member_expression().map_or(ExprId::UNKNOWN, |it| self.member(it)),
        }
    }

    pub(super) fn member(&mut self, member: &MemberExpression<'a>) -> ExprId {
        let object = self.expression(member.object());
        match member {
            MemberExpression::StaticMemberExpression(it) => self.field(object, &it.property.name),
            MemberExpression::PrivateFieldExpression(it) => {
                self.field(object, &format!("#{}", it.field.name))
            }
            MemberExpression::ComputedMemberExpression(it) => {
                let key = self.expression(&it.expression);
                self.index(object, key)
            }
        }
    }

    pub(super) fn key(&mut self, key: &PropertyKey<'a>) -> ExprId {
        match key {
            PropertyKey::StaticIdentifier(id) => self.text(&id.name, id.span.start),
            PropertyKey::PrivateIdentifier(id) => {
                self.text(&format!("#{}", id.name), id.span.start)
            }
            computed => self.optional(computed.as_expression()),
        }
    }

    fn assignment(&mut self, assignment: &AssignmentExpression<'a>) -> ExprId {
        let value = self.expression(&assignment.right);
        let is_plain = assignment.operator.is_assign() || assignment.operator.is_logical();
        let value = if is_plain { value } else { ExprId::UNKNOWN };
        self.assign(&assignment.left, value);
        match (&assignment.left, self.code.expr(value)) {
            // In `exports.E = E = {}`, what is later written to `E` is exported too.
            (
                AssignmentTarget::AssignmentTargetIdentifier(id),
                Expr::Object(_) | Expr::Array(_),
            ) => self.reference(&id.name),
            _ => value,
        }
    }

    fn template(&mut self, template: &TemplateLiteral<'a>) -> ExprId {
        let mut parts = Vec::new();
        for (position, quasi) in template.quasis.iter().enumerate() {
            parts.push(self.text(&quasi.value.cooked.unwrap_or(quasi.value.raw), quasi.span.start));
            parts.extend(template.expressions.get(position).map(|part| self.expression(part)));
        }
        match parts[..] {
            [whole] => whole,
            _ => self.add_with(Expr::Concat, &parts),
        }
    }

    /// Uses a loop rather than recursion, since generated code has chains of thousands of `+`.
    fn sum(&mut self, mut rest: &Expression<'a>) -> ExprId {
        let mut parts = Vec::new();
        while let Expression::BinaryExpression(sum) = rest
            && sum.operator == BinaryOperator::Addition
        {
            parts.push(self.expression(&sum.right));
            rest = &sum.left;
        }
        parts.push(self.expression(rest));
        parts.reverse();
        self.add_with(Expr::Concat, &parts)
    }

    fn spread(&mut self, spread: &SpreadElement<'a>) -> ExprId {
        let inner = self.expression(&spread.argument);
        self.code.add(Expr::Spread(inner))
    }

    fn array(&mut self, array: &ArrayExpression<'a>) -> ExprId {
        let elements: Vec<_> = (array.elements.iter())
            .map(|element| match element {
                ArrayExpressionElement::SpreadElement(spread) => self.spread(spread),
                other => self.optional(other.as_expression()),
            })
            .collect();
        self.add_with(Expr::Array, &elements)
    }

    fn object(&mut self, object: &ObjectExpression<'a>) -> ExprId {
        let mut itself = None;
        let mut properties = Vec::with_capacity(object.properties.len());
        for property in &object.properties {
            let property = match property {
                ObjectPropertyKind::ObjectProperty(property) => property,
                ObjectPropertyKind::SpreadProperty(spread) => {
                    properties.push(self.spread(spread));
                    continue;
                }
            };
            let key = self.key(&property.key);
            let value = match &property.value {
                Expression::FunctionExpression(method) => {
                    let receiver = *itself.get_or_insert_with(|| self.variable(""));
                    self.function(method, receiver)
                }
                other => self.expression(other),
            };
            let value = match property.kind {
                PropertyKind::Init => Some(value),
                PropertyKind::Get => self.result_of(value),
                PropertyKind::Set => None,
            };
            properties.extend(value.map(|value| self.code.add(Expr::Property(key, value))));
        }
        let id = self.add_with(Expr::Object, &properties);
        itself.into_iter().for_each(|itself| self.code.assign(itself, id));
        self.site(id)
    }

    fn arguments(&mut self, arguments: &[Argument<'a>]) -> Vec<ExprId> {
        (arguments.iter())
            .map(|argument| match argument {
                Argument::SpreadElement(spread) => self.spread(spread),
                other => self.optional(other.as_expression()),
            })
            .collect()
    }

    fn call(&mut self, call: &CallExpression<'a>) -> ExprId {
        let callee = self.expression(&call.callee);
        if let Some(module) = self.bundled_module(callee, &call.arguments) {
            return module;
        }
        let args = self.arguments(&call.arguments);
        if call.callee.is_super() {
            let args = self.code.add_list(&args);
            self.call_parent(args);
            return ExprId::NOTHING;
        }
        self.call_with_effects(callee, &args, call.span().start)
    }
}
