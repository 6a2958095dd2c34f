//! A README taken apart into headings, prose and code.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// One to a line, with paragraphs that are all in bold.
    pub headings: String,
    /// Everything but code blocks, without markup: a line for each paragraph, item or row.
    pub prose: String,
    pub code: Vec<String>,
}

impl Outline {
    pub(super) fn of(markdown: &str) -> Self {
        let mut outline = Self::default();
        let Self { headings, prose, code } = &mut outline;
        let (mut code_block, mut images, mut line_start) = (None, 0, 0);
        let mut bold = 0..0;
        let mut html = String::new();
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => code_block = Some(String::new()),
                Event::End(TagEnd::CodeBlock) => code.extend(code_block.take()),
                Event::Start(Tag::Image { .. }) => images += 1,
                Event::End(TagEnd::Image) => images -= 1,
                Event::Text(text) if let Some(block) = &mut code_block => block.push_str(&text),
                Event::Text(text) | Event::Code(text) if images == 0 => prose.push_str(&text),
                Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => {
                    prose.push(' ')
                }
                Event::Start(Tag::Strong) => bold.start = prose.len(),
                Event::End(TagEnd::Strong) => bold.end = prose.len(),
                Event::Html(text) => html.push_str(&text),
                Event::End(TagEnd::HtmlBlock) => {
                    add_html(&std::mem::take(&mut html), headings, prose);
                    line_start = prose.len();
                }
                Event::Start(Tag::List(_))
                | Event::End(
                    TagEnd::Heading(_)
                    | TagEnd::Paragraph
                    | TagEnd::Item
                    | TagEnd::TableHead
                    | TagEnd::TableRow,
                ) => {
                    let is_heading = matches!(event, Event::End(TagEnd::Heading(_)))
                        || (matches!(event, Event::End(TagEnd::Paragraph))
                            && bold == (line_start..prose.len()));
                    prose.push('\n');
                    if is_heading {
                        headings.push_str(&prose[line_start..]);
                    }
                    line_start = prose.len();
                }
                _ => {}
            }
        }
        outline
    }
}

/// Adds the text between the tags of an HTML block, which READMEs use to centre their openings.
fn add_html(html: &str, headings: &mut String, prose: &mut String) {
    if html.trim_start().starts_with("<!--") {
        return;
    }
    for (tag, text) in html.split('<').filter_map(|piece| piece.split_once('>')) {
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if !words.is_empty() {
            if matches!(tag.as_bytes(), [b'h', b'1'..=b'6', ..]) || tag == "summary" {
                headings.extend([&words, "\n"]);
            }
            prose.extend([&words, " "]);
        }
    }
    prose.push('\n');
}
