//! Deterministic multiplayer games with rollback, in the browser and native.
