//! Gathers lines into blocks, for the markups that are read a line at a time.

use super::{Block, Markup, Shape};

pub struct Gatherer {
    markup: Markup,
    blocks: Vec<Block>,
    /// The last block can still take more lines.
    open: bool,
}

impl Gatherer {
    pub fn new(markup: Markup) -> Self {
        Self { markup, blocks: Vec::new(), open: false }
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    pub fn close(&mut self) {
        self.open = false;
    }

    pub fn start(&mut self, shape: Shape, line: usize, text: &str) {
        self.blocks.push(Block { shape, line, source: text.to_owned(), markup: self.markup });
        self.open = !matches!(shape, Shape::Heading(_) | Shape::Row);
    }

    /// Adds to the open block, or else starts one of this shape.
    pub fn add(&mut self, shape: Shape, line: usize, text: &str) {
        match self.blocks.last_mut().filter(|_| self.open) {
            Some(block) => {
                block.source.push('\n');
                block.source.push_str(text);
            }
            None => self.start(shape, line, text),
        }
    }

    /// Adds a cell to the row that was started last.
    pub fn add_cell(&mut self, text: &str) {
        if let Some(row) = self.blocks.last_mut().filter(|block| block.shape == Shape::Row) {
            row.source.extend(["\t", text]);
        }
    }

    pub fn finish(self) -> Vec<Block> {
        self.blocks
    }
}

/// The character that `line` repeats, if it is a rule such as `-----`.
pub fn rule(line: &str) -> Option<u8> {
    let line = line.trim_end().as_bytes();
    let first = *line.first()?;
    (line.len() >= 3 && first.is_ascii_punctuation() && line.iter().all(|&byte| byte == first))
        .then_some(first)
}

/// A list item's marker and its text.
pub fn item(line: &str) -> Option<(&str, &str)> {
    let (marker, text) = line.split_once([' ', '\t'])?;
    let is_bullet = !marker.is_empty() && marker.chars().all(|c| "*-+•".contains(c));
    let is_numbered = marker.strip_suffix(['.', ')']).is_some_and(|number| {
        number.len() <= 3 && number.bytes().all(|byte| byte.is_ascii_digit() || b"#.".contains(&byte))
    });
    (is_bullet || is_numbered).then(|| (marker, text.trim_start()))
}

/// `:name: value`, a field in reStructuredText and an attribute in AsciiDoc.
pub fn field(line: &str) -> Option<String> {
    let (name, value) = line.strip_prefix(':')?.split_once(':')?;
    (!name.is_empty() && (value.is_empty() || value.starts_with([' ', '\t'])))
        .then(|| format!("{name}:{value}"))
}
