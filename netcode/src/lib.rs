//! Rollback, the room protocol, transports and a network simulator for instep.
