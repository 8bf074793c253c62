//! Telling peers their public addresses, so that a deployment needs no other server.

use std::net::{IpAddr, SocketAddr};

use tokio::net::UdpSocket;

// From RFC 8489, sections 5 and 14.2.
const BINDING_REQUEST: [u8; 2] = [0, 1];
const BINDING_SUCCESS: [u8; 2] = [1, 1];
const XOR_MAPPED_ADDRESS: [u8; 2] = [0, 0x20];
const COOKIE: [u8; 4] = [0x21, 0x12, 0xa4, 0x42];

/// Answers STUN's binding requests on `socket`, for ever.
pub async fn answer_stun(socket: UdpSocket) {
    let mut datagram = [0; 1500];
    loop {
        if let Ok((length, from)) = socket.recv_from(&mut datagram).await
            && let Some(answer) = answer(&datagram[..length], from)
        {
            socket.send_to(&answer, from).await.ok();
        }
    }
}

/// It holds nothing but the address, so that a forged request is hardly amplified.
fn answer(datagram: &[u8], from: SocketAddr) -> Option<Vec<u8>> {
    let (header, attributes) = datagram.split_first_chunk::<20>()?;
    // The cookie and the transaction's id, which also mask the address.
    let id = &header[4..];
    let length = usize::from(u16::from_be_bytes([header[2], header[3]]));
    if header[..2] != BINDING_REQUEST || !id.starts_with(&COOKIE) || length != attributes.len() {
        return None;
    }
    let (family, ip) = match from.ip().to_canonical() {
        IpAddr::V4(ip) => (1, ip.octets().to_vec()),
        IpAddr::V6(ip) => (2, ip.octets().to_vec()),
    };
    let masked = |bytes: &[u8]| Vec::from_iter(bytes.iter().zip(id).map(|(byte, by)| byte ^ by));
    let (port, size) = (masked(&from.port().to_be_bytes()), 4 + ip.len() as u8);
    let header = [&BINDING_SUCCESS[..], &[0, 4 + size], id].concat();
    let attribute = [&XOR_MAPPED_ADDRESS[..], &[0, size, 0, family]].concat();
    Some([header, attribute, port, masked(&ip)].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    const REQUEST: &[u8] = b"\x00\x01\x00\x00\x21\x12\xa4\x42transaction!";

    #[test]
    fn a_binding_request_is_told_its_address_and_nothing_else_is_answered() {
        let from = "[::ffff:192.0.2.1]:32853".parse().unwrap();
        let told = answer(REQUEST, from).unwrap();
        // The attribute is that of the same address in RFC 5769, section 2.2.
        let attribute = b"\x00\x20\x00\x08\x00\x01\xa1\x47\xe1\x12\xa6\x43";
        assert_eq!(
            told,
            [b"\x01\x01\x00\x0c", &REQUEST[4..], attribute].concat()
        );
        assert_eq!(answer(&told, from), None);

        // And that of section 2.3.
        let id = b"\xb7\xe7\xa7\x01\xbc\x34\xd6\x86\xfa\x87\xdf\xae";
        let v6 = "[2001:db8:1234:5678:11:2233:4455:6677]:32853"
            .parse()
            .unwrap();
        assert_eq!(
            answer(&[&REQUEST[..8], id].concat(), v6).unwrap()[20..],
            *b"\x00\x20\x00\x14\x00\x02\xa1\x47\x01\x13\xa9\xfa\xa5\xd3\xf1\x79\xbc\x25\xf4\xb5\xbe\xd2\xb9\xd9"
        );

        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut damaged = REQUEST.to_vec();
            damaged[3] = rng.u8(..24);
            damaged.extend((0..24).map(|_| rng.u8(..3) * rng.u8(..9)));
            damaged.truncate(rng.usize(..45));
            assert!(answer(&damaged, from).is_none_or(|it| it == told));
        }
    }
}
