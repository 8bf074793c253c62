//! Rigid bodies that roll back, for instep.
