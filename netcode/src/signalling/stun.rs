//! Telling peers their public addresses, so that a deployment needs no other server.

use std::net::SocketAddr;

use rtc_stun::message::{BINDING_REQUEST, BINDING_SUCCESS, Message};
use rtc_stun::xoraddr::XorMappedAddress;
use tokio::net::UdpSocket;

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
    let (mut request, mut answer) = (Message::new(), Message::new());
    request.unmarshal_binary(datagram).ok()?;
    if request.typ != BINDING_REQUEST {
        return None;
    }
    let (ip, port) = (from.ip().to_canonical(), from.port());
    let address = Box::new(XorMappedAddress { ip, port });
    (answer.build(&[
        Box::new(request.transaction_id),
        Box::new(BINDING_SUCCESS),
        address,
    ]))
    .ok()?;
    Some(answer.raw)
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
