//! Reads a name, a description and a shape from something that may define a tool.

use crate::source::code::{Expr, List, Symbol};
use crate::source::flow::{Flow, Value};
use crate::source::words;

pub(super) const NAME_KEYS: [&str; 2] = ["name", "toolName"];

pub(super) struct Named {
    pub name: Value,
    pub details: Details,
}

/// Where the description that goes with a name is.
#[derive(Clone, Copy)]
pub(super) enum Details {
    Object(Value),
    /// The argument at this position is the description, or an object that has it.
    Argument(List, u32),
}

/// The names of an object or instance.
pub(super) fn names(flow: &mut Flow, object: Value) -> Vec<Named> {
    let names = NAME_KEYS.iter().map(|key| flow.get_named(object, key)).find(|it| !it.is_empty());
    with_details(names.unwrap_or_default(), Details::Object(object))
}

pub(super) fn with_details(names: Vec<Value>, details: Details) -> Vec<Named> {
    names.into_iter().map(|name| Named { name, details }).collect()
}

/// The description, if it can only be one text.
pub(super) fn description(flow: &mut Flow, details: Details) -> Option<Symbol> {
    let holders = match details {
        Details::Object(object) => vec![object],
        Details::Argument(args, position) => flow.argument(args, position, None),
    };
    let texts = flow.each(holders, |flow, holder| match holder {
        Value::Text(..) => vec![holder],
        _ => flow.get_named(holder, "description"),
    });
    let Value::Text(text, _) = *texts.first()? else { return None };
    texts.iter().all(|it| matches!(*it, Value::Text(other, _) if other == text)).then_some(text)
}

/// Which of the keys that tell a tool from other things an object has.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Keys {
    pub name: bool,
    pub description: bool,
    pub input_schema: bool,
    pub schema: bool,
    pub handler: bool,
    pub annotations: bool,
    pub version: bool,
    pub of_other_things: bool,
}

impl Keys {
    pub(super) fn of(flow: &mut Flow, object: Value) -> Self {
        let mut keys = Self::default();
        for pair in flow.entries(object) {
            let Expr::Property(key, value) = flow.node(pair) else { continue };
            let Some(key) = flow.code().literal(key) else { continue };
            // A command's `args` and a function's documented `params` are lists; a schema is not.
            let is_list = matches!(flow.code().expr(value), Expr::Array(_));
            keys.name |= NAME_KEYS.contains(&key);
            keys.description |= key == "description";
            keys.input_schema |= key == "inputSchema";
            keys.schema |= words::is_schema_key(key) && !is_list;
            keys.handler |= words::is_handler_key(key);
            keys.annotations |= key == "annotations";
            keys.version |= key == "version";
            keys.of_other_things |= words::is_other_key(key) || (key == "arguments" && is_list);
        }
        keys
    }

    /// Whether this could be a definition, rather than the server that it is registered with.
    pub(super) fn could_define(self) -> bool {
        self.schema || self.handler || (self.description && !self.version)
    }

    /// Whether this looks like a definition. Where tools are expected, less will do.
    pub(super) fn resembles_tool(self, is_expected: bool) -> bool {
        let signs = [self.schema, self.handler, self.annotations, is_expected];
        self.description && !self.of_other_things && signs.into_iter().filter(|&it| it).count() >= 2
    }
}
