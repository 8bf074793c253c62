//! A native program's connections and sockets.

#[cfg_attr(not(feature = "webrtc"), path = "no_connection.rs")]
mod connection;
mod socket;

pub use connection::Connection;
pub use socket::{Socket, fetch};

/// Gives the executors time to send, such as a goodbye, before the program can end.
pub fn let_packets_leave() {
    std::thread::sleep(std::time::Duration::from_millis(60));
}
