//! Finds definitions by their shape, for when they cannot be traced to a registration.

use super::definition::{self, Details, Keys, NAME_KEYS, with_details};
use super::registrations::declared;
use super::{Evidence, Finder};
use crate::source::code::{Class, Code, Expr, ExprId, List};
use crate::source::flow::{Flow, Value};
use crate::source::words::{self, Kind};

impl Finder<'_> {
    pub(super) fn shape(&mut self, site: ExprId) {
        match self.flow.code().expr(site) {
            Expr::Object(_) => self.object(site),
            Expr::Call(callee, args) | Expr::New(callee, args) => self.call(callee, args),
            Expr::Function(scope) => {
                if let Some(class) = self.flow.code().class(scope) {
                    self.class(site, class);
                }
            }
            _ => {}
        }
    }

    fn object(&mut self, site: ExprId) {
        let code = self.flow.code();
        let has = |key| code.written(site, key).is_some();
        if let Some(tools) = code.written(site, "tools") {
            let is_for_a_model = has("model") || has("messages");
            self.under_tools_key(site, tools, is_for_a_model);
        }
        let code = self.flow.code();
        if !NAME_KEYS.iter().any(|key| code.written(site, key).is_some()) {
            return self.map(site);
        }
        // Most objects with a name have nothing else that a tool has.
        let nested = code.written_properties(site).map(|it| it.1).find(|&it| is_details(code, it));
        let is_described = |key| matches!(key, "description" | "inputSchema");
        if let Some(details) = nested {
            self.collect(Evidence::Resembles, |flow| {
                let names = flow.get_named(Value::Node(site, None), "name");
                with_details(names, Details::Object(Value::Node(details, None)))
            });
        } else if code.written_properties(site).any(|(key, _)| is_described(key)) {
            let is_expected = words::mentions(self.flow.package.path_of(site), "tool");
            self.definition(site, Value::Node(site, None), is_expected);
        }
    }

    fn definition(&mut self, site: ExprId, object: Value, is_expected: bool) {
        let keys = Keys::of(&mut self.flow, object);
        // Data that the code does not load may be out of date, or about other servers.
        let is_data = self.flow.package.path_of(site).ends_with(".json");
        let evidence = match keys.input_schema && !keys.of_other_things {
            true if is_data => Evidence::Resembles,
            true => Evidence::Defined,
            false if !is_data && keys.resembles_tool(is_expected) => Evidence::Resembles,
            false => return,
        };
        self.collect(evidence, |flow| definition::names(flow, object));
    }

    /// `{ add: { description, inputSchema }, … }`
    fn map(&mut self, site: ExprId) {
        let code = self.flow.code();
        let Expr::Object(properties) = code.expr(site) else { return };
        let is_entry = |&property: &ExprId| {
            let Expr::Property(key, value) = code.expr(property) else { return None };
            let details = match code.expr(value) {
                Expr::Call(_, args) => *code.list(args).first()?,
                _ => value,
            };
            let is_name = !code.literal(key).is_some_and(words::is_group_key);
            (is_name && is_details(code, details)).then_some((key, details))
        };
        let entries: Vec<_> = code.list(properties).iter().filter_map(is_entry).collect();
        for (key, details) in entries {
            self.collect(Evidence::Resembles, |flow| {
                with_details(flow.eval(key, None), Details::Object(Value::Node(details, None)))
            });
        }
    }

    /// A list or map that a framework's constructor is given, or that a manifest holds.
    fn under_tools_key(&mut self, site: ExprId, tools: ExprId, is_for_a_model: bool) {
        let values = self.flow.eval(tools, None);
        if is_for_a_model {
            self.list(values, Evidence::NotATool);
            return;
        }
        let is_manifest = self.flow.package.path_of(site).ends_with(".json");
        let fits = |keys: Keys| {
            keys.resembles_tool(true) || (is_manifest && keys.description && !keys.version)
        };
        let values = self.flow.each(values, |flow, value| match flow.node(value) {
            Expr::Function(_) => flow.result(value),
            _ => vec![value],
        });
        let (lists, maps): (Vec<_>, Vec<_>) =
            values.iter().partition(|&&it| self.flow.is_array(it));
        for item in self.flow.each(lists, Flow::elements) {
            if fits(Keys::of(&mut self.flow, item)) {
                self.collect(Evidence::Resembles, |flow| definition::names(flow, item));
            }
        }
        for pair in self.flow.each(maps, Flow::entries) {
            for item in self.flow.at(pair, 1) {
                let keys = Keys::of(&mut self.flow, item);
                if fits(keys) {
                    self.collect(Evidence::Resembles, |flow| match keys.name {
                        true => definition::names(flow, item),
                        false => with_details(flow.at(pair, 0), Details::Object(item)),
                    });
                }
            }
        }
    }

    fn class(&mut self, site: ExprId, class: Class) {
        let code = self.flow.code();
        let parent = class.parent.map_or("", |parent| code.label(parent));
        let has = |keys: &[&str]| keys.iter().any(|key| code.class_has(class, key));
        let is_other = words::mentions(parent, "prompt") || words::mentions(parent, "resource");
        if is_other || !has(&NAME_KEYS) || !has(&["description", "inputSchema"]) {
            return;
        }
        let extends_tool = parent.ends_with("Tool");
        // A framework that has such a class finds its subclasses without being told of them.
        let is_discovered = extends_tool
            && words::mentions(parent, "mcp")
            && class.parent.is_some_and(|parent| !self.flow.is_own_function(parent));
        let is_expected = extends_tool || words::mentions(self.flow.package.path_of(site), "tool");
        for instance in self.flow.instances(site) {
            if is_discovered {
                self.collect(Evidence::Defined, |flow| definition::names(flow, instance));
            } else {
                self.definition(site, instance, is_expected);
            }
        }
    }

    /// A helper's call: `defineTool({…})`, or anything with the arguments of a registration.
    fn call(&mut self, callee: ExprId, args: List) {
        let code = self.flow.code();
        let label = code.label(callee);
        self.has_dead_end |= adds_tool_to_others_list(code, callee, args);
        let is_object = |id| matches!(code.expr(id), Expr::Object(_));
        let is_declaration = match words::declared_by(label) {
            Some(Kind::Other) => false,
            // `buildSearchTool(connection, config)` makes one tool, and is not told its name.
            Some(Kind::Tool) => match *code.list(args) {
                [only] => is_object(only),
                [first, second] => {
                    is_object(first) || is_object(second) || code.literal(first).is_some()
                }
                _ => args.len() > 2,
            },
            None => !words::is_command_line_call(label) && reads_as_registration(code, args),
        };
        if is_declaration {
            self.collect(Evidence::Resembles, |flow| declared(flow, args));
        }
    }
}

/// Whether an object literal holds all of a definition but its name.
fn is_details(code: &Code, object: ExprId) -> bool {
    let has = |is: fn(&str) -> bool| code.written_properties(object).any(|(key, _)| is(key));
    has(|key| key == "description")
        && !has(|key| NAME_KEYS.contains(&key) || words::is_other_key(key))
        && (has(|key| key == "inputSchema")
            || has(words::is_schema_key)
                && (has(words::is_handler_key) || has(|key| key == "annotations")))
}

/// `(name, {description, inputSchema}, …)` or `(name, "Some words", schema, handler)`, perhaps
/// after a server.
fn reads_as_registration(code: &Code, args: List) -> bool {
    let is_function = |id| matches!(code.expr(id), Expr::Function(_));
    let starts_at = |position| match *code.list(args.skip(position)) {
        [_, details, ..] if is_details(code, details) => true,
        [name, description, schema, .., handler] => {
            code.literal(name).is_some_and(words::is_tool_name)
                && code.literal(description).is_some_and(|text| text.contains(' '))
                && code.literal(schema).is_none()
                && !is_function(schema)
                && is_function(handler)
        }
        _ => false,
    };
    starts_at(0) || starts_at(1)
}

/// Whether a call adds a definition to a parameter or an import, where the addition is not traced.
fn adds_tool_to_others_list(code: &Code, callee: ExprId, args: List) -> bool {
    let Expr::Field(list, _) = code.expr(callee) else { return false };
    let is_borrowed = |value| matches!(code.expr(value), Expr::Param(..) | Expr::Field(..));
    let is_definition = |&object: &ExprId| {
        code.written(object, "description").is_some()
            && code.written_properties(object).any(|(key, _)| words::is_handler_key(key))
    };
    matches!(code.label(callee), "push" | "set")
        && code.list(args).iter().any(is_definition)
        && code.assigned(list).any(is_borrowed)
}
