//! Where each client keeps its entries, and how to tell which client a file is for.

use std::collections::HashSet;
use std::path::Path;

use super::tree::Node;
use crate::closed_list;

closed_list! {
    /// The client that a config file is written for.
    #[non_exhaustive]
    pub enum Dialect {
        /// Claude Desktop.
        ClaudeDesktop = "claude-desktop",
        /// Claude Code.
        ClaudeCode = "claude-code",
        /// Cursor.
        Cursor = "cursor",
        /// Visual Studio Code.
        VsCode = "vscode",
        /// Windsurf.
        Windsurf = "windsurf",
        /// Cline.
        Cline = "cline",
        /// Continue.
        Continue = "continue",
        /// Zed.
        Zed = "zed",
        /// Codex.
        Codex = "codex",
        /// Gemini CLI.
        Gemini = "gemini",
        /// opencode.
        Opencode = "opencode",
        /// Plain `mcpServers`, which several clients share.
        Common = "common",
    }
}

/// The keys that lead to the entries, and the client that uses them.
const CONTAINERS: [(&[&str], Dialect); 10] = [
    (&["mcpServers"], Dialect::Common),
    (&["mcp_servers"], Dialect::Codex),
    (&["context_servers"], Dialect::Zed),
    (&["servers"], Dialect::VsCode),
    (&["mcp", "servers"], Dialect::VsCode),
    (&["mcp.servers"], Dialect::VsCode),
    (&["settings", "mcp", "servers"], Dialect::VsCode),
    (&["customizations", "vscode", "mcp", "servers"], Dialect::VsCode),
    (&["experimental", "modelContextProtocolServers"], Dialect::Continue),
    (&["amp.mcpServers"], Dialect::Common),
];

/// Tells apart the clients that share `mcpServers`. Each row has a part of the client's usual file
/// path, and keys that only that client uses.
const CLUES: [(Dialect, &str, &[&str]); 6] = [
    (Dialect::Gemini, ".gemini", &["httpUrl", "trust", "includeTools", "contextFileName"]),
    (Dialect::Cline, "cline_mcp", &["autoApprove", "transportType"]),
    (Dialect::Windsurf, "windsurf", &["serverUrl"]),
    (Dialect::ClaudeDesktop, "claude_desktop", &["globalShortcut"]),
    (Dialect::Cursor, ".cursor", &[]),
    (Dialect::ClaudeCode, ".mcp.json", &["projects"]),
];

/// An entry that has not been read yet.
pub(super) struct Found<'a> {
    pub name: String,
    pub node: &'a Node,
    /// Whether a list elsewhere in the file switches it off.
    pub excluded: bool,
}

pub(super) fn find_entries<'a>(
    root: &'a Node,
    path: Option<&Path>,
) -> (Option<Dialect>, Vec<Found<'a>>) {
    let (mut dialect, mut found) = (None, Vec::new());
    for (members, owner) in CONTAINERS {
        let container = members.iter().fold(root, |node, member| node.get(member));
        let entries = entries_of(container, root.get("mcp").get("excluded"));
        if !entries.is_empty() {
            let is_list = matches!(container, Node::List(_));
            dialect.get_or_insert(if is_list { Dialect::Continue } else { owner });
        }
        found.extend(entries);
    }
    if dialect.is_none() {
        // opencode's `mcp` holds entries directly, and so does the top of a plug-in's file.
        for (container, owner) in [(root.get("mcp"), Dialect::Opencode), (root, Dialect::Common)] {
            let mut nodes = container.members().iter().filter(|(key, _)| !key.starts_with('$'));
            let is_match = match owner {
                Dialect::Opencode => nodes.any(|(_, node)| is_entry(node) || node.has("enabled")),
                _ => nodes.all(|(_, node)| is_entry(node)),
            };
            if is_match && found.is_empty() {
                found = entries_of(container, &Node::Null);
                dialect = (!found.is_empty()).then_some(owner);
            }
        }
    }
    add_projects(root, &mut found);
    let dialect = dialect.or((!found.is_empty()).then_some(Dialect::ClaudeCode));
    (dialect.map(|dialect| refine(dialect, root, &found, path)), found)
}

fn is_entry(node: &Node) -> bool {
    node.has("command") || node.has("url")
}

fn entries_of<'a>(container: &'a Node, excluded: &Node) -> Vec<Found<'a>> {
    // JSON has no comments, so people write them as keys such as `_comment`.
    let is_comment = |name: &str, node: &Node| name.starts_with(['$', '_', '/']) && !is_entry(node);
    let named = (container.members().iter())
        .filter(|(name, node)| !is_comment(name, node))
        .map(|(name, node)| (name.clone(), node));
    let listed = container.items().iter().enumerate().map(|(index, node)| {
        let name = node.get("name").text().or(node.get("uses").text());
        (name.map_or_else(|| format!("#{}", index + 1), str::to_owned), node)
    });
    let excluded: HashSet<_> = excluded.items().iter().filter_map(Node::text).collect();
    (named.chain(listed))
        .map(|(name, node)| Found { excluded: excluded.contains(name.as_str()), name, node })
        .collect()
}

/// Claude Code keeps each project's entries in the user's own file, where names may repeat.
fn add_projects<'a>(root: &'a Node, found: &mut Vec<Found<'a>>) {
    let mut names: HashSet<_> = found.iter().map(|entry| entry.name.clone()).collect();
    for (folder, project) in root.get("projects").members() {
        for mut entry in entries_of(project.get("mcpServers"), project.get("disabledMcpServers")) {
            if !names.insert(entry.name.clone()) {
                entry.name = format!("{} ({folder})", entry.name);
            }
            found.push(entry);
        }
    }
}

fn refine(dialect: Dialect, root: &Node, found: &[Found], path: Option<&Path>) -> Dialect {
    let path = path.map(Path::to_string_lossy).unwrap_or_default();
    let has = |member: &&str| root.has(member) || found.iter().any(|entry| entry.node.has(member));
    let is_opencode =
        |entry: &Found| matches!(entry.node.get("type").text(), Some("local" | "remote"));
    match dialect {
        Dialect::VsCode if found.iter().any(is_opencode) => Dialect::Opencode,
        Dialect::Common => (CLUES.iter().find(|(_, part, _)| path.contains(part)))
            .or_else(|| CLUES.iter().find(|(_, _, members)| members.iter().any(has)))
            .map_or(dialect, |(owner, ..)| *owner),
        _ => dialect,
    }
}
