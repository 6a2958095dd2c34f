//! Statements: what they declare, and the expressions in them.

use oxc_ast::ast::{
    Declaration, ForStatementInit, ForStatementLeft, Statement, TSEnumDeclaration,
    VariableDeclaration,
};
use oxc_span::GetSpan;

use super::Lowering;
use crate::source::code::{Expr, ExprId, List, Scope};

impl<'a> Lowering<'a, '_> {
    /// The body of a file or function, whose own variables are those from `start` on.
    pub(super) fn body(&mut self, statements: &[Statement<'a>], start: ExprId) {
        statements.iter().for_each(|statement| self.hoist_vars(statement, start));
        self.declare_all(statements, start);
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn block(&mut self, statements: &[Statement<'a>]) {
        self.nested(|this| {
            this.declare_all(statements, this.code.next_id());
            statements.iter().for_each(|statement| this.statement(statement));
        });
    }

    /// Declares a block's names up front, since functions use names that are declared after them.
    fn declare_all(&mut self, statements: &[Statement<'a>], block: ExprId) {
        for statement in statements {
            if let Some(declaration) = statement.as_declaration() {
                self.declare_names(declaration, block);
            } else if let Some(declaration) = statement.as_module_declaration() {
                self.declare_module_names(declaration, block);
            }
        }
    }

    pub(super) fn declare_names(&mut self, declaration: &Declaration<'a>, block: ExprId) {
        match declaration {
            Declaration::VariableDeclaration(variables) if variables.kind.is_var() => {}
            Declaration::VariableDeclaration(variables) => self.declare_variables(variables, block),
            _ if declaration.is_type() => {}
            _ => declaration.id().into_iter().for_each(|id| self.declare(id.name.as_str(), block)),
        }
    }

    fn declare_variables(&mut self, variables: &VariableDeclaration<'a>, block: ExprId) {
        for variable in &variables.declarations {
            self.declare_pattern(&variable.id, block);
        }
    }

    /// Declares each `var` in a statement, since those belong to the whole function.
    fn hoist_vars(&mut self, statement: &Statement<'a>, function: ExprId) {
        if let Some(variables) = own_variables(statement).filter(|found| found.kind.is_var()) {
            self.declare_variables(variables, function);
        }
        let mut hoist = |statement: &Statement<'a>| self.hoist_vars(statement, function);
        match statement {
            Statement::BlockStatement(block) => block.body.iter().for_each(hoist),
            Statement::IfStatement(it) => {
                [&it.consequent].into_iter().chain(&it.alternate).for_each(hoist);
            }
            Statement::ForStatement(it) => hoist(&it.body),
            Statement::ForInStatement(it) => hoist(&it.body),
            Statement::ForOfStatement(it) => hoist(&it.body),
            Statement::WhileStatement(it) => hoist(&it.body),
            Statement::DoWhileStatement(it) => hoist(&it.body),
            Statement::LabeledStatement(it) => hoist(&it.body),
            Statement::SwitchStatement(it) => {
                it.cases.iter().flat_map(|case| &case.consequent).for_each(hoist);
            }
            Statement::TryStatement(it) => {
                let blocks = [Some(&it.block), it.handler.as_ref().map(|catch| &catch.body)];
                let blocks = blocks.into_iter().flatten().chain(&it.finalizer);
                blocks.flat_map(|block| &block.body).for_each(hoist);
            }
            _ => {}
        }
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        if self.is_skipped(statement.span().start) && !statement.is_module_declaration() {
            return;
        }
        match statement {
            Statement::BlockStatement(block) => self.block(&block.body),
            Statement::ExpressionStatement(it) => _ = self.expression(&it.expression),
            Statement::ReturnStatement(it) => {
                let value = self.optional(it.argument.as_ref());
                self.code.assign(self.context.result, value);
            }
            Statement::IfStatement(it) => {
                self.expression(&it.test);
                self.statement(&it.consequent);
                it.alternate.iter().for_each(|otherwise| self.statement(otherwise));
            }
            Statement::ForStatement(it) => self.nested(|this| {
                match &it.init {
                    Some(ForStatementInit::VariableDeclaration(variables)) => {
                        this.declare_in_loop(variables);
                        this.variables(variables);
                    }
                    init => _ = this.optional(init.as_ref().and_then(|it| it.as_expression())),
                }
                this.optional(it.test.as_ref());
                this.optional(it.update.as_ref());
                this.statement(&it.body);
            }),
            Statement::ForOfStatement(it) => {
                let over = self.expression(&it.right);
                self.for_each(&it.left, over, &it.body);
            }
            Statement::ForInStatement(it) => {
                let object = self.expression(&it.right);
                let keys = self.field(object, "keys");
                let over = self.code.add(Expr::Call(keys, List::default()));
                self.for_each(&it.left, over, &it.body);
            }
            Statement::WhileStatement(it) => {
                self.expression(&it.test);
                self.statement(&it.body);
            }
            Statement::DoWhileStatement(it) => self.statement(&it.body),
            Statement::LabeledStatement(it) => self.statement(&it.body),
            Statement::SwitchStatement(it) => self.nested(|this| {
                this.expression(&it.discriminant);
                let block = this.code.next_id();
                it.cases.iter().for_each(|case| this.declare_all(&case.consequent, block));
                let statements = it.cases.iter().flat_map(|case| &case.consequent);
                statements.for_each(|statement| this.statement(statement));
            }),
            Statement::TryStatement(it) => {
                self.block(&it.block.body);
                if let Some(catch) = &it.handler {
                    self.nested(|this| {
                        if let Some(error) = &catch.param {
                            this.declare_pattern(&error.pattern, this.code.next_id());
                        }
                        this.block(&catch.body.body);
                    });
                }
                it.finalizer.iter().for_each(|block| self.block(&block.body));
            }
            _ => {
                if let Some(declaration) = statement.as_declaration() {
                    self.declaration(declaration);
                } else if let Some(declaration) = statement.as_module_declaration() {
                    self.module_declaration(declaration);
                }
            }
        }
    }

    fn is_skipped(&self, offset: u32) -> bool {
        let next = self.skipped.partition_point(|range| range.end <= offset);
        self.skipped.get(next).is_some_and(|range| range.contains(&offset))
    }

    fn declare_in_loop(&mut self, variables: &VariableDeclaration<'a>) {
        if !variables.kind.is_var() {
            self.declare_variables(variables, self.code.next_id());
        }
    }

    fn for_each(&mut self, each: &ForStatementLeft<'a>, over: ExprId, body: &Statement<'a>) {
        let scope = self.code.add_scope(Scope::Loop { over });
        let element = self.code.add(Expr::Param(scope, 0));
        self.nested(|this| {
            this.context.sees_params = true;
            if let ForStatementLeft::VariableDeclaration(variables) = each {
                this.declare_in_loop(variables);
                variables.declarations.iter().for_each(|it| this.bind(&it.id, element));
            } else if let Some(target) = each.as_assignment_target() {
                this.assign(target, element);
            }
            this.statement(body);
        });
    }

    pub(super) fn declaration(&mut self, declaration: &Declaration<'a>) {
        let value = match declaration {
            Declaration::VariableDeclaration(variables) => return self.variables(variables),
            Declaration::FunctionDeclaration(function) if function.body.is_some() => {
                self.function(function, ExprId::UNKNOWN)
            }
            Declaration::ClassDeclaration(class) => self.class(class),
            Declaration::TSEnumDeclaration(members) => self.enumeration(members),
            _ => return,
        };
        if let Some(id) = declaration.id() {
            self.assign_name(&id.name, value);
        }
    }

    fn variables(&mut self, variables: &VariableDeclaration<'a>) {
        for variable in &variables.declarations {
            if let Some(init) = &variable.init {
                let value = self.expression(init);
                self.bind(&variable.id, value);
            }
        }
    }

    fn enumeration(&mut self, declaration: &TSEnumDeclaration<'a>) -> ExprId {
        let members: Vec<_> = (declaration.body.members.iter())
            .map(|member| {
                let key = self.text(&member.id.static_name(), member.span.start);
                let value = member.initializer.as_ref().map(|value| self.expression(value));
                self.code.add(Expr::Property(key, value.unwrap_or(ExprId::UNKNOWN)))
            })
            .collect();
        self.add_with(Expr::Object, &members)
    }
}

/// The variables that a statement declares, not counting those of statements inside it.
fn own_variables<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s VariableDeclaration<'a>> {
    let of_loop = |each: &'s ForStatementLeft<'a>| match each {
        ForStatementLeft::VariableDeclaration(variables) => Some(&**variables),
        _ => None,
    };
    match statement {
        Statement::VariableDeclaration(variables) => Some(variables),
        Statement::ExportDeclaration(export) => match &export.declaration {
            Declaration::VariableDeclaration(variables) => Some(variables),
            _ => None,
        },
        Statement::ForStatement(it) => match &it.init {
            Some(ForStatementInit::VariableDeclaration(variables)) => Some(variables),
            _ => None,
        },
        Statement::ForInStatement(it) => of_loop(&it.left),
        Statement::ForOfStatement(it) => of_loop(&it.left),
        _ => None,
    }
}
