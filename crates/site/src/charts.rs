//! Charts by day. The drawing stretches to any width, and its labels are ordinary text beside it.

use std::collections::BTreeMap;
use std::fmt::Write;

use askama::Template;
use jiff::{ToSpan, civil::Date};
use tooltally_scoring::growth::Flow;

use super::figures as f;

/// A day is this wide in a drawing, which is 100 high.
const DAY_WIDTH: usize = 8;
const MAX_DAYS: i64 = 550;

/// Every day from the first key to the last, with its value if it has one.
fn by_day<T>(mut values: BTreeMap<Date, T>) -> Vec<(Date, Option<T>)> {
    let (Some(&first), Some(&last)) = (values.keys().next(), values.keys().next_back()) else {
        return Vec::new();
    };
    let first = first.max(last.saturating_sub((MAX_DAYS - 1).days()));
    let days = first.series(1.day()).take_while(|day| *day <= last);
    days.map(|day| (day, values.remove(&day))).collect()
}

/// The ends of an axis: round numbers, with a round number between them.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Axis {
    low: u64,
    high: u64,
}

impl Axis {
    fn covering(least: u64, most: u64) -> Self {
        let powers = (0..19).map(|exponent| 10_u64.pow(exponent));
        let steps = powers.flat_map(|power| [1, 2, 3, 4, 5, 6, 8].map(|digit| digit * power));
        let mut axes = steps.map(|step| {
            let low = least - least % step;
            Self { low, high: low.saturating_add(2 * step) }
        });
        axes.find(|axis| axis.high >= most).unwrap_or(Self { low: 0, high: most })
    }

    fn y(self, value: u64) -> f64 {
        let along = (value - self.low) as f64 / (self.high - self.low) as f64;
        (1000.0 - along * 1000.0).round() / 10.0
    }

    fn labels(self) -> [String; 3] {
        let marks = [self.high, self.high.midpoint(self.low), self.low];
        marks.map(if self.low == 0 { f::brief } else { f::whole })
    }
}

/// The part that all charts share.
#[derive(Template)]
#[template(path = "parts/plot.html")]
struct Plot {
    axis: Axis,
    first: Date,
    last: Date,
    width: usize,
    summary: String,
    /// Each shape's class and path, back to front.
    shapes: Vec<(&'static str, String)>,
}

impl Plot {
    fn new<T>(days: &[(Date, Option<T>)], axis: Axis, summary: String) -> Option<Self> {
        let width = days.len() * DAY_WIDTH;
        let mut holes = String::new();
        let mut x = 0;
        for run in days.chunk_by(|a, b| a.1.is_some() == b.1.is_some()) {
            let end = x + run.len() * DAY_WIDTH;
            if run[0].1.is_none() {
                let _ = write!(holes, "M{x} 0H{end}V100H{x}z");
            }
            x = end;
        }
        let grid = format!("M0 0H{width}M0 50H{width}M0 100H{width}");
        let shapes = vec![("hole", holes), ("grid", grid)];
        Some(Self { axis, first: days.first()?.0, last: days.last()?.0, width, summary, shapes })
    }
}

/// One figure over time, with days that were not measured shaded and step changes marked.
#[derive(Template)]
#[template(path = "parts/line.html")]
pub(super) struct Line {
    title: String,
    plot: Plot,
    values: String,
    holes: usize,
    steps: Vec<Date>,
}

impl Line {
    /// The last `days` days of a daily count.
    pub(crate) fn of_flow(title: impl Into<String>, flow: &Flow, days: usize) -> Option<Self> {
        let points = flow.days().rev().take(days).filter_map(|(day, n)| Some((day.0, n?)));
        let steps: Vec<_> = flow.steps().iter().map(|step| step.day.0).collect();
        Self::new(title, points, &steps, true)
    }

    /// A flow is drawn from zero, and a counter over its own range. Fewer than two days give no
    /// chart.
    pub(crate) fn new(
        title: impl Into<String>,
        points: impl IntoIterator<Item = (Date, u64)>,
        steps: &[Date],
        is_flow: bool,
    ) -> Option<Self> {
        let days = by_day(points.into_iter().collect());
        let measured = || days.iter().filter_map(|(_, value)| *value);
        let (least, most) = (measured().min()?, measured().max()?);
        let latest = measured().skip(1).last()?;
        let axis = Axis::covering(if is_flow { 0 } else { least }, most);
        let summary =
            format!("From {} to {}; latest {}", f::whole(least), f::whole(most), f::whole(latest));
        let mut plot = Plot::new(&days, axis, summary)?;

        let [mut area, mut line, mut dots, mut marks] = [const { String::new() }; 4];
        let placed: Vec<_> = (DAY_WIDTH / 2..).step_by(DAY_WIDTH).zip(&days).collect();
        for run in placed.split(|(_, (_, value))| value.is_none()) {
            let heights =
                run.iter().filter_map(|(_, (_, value))| Some(axis.y((*value)?).round() as i32));
            let heights: Vec<_> = heights.collect();
            let (Some((left, _)), Some(top)) = (run.first(), heights.first()) else { continue };
            // Relative moves in whole units, because most servers' pages have one of these.
            let moves =
                heights.windows(2).map(|pair| format!(" {DAY_WIDTH} {}", pair[1] - pair[0]));
            match moves.collect::<String>().replace(" -", "-").trim_start() {
                "" => dots += &format!("M{left} {top}h0"),
                moves => {
                    line += &format!("M{left} {top}l{moves}");
                    if is_flow {
                        let _ = write!(area, "M{left} 100V{top}l{moves}V100z");
                    }
                }
            }
        }
        let mut marked = Vec::new();
        for (x, (day, _)) in placed.iter().filter(|(_, (day, _))| steps.contains(day)) {
            let _ = write!(marks, "M{x} 0V100");
            marked.push(*day);
        }
        plot.shapes.extend([("area", area), ("line", line), ("dot", dots), ("step", marks)]);

        let values =
            days.iter().map(|(_, value)| value.map_or(String::new(), |value| value.to_string()));
        Some(Self {
            title: title.into(),
            plot,
            values: values.collect::<Vec<_>>().join(","),
            holes: days.len() - measured().count(),
            steps: marked,
        })
    }
}

/// The tone and name of one layer of a [`Stack`].
pub(super) type Layer = (&'static str, &'static str);

/// Counts by day, stacked from the first layer up, with their table.
#[derive(Template)]
#[template(path = "parts/stack.html")]
pub(super) struct Stack {
    title: String,
    plot: Plot,
    layers: &'static [Layer],
    /// Newest first.
    days: Vec<(Date, Option<Vec<u64>>)>,
}

impl Stack {
    pub(crate) fn new(
        title: impl Into<String>,
        layers: &'static [Layer],
        counts: BTreeMap<Date, Vec<u64>>,
    ) -> Option<Self> {
        let most = counts.values().map(|counts| counts.iter().sum()).max()?;
        let (axis, mut days) = (Axis::covering(0, most), by_day(counts));
        let mut plot = Plot::new(&days, axis, "The table below has the figures".to_owned())?;
        // The first few days' columns are kept slim, or they would fill the chart.
        let half = days.len().min(DAY_WIDTH - 1) as f64 / 2.0;
        for (layer, (tone, _)) in layers.iter().enumerate() {
            let mut path = String::new();
            for (middle, (_, counts)) in (DAY_WIDTH / 2..).step_by(DAY_WIDTH).zip(&days) {
                let Some(counts) = counts.as_ref().filter(|counts| counts[layer] > 0) else {
                    continue;
                };
                let below: u64 = counts[..layer].iter().sum();
                let (bottom, top) = (axis.y(below), axis.y(below + counts[layer]));
                let left = middle as f64 - half;
                let _ = write!(path, "M{left} {bottom}V{top}h{}V{bottom}z", 2.0 * half);
            }
            plot.shapes.push((tone, path));
        }
        days.reverse();
        Some(Self { title: title.into(), plot, layers, days })
    }

    fn latest(&self, layer: usize) -> u64 {
        self.days.first().and_then(|(_, counts)| counts.as_ref()).map_or(0, |counts| counts[layer])
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_lost_day_is_a_shaded_break_in_the_line_and_never_zero() {
        let points = [(1, 10), (2, 20), (4, 15)].map(|(day, value)| (date(2027, 1, day), value));
        let line = Line::new("Downloads", points, &[date(2027, 1, 2)], true).unwrap();
        let shape = |class| &line.plot.shapes.iter().find(|(name, _)| *name == class).unwrap().1;
        assert_eq!(line.values, "10,20,,15");
        assert_eq!(
            ["line", "dot", "hole", "step"].map(shape),
            ["M4 50l8-50", "M28 25h0", "M16 0H24V100H16z", "M12 0V100"]
        );
    }

    proptest! {
        #[test]
        fn an_axis_covers_its_values(a: u64, b: u64, shift in 0..64_u32) {
            let (least, most) = (a.min(b) >> shift, a.max(b) >> shift);
            let axis = Axis::covering(least, most);
            prop_assert!(axis.low <= least && most <= axis.high && axis.low < axis.high);
        }
    }
}
