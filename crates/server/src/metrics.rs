//! Prometheus metrics. Each owner keeps its own figures and is asked for them at a scrape, so a series ends with the
//! policy or Application that it is about.

use std::{
    fmt,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric},
    metrics::{TypedMetric, counter::ConstCounter, gauge::ConstGauge, histogram::Histogram},
    registry::Registry,
};

/// In seconds. The peers' start at 5 ms, which nearly everything here is under.
const BUCKETS: [f64; 10] = [0.0005, 0.005, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 10.0, 30.0];

pub type Labels = Vec<(&'static str, String)>;

#[derive(Clone, Default)]
pub struct Metrics(Arc<Mutex<Registry>>);

#[derive(Clone)]
pub struct Timings {
    pub count: u64,
    histogram: Histogram,
}

/// Where a scrape's figures go.
pub struct Scrape<'a>(DescriptorEncoder<'a>, fmt::Result);

struct Source<F>(F);

/// Builds [`Labels`] from `"name": value` pairs.
#[macro_export]
macro_rules! labels {
    ($($name:literal: $value:expr),* $(,)?) => {
        vec![$(($name, $value.to_string())),*]
    };
}

impl Default for Timings {
    fn default() -> Self {
        Self { count: 0, histogram: Histogram::new(BUCKETS) }
    }
}

impl Timings {
    pub fn add(&mut self, took: Duration) {
        self.count += 1;
        self.histogram.observe(took.as_secs_f64());
    }
}

impl Metrics {
    pub fn expose(&self, source: impl Fn(&mut Scrape<'_>) + Send + Sync + 'static) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).register_collector(Box::new(Source(source)));
    }

    pub(crate) fn to_text(&self) -> Result<String, fmt::Error> {
        let (mut text, registry) = (String::new(), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        prometheus_client::encoding::text::encode(&mut text, &registry).map(|()| text)
    }
}

impl Scrape<'_> {
    /// `_total` is added to the name.
    pub fn counters(&mut self, name: &str, help: &str, series: impl IntoIterator<Item = (Labels, u64)>) {
        self.family(name, help, series.into_iter().map(|(labels, count)| (labels, ConstCounter::new(count))));
    }

    pub fn gauges(&mut self, name: &str, help: &str, series: impl IntoIterator<Item = (Labels, usize)>) {
        self.family(name, help, series.into_iter().map(|(labels, level)| (labels, ConstGauge::new(level as i64))));
    }

    pub fn histograms(&mut self, name: &str, help: &str, series: impl IntoIterator<Item = (Labels, Timings)>) {
        self.family(name, help, series.into_iter().map(|(labels, timings)| (labels, timings.histogram)));
    }

    fn family<M: EncodeMetric + TypedMetric>(
        &mut self,
        name: &str,
        help: &str,
        series: impl IntoIterator<Item = (Labels, M)>,
    ) {
        let written = self.0.encode_descriptor(name, help, None, M::TYPE).and_then(|mut family| {
            series.into_iter().try_for_each(|(labels, metric)| metric.encode(family.encode_family(&labels)?))
        });
        self.1 = self.1.and(written);
    }
}

impl<F: Fn(&mut Scrape<'_>) + Send + Sync + 'static> Collector for Source<F> {
    fn encode(&self, encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let mut scrape = Scrape(encoder, Ok(()));
        self.0(&mut scrape);
        scrape.1
    }
}

impl<F> fmt::Debug for Source<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Source")
    }
}
