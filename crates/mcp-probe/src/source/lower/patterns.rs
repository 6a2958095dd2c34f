//! The left-hand sides of declarations and assignments.

use oxc_ast::ast::{AssignmentTarget, AssignmentTargetProperty, BindingPattern, Expression};
use oxc_span::GetSpan;

use super::Lowering;
use crate::source::code::{Expr, ExprId};

impl<'a> Lowering<'a, '_> {
    pub(super) fn declare_pattern(&mut self, pattern: &BindingPattern<'a>, block: ExprId) {
        pattern.all_binding_identifiers(&mut |id| {
            self.declare(id.name.as_str(), block);
            true
        });
    }

    /// Gives each declared name in a pattern its part of `value`.
    pub(super) fn bind(&mut self, pattern: &BindingPattern<'a>, value: ExprId) {
        match pattern {
            BindingPattern::BindingIdentifier(id) => self.assign_name(&id.name, value),
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let key = self.key(&property.key);
                    let part = self.index(value, key);
                    self.bind(&property.value, part);
                }
                object.rest.iter().for_each(|rest| self.bind(&rest.argument, value));
            }
            BindingPattern::ArrayPattern(array) => {
                for (position, element) in (0..).zip(&array.elements) {
                    let position = self.code.add(Expr::Number(position));
                    let part = self.index(value, position);
                    element.iter().for_each(|element| self.bind(element, part));
                }
                array.rest.iter().for_each(|rest| self.bind(&rest.argument, ExprId::UNKNOWN));
            }
            BindingPattern::AssignmentPattern(with_default) => {
                let value = self.or_default(value, Some(&with_default.right));
                self.bind(&with_default.left, value);
            }
        }
    }

    pub(super) fn or_default(&mut self, value: ExprId, default: Option<&Expression<'a>>) -> ExprId {
        let Some(default) = default else { return value };
        let default = self.expression(default);
        self.code.add(Expr::Or(value, default))
    }

    pub(super) fn assign(&mut self, target: &AssignmentTarget<'a>, value: ExprId) {
        let place = match target {
            AssignmentTarget::AssignmentTargetIdentifier(id) => self.reference(&id.name),
            // Bundlers turn `const { a } = b` into `({ a } = b)` in modules that start lazily.
            AssignmentTarget::ObjectAssignmentTarget(object) => {
                for property in &object.properties {
                    self.assign_property(property, value);
                }
                return;
            }
            _ => match target.as_member_expression() {
                Some(member) => self.member(member),
                None => return,
            },
        };
        self.write(place, value, target.span().start);
    }

    fn assign_property(&mut self, property: &AssignmentTargetProperty<'a>, object: ExprId) {
        match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(short) => {
                let variable = self.reference(&short.binding.name);
                let part = self.field(object, &short.binding.name);
                self.code.assign(variable, part);
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(renamed) => {
                let key = self.key(&renamed.name);
                let part = self.index(object, key);
                if let Some(target) = renamed.binding.as_assignment_target() {
                    self.assign(target, part);
                }
            }
        }
    }
}
