//! Divides a README into examples of starting something, and mentions of variables.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::variables::{Mention, mentions_in_prose, mentions_in_row};
use super::{Example, commands, config_blocks};

const MAX_README_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Document {
    pub examples: Vec<Example>,
    pub mentions: Vec<Mention>,
}

impl Document {
    pub(super) fn read(readme: &str) -> Self {
        let readme = &readme[..readme.floor_char_boundary(MAX_README_BYTES)];
        let readme = readme.trim_start_matches('\u{feff}');
        let mut reader = Reader::default();
        for event in Parser::new_ext(readme, Options::ENABLE_TABLES) {
            reader.take(event);
        }
        reader.document
    }
}

#[derive(Default)]
struct Reader {
    document: Document,
    /// The current block's text, with inline code between backticks.
    text: String,
    heading: String,
    /// The paragraph that introduces the current list or table.
    lead_in: String,
    language: String,
    header: Vec<String>,
    row: Vec<String>,
}

impl Reader {
    fn take(&mut self, event: Event) {
        match event {
            Event::Text(text) | Event::Html(text) => self.text += &text,
            Event::Code(code) => {
                if code.contains(' ') {
                    self.document.examples.extend(commands::read(&code));
                }
                self.text.extend(["`", &code, "`"]);
            }
            Event::SoftBreak | Event::HardBreak | Event::InlineHtml(_) => self.text.push(' '),
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_prose();
                if let CodeBlockKind::Fenced(language) = kind {
                    self.language = language.to_ascii_lowercase();
                }
            }
            Event::End(TagEnd::CodeBlock) => self.end_code(),
            Event::End(TagEnd::Heading(_)) => {
                self.heading = self.end_prose();
                self.lead_in.clear();
            }
            Event::End(TagEnd::Paragraph) => {
                let paragraph = self.end_prose();
                if paragraph.trim_end().ends_with(':') {
                    self.lead_in = paragraph;
                }
            }
            Event::Start(Tag::List(_)) | Event::End(TagEnd::Item | TagEnd::HtmlBlock) => {
                self.end_prose();
            }
            Event::End(TagEnd::TableCell) => self.row.push(std::mem::take(&mut self.text)),
            Event::End(TagEnd::TableHead) => self.header = std::mem::take(&mut self.row),
            Event::End(TagEnd::TableRow) => {
                let row = std::mem::take(&mut self.row);
                self.document.mentions.extend(mentions_in_row(&self.header, &row, &self.context()));
            }
            _ => {}
        }
    }

    fn context(&self) -> String {
        let start = |text: &str| text.chars().take(200).collect::<String>();
        format!("{} {}", start(&self.heading), start(&self.lead_in)).to_ascii_lowercase()
    }

    fn end_prose(&mut self) -> String {
        let text = std::mem::take(&mut self.text);
        self.document.mentions.extend(mentions_in_prose(&text, &self.context()));
        text
    }

    fn end_code(&mut self) {
        let (code, language) = (std::mem::take(&mut self.text), std::mem::take(&mut self.language));
        let configs = config_blocks::read(&code);
        let is_program =
            ["js", "javascript", "ts", "typescript", "py", "python"].contains(&language.as_str());
        if configs.iter().any(|config| config.launch.is_some()) {
            self.document.examples.extend(configs);
        } else if !is_program {
            self.document.examples.extend(commands::read(&code));
            self.document.examples.extend(configs);
        }
    }
}
