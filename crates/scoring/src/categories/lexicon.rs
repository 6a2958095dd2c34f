//! The words of each category, and adding up their uses.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::Category;
use crate::words::each_word;

/// Points for each category, in the order of [`Category::ALL`].
pub(super) type Scores = [f32; Category::ALL.len()];

/// A term of the lexicon that was met in a text.
pub(super) struct Use {
    term: usize,
    emphasis: f32,
}

#[derive(Default)]
struct Lexicon {
    words: HashMap<Box<str>, usize>,
    /// The terms of two words, by the numbers of those words.
    pairs: HashMap<(usize, usize), usize>,
    /// The points that each term gives to categories. A word that is only half of a pair has none.
    points: Vec<Vec<(Category, f32)>>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon::default();
    let (mut category, mut points) = (Category::Other, 0.0);
    let lines = include_str!("lexicon.txt").lines().filter(|line| !line.starts_with('#'));
    for item in lines.flat_map(str::split_whitespace) {
        if let Some(name) = item.strip_prefix('[').and_then(|item| item.strip_suffix(']')) {
            category = name.parse().expect("the lexicon's headings are categories");
        } else if let Some(number) = item.strip_suffix(':') {
            points = number.parse().expect("the lexicon's points are numbers");
        } else {
            let term = lexicon.term(item);
            lexicon.points[term].push((category, points));
            let as_one_word = lexicon.term(&item.replace('-', "").to_lowercase());
            if as_one_word != term {
                lexicon.points[as_one_word].push((category, points));
            }
        }
    }
    lexicon
});

impl Lexicon {
    fn term(&mut self, item: &str) -> usize {
        let Self { words, pairs, points } = self;
        let mut new_term = || {
            points.push(Vec::new());
            points.len() - 1
        };
        let mut parts = Vec::new();
        each_word(item, |word| parts.push(*words.entry(word.into()).or_insert_with(&mut new_term)));
        match parts[..] {
            [word] => word,
            [first, second] => *pairs.entry((first, second)).or_insert_with(new_term),
            _ => panic!("`{item}` in the lexicon is not one or two words"),
        }
    }
}

/// Notes each term in `text`. A pair of words takes the place of the two alone.
pub(super) fn add_text(uses: &mut Vec<Use>, text: &str, emphasis: f32) {
    let lexicon = &*LEXICON;
    let mut note = |term: Option<usize>| {
        let earning = term.filter(|&term| !lexicon.points[term].is_empty());
        uses.extend(earning.map(|term| Use { term, emphasis }));
    };
    // A word is held back until the next shows whether the two are a pair.
    let mut held = None;
    each_word(text, |word| {
        let current = lexicon.words.get(word).copied();
        let pair = held.zip(current).and_then(|pair| lexicon.pairs.get(&pair).copied());
        note(pair.or(held));
        held = current.filter(|_| pair.is_none());
    });
    note(held);
}

/// Adds up the uses. `damp` turns the total emphasis of a term into the multiple of its points.
pub(super) fn score(mut uses: Vec<Use>, damp: impl Fn(f32) -> f32) -> Scores {
    let mut scores = Scores::default();
    uses.sort_unstable_by_key(|used| used.term);
    for same in uses.chunk_by(|a, b| a.term == b.term) {
        let amount = damp(same.iter().map(|used| used.emphasis).sum());
        for &(category, points) in &LEXICON.points[same[0].term] {
            scores[category as usize] += points * amount;
        }
    }
    scores
}
