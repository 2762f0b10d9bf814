//! Amounts, and when two of them agree.

/// Only amounts of one dimension can agree or differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Dimension {
    Count,
    /// A physical quantity or a currency, by the name of its unit group.
    Unit(&'static str),
    /// Costs nothing, in any currency.
    Free,
    Version,
    Ordinal,
    /// How often, in seconds.
    Period,
    /// Minutes after midnight.
    Clock,
    Weekday,
    Day,
    Month,
    Quarter,
    Year,
}

pub(super) const SECONDS: Dimension = Dimension::Unit("s");

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Amount {
    pub dimension: Dimension,
    pub value: f64,
    /// The size of the unit that it was written in. A clock time has its cycle here: 12 or 24 hours.
    pub scale: f64,
    /// The seconds in "per month".
    pub per: Option<f64>,
    pub approximate: bool,
    /// The digits as written, since version 3.10 is not 3.1.
    pub digits: String,
}

const MONTH: f64 = 2_592_000.0;

impl Amount {
    pub(super) fn new(dimension: Dimension, value: f64) -> Self {
        Self { dimension, value, scale: 1.0, per: None, approximate: false, digits: String::new() }
    }

    pub(super) fn clock(minutes: f64, cycle: f64) -> Self {
        Self { scale: cycle, ..Self::new(Dimension::Clock, minutes) }
    }

    pub(super) fn is_date(&self) -> bool {
        use Dimension::{Day, Month, Quarter, Weekday, Year};
        matches!(self.dimension, Weekday | Day | Month | Quarter | Year)
    }

    pub(super) fn says_when(&self) -> bool {
        self.is_date() || matches!(self.dimension, Dimension::Clock | Dimension::Period)
    }

    pub(super) fn is_money(&self) -> bool {
        matches!(self.dimension, Dimension::Free | Dimension::Unit("$" | "€" | "£" | "¥" | "₹"))
    }

    pub(super) fn is_comparable(&self, other: &Self) -> bool {
        let is_free = [self, other].iter().any(|amount| amount.dimension == Dimension::Free);
        (self.dimension == other.dimension || (is_free && self.is_money() && other.is_money()))
            && self.per.zip(other.per).is_none_or(|(a, b)| a == b)
    }

    /// Whether two comparable amounts could be one value.
    pub(super) fn agrees(&self, other: &Self) -> bool {
        let gap = (self.value - other.value).abs();
        let tolerance = match self.dimension {
            Dimension::Version => return same_series(&self.digits, &other.digits),
            Dimension::Clock => return gap % self.scale.min(other.scale) == 0.0,
            _ if self.approximate || other.approximate => 0.1,
            _ if self.scale == other.scale || self.is_money() => 1e-12,
            // A month is 30 days or 4 weeks; a gigabyte is 1,000 or 1,024 megabytes.
            SECONDS | Dimension::Period if self.scale.max(other.scale) >= MONTH => 0.07,
            _ => 0.025,
        };
        gap <= tolerance * self.value.abs().max(other.value.abs())
    }

    pub(super) fn key(&self) -> String {
        match self.dimension {
            Dimension::Version => format!("v{}", self.digits),
            Dimension::Count => self.digits.clone(),
            Dimension::Unit(unit) => format!("{}{unit}", self.value),
            dimension => format!("{dimension:?}{}", self.value),
        }
    }
}

/// Whether one dotted number is the other, or a release within it.
pub(super) fn same_series(a: &str, b: &str) -> bool {
    a.split('.').zip(b.split('.')).all(|(a, b)| a == b)
}
