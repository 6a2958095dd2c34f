//! `import` and `export`, which become reads and writes of a file's `exports` as in CommonJS.

use oxc_ast::ast::{
    Argument, Declaration, ExportDefaultDeclarationKind as Default, Expression,
    ImportDeclarationSpecifier as Specifier, ModuleDeclaration,
};
use oxc_span::GetSpan;

use super::Lowering;
use crate::source::code::{Expr, ExprId, Function, Scope};

impl<'a> Lowering<'a, '_> {
    pub(super) fn declare_module_names(&mut self, item: &ModuleDeclaration<'a>, block: ExprId) {
        match item {
            ModuleDeclaration::ImportDeclaration(import) => {
                for specifier in import.specifiers.iter().flatten() {
                    self.declare(specifier.local().name.as_str(), block);
                }
            }
            ModuleDeclaration::ExportDeclaration(export) => {
                self.declare_names(&export.declaration, block);
            }
            ModuleDeclaration::ExportDefaultDeclaration(export) => {
                own_name(&export.declaration).into_iter().for_each(|it| self.declare(it, block));
            }
            _ => {}
        }
    }

    pub(super) fn module_declaration(&mut self, item: &ModuleDeclaration<'a>) {
        let offset = item.span().start;
        match item {
            ModuleDeclaration::ImportDeclaration(import) => {
                let module = self.import(&import.source.value);
                for specifier in import.specifiers.iter().flatten() {
                    let value = match specifier {
                        Specifier::ImportSpecifier(it) => self.field(module, &it.imported.name()),
                        Specifier::ImportDefaultSpecifier(_) => self.field(module, "default"),
                        Specifier::ImportNamespaceSpecifier(_) => module,
                    };
                    self.assign_name(&specifier.local().name, value);
                }
            }
            ModuleDeclaration::ExportDeclaration(export) => {
                self.declaration(&export.declaration);
                let ids = match &export.declaration {
                    Declaration::VariableDeclaration(variables) => (variables.declarations.iter())
                        .flat_map(|variable| variable.id.get_binding_identifiers())
                        .collect(),
                    types if types.is_type() => Vec::new(),
                    other => Vec::from_iter(other.id()),
                };
                for id in ids {
                    let variable = self.reference(&id.name);
                    self.export(&id.name, variable, id.span.start);
                }
            }
            ModuleDeclaration::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    let variable = self.reference(&specifier.local.name());
                    self.export(&specifier.exported.name(), variable, specifier.span.start);
                }
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                let module = self.import(&export.source.value);
                for specifier in &export.specifiers {
                    let value = self.field(module, &specifier.local.name());
                    self.export(&specifier.exported.name(), value, specifier.span.start);
                }
            }
            ModuleDeclaration::ExportAllDeclaration(export) => {
                let module = self.import(&export.source.value);
                match &export.exported {
                    Some(name) => self.export(&name.name(), module, offset),
                    None => self.code.assign(self.module.exports, module),
                }
            }
            ModuleDeclaration::ExportDefaultDeclaration(export) => {
                let value = match &export.declaration {
                    Default::FunctionDeclaration(it) => self.function(it, ExprId::UNKNOWN),
                    Default::ClassDeclaration(class) => self.class(class),
                    other => self.optional(other.as_expression()),
                };
                if let Some(name) = own_name(&export.declaration) {
                    self.assign_name(name, value);
                }
                self.export("default", value, offset);
            }
            ModuleDeclaration::TSExportAssignment(export) => {
                let value = self.expression(&export.expression);
                self.write(self.module.exports, value, offset);
            }
            ModuleDeclaration::TSNamespaceExportDeclaration(_) => {}
        }
    }

    /// A file may itself be a definition, by exporting `name` and `description`.
    pub(super) fn note_exports(&mut self) {
        let objects = self.code.assigned(self.module.exports).map(|it| self.code.expr(it));
        let properties: Vec<_> = objects
            .filter_map(|it| if let Expr::Object(list) = it { Some(list) } else { None })
            .flat_map(|list| self.code.list(list).iter().copied())
            .collect();
        let exports = self.add_with(Expr::Object, &properties);
        if self.code.written(exports, "description").is_some() {
            self.site(exports);
        }
    }

    /// A CommonJS file in a bundle, `wrap((exports, module) => {…})`, becomes a function that
    /// returns its exports. The wrapper is known by its shape, `(a, b) => () => …`.
    pub(super) fn bundled_module(
        &mut self,
        wrapper: ExprId,
        args: &[Argument<'a>],
    ) -> Option<ExprId> {
        let (params, body) = match args {
            [Argument::ArrowFunctionExpression(arrow)] => {
                (&arrow.params, arrow.get_function_body()?)
            }
            [Argument::ObjectExpression(object)] if object.properties.len() == 1 => {
                let value = &object.properties[0].as_property()?.value;
                let Expression::FunctionExpression(file) = value else { return None };
                (&file.params, file.body.as_deref()?)
            }
            _ => return None,
        };
        let function_in = |variable| self.code.function(self.code.assigned(variable).next()?);
        let outer = function_in(wrapper).filter(|outer| outer.params == 2)?;
        function_in(outer.result).filter(|inner| inner.params == 0 && params.has_parameter())?;
        let (exports, module) = (self.variable("exports"), self.variable("module"));
        let key = self.text("exports", 0);
        self.write_property(module, key, exports, 0);
        let empty = self.add_with(Expr::Object, &[]);
        self.code.assign(exports, empty);
        self.nested(|this| {
            for (param, variable) in params.items.iter().zip([exports, module]) {
                if let Some(name) = param.pattern.get_identifier_name() {
                    this.alias(name.as_str(), variable);
                }
            }
            this.body(&body.statements, exports);
        });
        let result = self.field(module, "exports");
        let function = Function { params: 0, first_param: ExprId::UNKNOWN, result };
        let scope = self.code.add_scope(Scope::Function(function));
        Some(self.code.add(Expr::Function(scope)))
    }

    pub(super) fn import(&mut self, specifier: &str) -> ExprId {
        let specifier = self.code.symbols.intern(specifier);
        self.module.imports.push(specifier);
        self.code.add(Expr::Import(specifier))
    }

    pub(super) fn export(&mut self, name: &str, value: ExprId, offset: u32) {
        let key = self.text(name, offset);
        self.write_property(self.module.exports, key, value, offset);
    }
}

fn own_name<'a>(declaration: &Default<'a>) -> Option<&'a str> {
    let id = match declaration {
        Default::FunctionDeclaration(function) => &function.id,
        Default::ClassDeclaration(class) => &class.id,
        _ => return None,
    };
    id.as_ref().map(|id| id.name.as_str())
}
