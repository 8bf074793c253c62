//! Deterministic numbers, state and worlds for instep.
