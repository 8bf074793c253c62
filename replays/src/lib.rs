//! The replay format of instep: recording, seeking, verifying and comparing.
