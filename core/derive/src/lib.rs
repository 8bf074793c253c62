//! The derive macro for instep's `State` trait. Use it through `instep`.
//!
//! - `expand` writes the implementation.
//! - `options` reads `#[state(…)]`.
//! - `refuse` explains the types that can never be state.

mod expand;
mod options;
mod refuse;

/// Makes a struct or an enum part of a game's state: copied, hashed, sent and compared by field.
///
/// Every field takes part and must be `State` itself. In a crate that does not have `instep` under
/// that name, add `#[state(crate = instep_core)]` or the like.
///
/// Replays and saves load by name. For those from before a change, give a new field
/// `#[state(default)]` or `#[state(default = 100)]`, and a renamed field, variant or kind of entity
/// `#[state(was = "old_name")]`.
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::derive(&syn::parse_macro_input!(input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
