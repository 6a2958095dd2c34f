//! Parses one file and adds it to the package's [`Code`]. Only this module knows oxc.

mod effects;
mod expressions;
mod functions;
mod modules;
mod patterns;
mod sections;
mod statements;

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use rustc_hash::FxHashMap;

use super::code::{Code, Expr, ExprId, List, ScopeId, Symbol};

/// What a file offers and needs.
pub(super) struct Module {
    /// A variable that holds its exports.
    pub exports: ExprId,
    /// What it imports, as written.
    pub imports: Vec<Symbol>,
}

/// Adds a file to `code`. The syntax tree, which is many times larger, is dropped on return.
pub(super) fn lower(code: &mut Code, path: &str, text: &str) -> Result<Module, String> {
    let arena = Allocator::default();
    let language = SourceType::from_path(path).unwrap_or_default();
    let language = if language.is_javascript() { language.with_jsx(true) } else { language };
    let parser = Parser::new(&arena, text, language).with_options(ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    });
    let mut lowering = Lowering::new(code);
    if path.ends_with(".json") {
        let document = parser.parse_expression().map_err(|_| "it is not JSON")?;
        let value = lowering.expression(&document);
        lowering.write(lowering.module.exports, value, 0);
    } else {
        let parsed = parser.parse();
        if parsed.panicked {
            let error = parsed.diagnostics.last().map(ToString::to_string);
            return Err(format!("it does not parse: {}", error.unwrap_or_default()));
        }
        lowering.skipped = sections::of_sdk_and_samples(&parsed.program);
        lowering.body(&parsed.program.body, lowering.module.exports);
        lowering.note_exports();
    }
    Ok(lowering.module)
}

struct Lowering<'a, 'c> {
    code: &'c mut Code,
    module: Module,
    /// The variable that each name now stands for.
    bindings: FxHashMap<&'a str, ExprId>,
    /// What declarations have hidden, to be restored as their blocks end.
    shadowed: Vec<(&'a str, Option<ExprId>)>,
    context: Context,
    /// Parts of the file to leave out, in order.
    skipped: Vec<Range<u32>>,
}

/// What surrounds the code that is being lowered.
#[derive(Clone, Copy)]
struct Context {
    /// The variable that `return` assigns to.
    result: ExprId,
    this: ExprId,
    class: Option<ScopeId>,
    sees_params: bool,
}

impl<'a, 'c> Lowering<'a, 'c> {
    fn new(code: &'c mut Code) -> Self {
        let exports = code.add_variable("exports", false);
        Self {
            code,
            module: Module { exports, imports: Vec::new() },
            bindings: FxHashMap::default(),
            shadowed: Vec::new(),
            context: Context {
                result: ExprId::UNKNOWN,
                this: ExprId::UNKNOWN,
                class: None,
                sees_params: false,
            },
            skipped: Vec::new(),
        }
    }

    /// Runs `lower`, then forgets its declarations and its changes to the context.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (context, depth) = (self.context, self.shadowed.len());
        let lowered = lower(self);
        for (name, earlier) in self.shadowed.drain(depth..).rev() {
            match earlier {
                Some(variable) => self.bindings.insert(name, variable),
                None => self.bindings.remove(name),
            };
        }
        self.context = context;
        lowered
    }

    /// Declares a name, unless the block that began at `block` already has.
    fn declare(&mut self, name: &'a str, block: ExprId) {
        if self.bindings.get(name).is_none_or(|&variable| variable < block) {
            let variable = self.variable(name);
            self.alias(name, variable);
        }
    }

    fn alias(&mut self, name: &'a str, variable: ExprId) {
        self.shadowed.push((name, self.bindings.insert(name, variable)));
    }

    fn variable(&mut self, name: &str) -> ExprId {
        self.code.add_variable(name, self.context.sees_params)
    }

    fn reference(&mut self, name: &str) -> ExprId {
        match (self.bindings.get(name), name) {
            (Some(&variable), _) => variable,
            (None, "exports") => self.module.exports,
            (None, "undefined") => ExprId::NOTHING,
            (None, _) => {
                let name = self.code.symbols.intern(name);
                self.code.add(Expr::Global(name))
            }
        }
    }

    fn assign_name(&mut self, name: &str, value: ExprId) {
        let variable = self.reference(name);
        self.code.assign(variable, value);
    }

    fn text(&mut self, text: &str, offset: u32) -> ExprId {
        let text = self.code.symbols.intern(text);
        self.code.add(Expr::Text(text, offset))
    }

    fn field(&mut self, object: ExprId, name: &str) -> ExprId {
        if name == "exports" && self.is_global(object, "module") {
            return self.module.exports;
        }
        let name = self.code.symbols.intern(name);
        self.code.add(Expr::Field(object, name))
    }

    fn index(&mut self, object: ExprId, key: ExprId) -> ExprId {
        self.code.add(match self.code.expr(key) {
            Expr::Text(name, _) => Expr::Field(object, name),
            _ => Expr::Index(object, key),
        })
    }

    fn is_global(&self, id: ExprId, name: &str) -> bool {
        matches!(self.code.expr(id), Expr::Global(global) if &self.code.symbols[global] == name)
    }

    fn add_with(&mut self, kind: fn(List) -> Expr, items: &[ExprId]) -> ExprId {
        let items = self.code.add_list(items);
        self.code.add(kind(items))
    }

    fn site(&mut self, id: ExprId) -> ExprId {
        self.code.sites.push(id);
        id
    }
}
