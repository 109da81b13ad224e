//! What only a person at a terminal sees.

use std::{borrow::Cow, time::Duration};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// A bar on standard error, if that is a terminal. It is cleared when it is dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn new(total: usize, unit: &'static str) -> Self {
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden()).with_message(unit);
        let style = ProgressStyle::with_template("{bar:40} {human_pos}/{human_len} {msg}, {eta} left");
        Self(bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    pub(crate) fn advance(&self) {
        if self.0.is_hidden() && self.0.elapsed() > PATIENCE && std::io::IsTerminal::is_terminal(&std::io::stderr()) {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// Text from an object, on one line and without what a terminal would obey.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    if text.bytes().fold(false, |found, byte| found | matches!(byte, ..0x20 | 0x7f | 0xc2))
        && text.contains(char::is_control)
    {
        text.trim_end().replace(char::is_control, " ").into()
    } else {
        text.into()
    }
}
