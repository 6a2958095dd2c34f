//! Numbers and dates, written for people.

use std::borrow::Borrow;

use jiff::civil::Date;

/// A count or measure that can be shown.
pub(super) trait Amount {
    fn value(&self) -> f64;
}

macro_rules! figures {
    ($($number:ty),+) => {
        $(impl Amount for $number {
            fn value(&self) -> f64 {
                *self as f64
            }
        })+
    };
}
figures!(u32, u64, usize, i32, i64, f32, f64);

impl<T: Amount> Amount for &T {
    fn value(&self) -> f64 {
        T::value(self)
    }
}

/// `1,234,567`
pub(super) fn whole(number: impl Amount) -> String {
    let rounded = number.value().round();
    let digits = format!("{:.0}", rounded.abs());
    let mut text = String::from(if rounded < 0.0 { "−" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `+1,234`
pub(super) fn signed(number: impl Amount) -> String {
    let sign = if number.value().round() > 0.0 { "+" } else { "" };
    format!("{sign}{}", whole(number))
}

/// `1.2M`, for where room is short.
pub(super) fn brief(number: impl Amount) -> String {
    let number = number.value();
    for (unit, suffix) in [(1e9, "B"), (1e6, "M"), (1e3, "k")] {
        let scaled = number / unit;
        if scaled.abs() >= 0.9995 {
            let decimals = usize::from(scaled.abs() < 99.95);
            return format!("{}{suffix}", format!("{scaled:.decimals$}").trim_end_matches(".0"));
        }
    }
    whole(number)
}

/// A whole number with its separators, or else up to three decimals.
pub(super) fn exact(number: impl Amount) -> String {
    let number = number.value();
    if number.fract() == 0.0 || number.abs() >= 1000.0 {
        return whole(number);
    }
    format!("{number:.3}").trim_end_matches('0').trim_end_matches('.').replace('-', "−")
}

/// A score or a part of one: `71.4`, or `3.38` where a tenth would hide too much.
pub(super) fn decimal(number: impl Amount) -> String {
    let number = number.value();
    format!("{number:.*}", if number < 9.995 { 2 } else { 1 }).replace("100.0", "100")
}

/// `1 tool`, `2 tools`, `3 entries`
pub(super) fn counted(number: impl Amount, noun: &str) -> String {
    match noun.strip_suffix("ry") {
        _ if number.value() == 1.0 => format!("1 {noun}"),
        Some(stem) => format!("{} {stem}ries", whole(number)),
        None => format!("{} {noun}s", whole(number)),
    }
}

/// `42%`. A share just above 0 or just below 1 is shown as `<1%` or `>99%`.
pub(super) fn percent(fraction: impl Amount) -> String {
    match fraction.value() * 100.0 {
        share if share > 0.0 && share < 0.5 => "<1%".to_owned(),
        share if (99.5..100.0).contains(&share) => ">99%".to_owned(),
        share => format!("{}%", whole(share)),
    }
}

/// `part` as a percentage of `total`, or a dash when there is no total.
pub(super) fn share(part: impl Amount, total: impl Amount) -> String {
    if total.value() > 0.0 { percent(part.value() / total.value()) } else { "–".to_owned() }
}

/// `+12%`
pub(super) fn growth(fraction: impl Amount) -> String {
    format!("{}%", signed(fraction.value() * 100.0))
}

/// `1.5 MB`
pub(super) fn bytes(count: impl Amount) -> String {
    let count = count.value();
    let mut units = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter();
    match units.find(|(size, _)| count >= *size) {
        Some((size, unit)) => format!("{:.1} {unit}", count / size),
        None => counted(count, "byte"),
    }
}

/// `2 Jan 2027`
pub(super) fn day(date: impl Borrow<Date>) -> String {
    date.borrow().strftime("%-d %b %Y").to_string()
}

/// `2 Jan 2027 to 9 Jan 2027`, or one day.
pub(super) fn days(first: impl Borrow<Date>, last: impl Borrow<Date>) -> String {
    if first.borrow() == last.borrow() {
        day(last)
    } else {
        format!("{} to {}", day(first), day(last))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_well_at_their_edges() {
        assert_eq!([whole(0), whole(999), whole(-1_234_567)], ["0", "999", "−1,234,567"]);
        assert_eq!(
            [brief(999), brief(1000), brief(12_340), brief(100_000), brief(999_999)],
            ["999", "1k", "12.3k", "100k", "1M"]
        );
        assert_eq!(
            [share(1, 1000), share(999, 1000), share(0, 5), share(0, 0)],
            ["<1%", ">99%", "0%", "–"]
        );
        assert_eq!([growth(0.124), growth(-0.5), growth(-0.001)], ["+12%", "−50%", "0%"]);
        assert_eq!([counted(1, "entry"), counted(2, "entry")], ["1 entry", "2 entries"]);
        assert_eq!([exact(0.25), exact(100.0), exact(10.0001)], ["0.25", "100", "10"]);
    }
}
