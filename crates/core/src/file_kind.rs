//! Recognising a census's plans and results by their content.

/// The files that pass between machines. They hold the operator's arguments, and can have any name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// A night's plan.
    Plan,
    /// A worker's results.
    Results,
}

impl FileKind {
    /// Tells them apart, and from other files, by their first 32 bytes or more.
    pub fn of(head: &[u8]) -> Option<Self> {
        let after_format = head.strip_prefix(br#"{"format":"#)?;
        match after_format.split(|byte| *byte == b'"').nth(1)? {
            b"started_at" => Some(Self::Plan),
            b"plan" => Some(Self::Results),
            _ => None,
        }
    }
}
