//! What every listening component shares: connections, TLS, and the health port.

mod health;
mod listener;
mod metrics;
mod shutdown;

pub use health::Health;
pub use listener::{Request, Response, acceptor, bind, read_body, response, serve, text};
pub use metrics::{Labels, Metrics, Scrape, Timings};
pub use shutdown::Shutdown;
