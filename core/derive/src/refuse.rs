//! Explains the types that can never be state, and what to use instead.
//!
//! This goes by spelling. A type behind an alias is still refused by the compiler, with the
//! trait's general message.

use syn::{Error, GenericArgument, Ident, PathArguments, Type};

const FLOAT: &str = "floats round differently between machines; use `Fx`";
const SIZE: &str = "its size differs between wasm and native builds; use `u32` or `i32`";
const CLOCK: &str = "clocks differ between peers; use `Timer` or count ticks";
const POINTER: &str = "a pointer cannot be sent or rolled back; keep the value itself, \
                       an `Id` of an entity or a `Handle` of an asset";
const SHARED: &str = "it lets one entity change another; keep the value itself and send a message";
const RECURSIVE: &str = "state cannot contain itself; keep the nodes in a `Vec` and their indices";
const CONTAINERS: [&str; 6] = ["Box", "Option", "Vec", "VecDeque", "BTreeMap", "BTreeSet"];

/// Checks the type of a field of the type called `owner`.
pub fn check_type(ty: &Type, owner: &Ident) -> syn::Result<()> {
    let refuse = |what: &str, why: &str| {
        Err(Error::new_spanned(
            ty,
            format!("{what} cannot be state: {why}"),
        ))
    };
    match ty {
        Type::Reference(_) | Type::Ptr(_) => refuse("a reference", POINTER),
        Type::Array(array) => check_type(&array.elem, owner),
        Type::Group(group) => check_type(&group.elem, owner),
        Type::Paren(paren) => check_type(&paren.elem, owner),
        Type::Tuple(tuple) => (tuple.elems.iter()).try_for_each(|ty| check_type(ty, owner)),
        Type::Path(path) => {
            let Some(last) = path.path.segments.last() else {
                return Ok(());
            };
            let name = last.ident.to_string();
            let arguments = type_arguments(&last.arguments);
            let is_owner =
                path.path.segments.len() == 1 && (last.ident == *owner || name == "Self");
            if let Some(why) =
                objection(&name, !arguments.is_empty()).or(is_owner.then_some(RECURSIVE))
            {
                return refuse(&format!("`{name}`"), why);
            }
            // Other generic types, such as `Id<Self>`, need not contain their argument.
            let mut contained = arguments.iter().filter(|_| CONTAINERS.contains(&&*name));
            contained.try_for_each(|ty| check_type(ty, owner))
        }
        _ => Ok(()),
    }
}

fn type_arguments(arguments: &PathArguments) -> Vec<&Type> {
    let PathArguments::AngleBracketed(list) = arguments else {
        return Vec::new();
    };
    let types = list.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}

/// A game may well have an `Arc` or a `Cell` of its own, but hardly a generic one.
fn objection(name: &str, generic: bool) -> Option<&'static str> {
    Some(match (name, generic) {
        ("f32" | "f64", _) => FLOAT,
        ("usize" | "isize", _) => SIZE,
        ("Instant" | "SystemTime", _) => CLOCK,
        ("HashMap", _) => "its order differs between peers; use `BTreeMap`",
        ("HashSet", _) => "its order differs between peers; use `BTreeSet`",
        ("Rc" | "Arc", true) => POINTER,
        ("Cell" | "RefCell" | "Mutex" | "RwLock", true) => SHARED,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    fn error(item: &str) -> Option<String> {
        let derived = crate::expand::derive(&syn::parse_str(item).unwrap());
        derived.err().map(|error| error.to_string())
    }

    #[test]
    fn what_is_not_state_is_told_what_to_use() {
        for (ty, advice) in [
            ("f32", "use `Fx`"),
            ("Vec<(u8, [f64; 2])>", "use `Fx`"),
            ("Option<usize>", "use `u32`"),
            ("std::collections::HashMap<u8, u8>", "use `BTreeMap`"),
            ("HashSet<u8>", "use `BTreeSet`"),
            ("std::time::Instant", "use `Timer`"),
            ("Rc<u8>", "an `Id` of an entity"),
            ("&'static str", "a `Handle` of an asset"),
            ("RefCell<u8>", "send a message"),
            ("Vec<Ship>", "cannot contain itself"),
            ("Option<Box<Self>>", "cannot contain itself"),
        ] {
            for item in [
                format!("struct Ship {{ field: {ty} }}"),
                format!("enum Ship {{ Sunk, Afloat({ty}) }}"),
            ] {
                let message = error(&item).unwrap_or_default();
                assert!(message.contains(advice), "{item}: {message}");
            }
        }
    }

    #[test]
    fn no_field_can_be_skipped() {
        let message = error("struct Ship { #[state(skip)] cache: u8 }").unwrap();
        assert!(message.contains("every field is state"));
    }

    #[test]
    fn lookalikes_pass() {
        let fields = "Option<Id<Ship>>, Cell, Arc, [u8; N as usize], other::Ship";
        assert_eq!(error(&format!("struct Ship({fields});")), None);
    }
}
