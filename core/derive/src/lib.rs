//! The derive macro for instep's State trait.
