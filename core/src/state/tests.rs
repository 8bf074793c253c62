use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::*;

#[derive(State, Clone, Debug, PartialEq)]
enum Order {
    Wait,
    Go(i16, i16),
    Say { words: String },
}

#[derive(State, Clone, Debug, PartialEq)]
struct Tagged<T>(T);

#[derive(State)]
enum Never {}

#[derive(State, Clone, Debug, PartialEq)]
struct Squad {
    r#type: char,
    alive: bool,
    orders: Vec<Order>,
    trail: VecDeque<[i8; 2]>,
    seen: BTreeSet<u16>,
    stock: BTreeMap<String, (u64, i64)>,
    leader: Option<Box<Tagged<u32>>>,
}

fn squad() -> Squad {
    let words = "hé".into();
    Squad {
        r#type: 'é',
        alive: true,
        orders: vec![Order::Wait, Order::Go(-1, 2), Order::Say { words }],
        trail: [[1, -1]].into(),
        seen: [256, 1].into(),
        stock: [("wood".into(), (u64::MAX, i64::MIN))].into(),
        leader: Some(Box::new(Tagged(7))),
    }
}

#[test]
fn the_encoding_is_as_documented() {
    assert_eq!(to_bytes(&Order::Go(-1, 2)), [1, 255, 255, 2, 0]);
    assert_eq!(to_bytes(&Some((true, 'A'))), [1, 1, 65, 0, 0, 0]);
    assert_eq!(to_bytes(&vec![(); 300]), [0xac, 2]);
    assert_eq!(from_bytes(&to_bytes(&squad())), Ok(squad()));
    assert!(from_bytes::<Never>(&[0]).is_err());
}

#[test]
fn only_memory_that_is_the_encoding_is_used_as_such() {
    #[derive(State)]
    struct Tight(u32, [u16; 2]);
    #[derive(State)]
    struct Padded(u32, u8);
    #[derive(State)]
    struct Reordered(u8, u16, u8);

    let bytes = Tight::plain_bytes(&[Tight(1, [2, 3])]);
    assert_eq!(bytes, Some(&[1, 0, 0, 0, 2, 0, 3, 0][..]));
    assert_eq!(Padded::plain_bytes(&[]), None);
    assert_eq!(Order::plain_bytes(&[]), None);
    assert_eq!(to_bytes(&[Reordered(1, 2, 3)]), [1, 2, 0, 3]);
}
