//! The derive macro for instep's `State` trait. Use it through `instep`.
//!
//! - `expand` writes the implementation.
//! - `refuse` explains the types that can never be state.

mod expand;
mod refuse;

/// Makes a struct or an enum part of a game's state: copied, hashed, sent and compared by field.
///
/// Every field takes part and must be `State` itself. In a crate that does not have `instep` under
/// that name, add `#[state(crate = instep_core)]` or the like.
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::derive(&syn::parse_macro_input!(input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
