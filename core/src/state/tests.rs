use std::cmp::Ordering;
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

#[test]
fn a_copy_is_equal_and_keeps_its_allocations() {
    let mut copy = squad();
    copy.orders.extend([Order::Wait, Order::Go(1, 1)]);
    copy.orders.swap(0, 2);
    copy.trail.push_front([5, 5]);
    copy.stock.clear();
    copy.leader = None;
    let orders = copy.orders.as_ptr();
    copy.copy_from(&squad());
    assert_eq!((copy.duplicate(), copy.orders.as_ptr()), (squad(), orders));

    let mut plain = vec![(1_u8, Some(2_u64))];
    plain.copy_from(&vec![(3, None), (4, Some(5))]);
    assert_eq!(plain, [(3, None), (4, Some(5))]);
}

#[test]
fn damaged_bytes_are_refused_or_are_the_one_encoding_of_their_value() {
    let (bytes, layout) = (to_bytes(&squad()), Squad::layout());
    for at in 0..bytes.len() {
        assert!(from_bytes::<Squad>(&bytes[..at]).is_err());
        for byte in 0..=u8::MAX {
            let mut damaged = bytes.clone();
            damaged[at] = byte;
            let value = Value::from_bytes(&layout, &damaged);
            if let Ok(typed) = from_bytes::<Squad>(&damaged) {
                assert_eq!(to_bytes(&typed), damaged);
                assert_eq!(value.unwrap().to_bytes(), damaged);
            }
        }
    }
    assert!(from_bytes::<Vec<u8>>(&[0x80, 0]).is_err());
    assert!(from_bytes::<BTreeSet<u8>>(&[2, 7, 7]).is_err());
    assert_eq!(from_bytes::<u8>(&[1, 2]), Err(DecodeError::Trailing(1)));
}

#[test]
fn a_copy_has_the_fields_that_a_keys_own_order_passes_over() {
    #[derive(State, Debug)]
    struct Task(u8, String);

    impl Ord for Task {
        fn cmp(&self, other: &Self) -> Ordering {
            self.0.cmp(&other.0)
        }
    }

    impl PartialOrd for Task {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }

    impl PartialEq for Task {
        fn eq(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }

    impl Eq for Task {}

    let both = |note: &str| {
        let task = || Task(1, note.into());
        (BTreeSet::from([task()]), BTreeMap::from([(task(), 7_u8)]))
    };
    let mut copy = both("guessed");
    copy.copy_from(&both("confirmed"));
    assert_eq!(to_bytes(&copy), to_bytes(&both("confirmed")));
}

#[test]
fn differences_are_named_by_path() {
    let mut other = squad();
    other.orders[0] = Order::Go(0, 0);
    other.orders[1] = Order::Go(-1, 3);
    other.trail.push_back([2, 2]);
    other.stock.get_mut("wood").unwrap().1 = -4;
    other.leader = Some(Box::new(Tagged(8)));
    let show = |value: Option<Value>| value.map_or("nothing".into(), |value| value.to_string());
    let found: Vec<_> = (Value::of(&squad())
        .unwrap()
        .diff(&Value::of(&other).unwrap())
        .into_iter())
    .map(|d| format!("{}: {} / {}", d.field, show(d.a), show(d.b)))
    .collect();
    let expected = [
        "orders[0]: Wait / Go(0, 0)",
        "orders[1].1: 2 / 3",
        "trail[1]: nothing / [2, 2]",
        "stock[\"wood\"].1: -9223372036854775808 / -4",
        "leader: 7 / 8",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_nudge_changes_the_one_field_that_it_names() {
    let before = Value::of(&squad()).unwrap();
    for pick in 0..4 {
        let mut after = before.clone();
        let path = after.nudge(pick).unwrap();
        let fields: Vec<_> = before.diff(&after).into_iter().map(|d| d.field).collect();
        assert_eq!(fields, [path]);
        assert!(from_bytes::<Squad>(&after.to_bytes()).is_ok());
    }
    assert_eq!(Value::of(&()).unwrap().nudge(0), None);
}
