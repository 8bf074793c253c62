//! What native transports ask of the machine.

use std::net::{Ipv4Addr, UdpSocket};

use super::{Failure, no_network};

/// Both transports join the mDNS group as they start, and matchbox panics if that fails, so try it first.
pub fn check_network() -> Result<(), Failure> {
    let group = Ipv4Addr::new(224, 0, 0, 251);
    UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))
        .and_then(|socket| socket.join_multicast_v4(&group, &Ipv4Addr::UNSPECIFIED))
        .map_err(|_| no_network("it has no interface with a default route"))
}
