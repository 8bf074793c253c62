//! The game's files as the view has them, and what is wrong with them.

use std::cell::RefCell;

use instep_core::Files;

thread_local! {
    static FILES: RefCell<Files> = RefCell::default();
    static TROUBLES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// The game's files, for data that only the view reads. Unlike the rules' assets, these may differ
/// between players.
pub fn files() -> Files {
    FILES.with_borrow(Files::clone)
}

/// Draws and plays from these files from now on.
pub fn use_files(files: Files) {
    if FILES.replace(files.clone()) != files {
        TROUBLES.take();
        crate::art::forget();
    }
}

/// Shows a mistake in a file, until the files change.
pub fn complain(trouble: impl ToString) {
    let trouble = trouble.to_string();
    TROUBLES.with_borrow_mut(|all| {
        if !all.contains(&trouble) {
            all.push(trouble);
        }
    });
}

/// Takes back a complaint.
pub fn withdraw(trouble: &str) {
    TROUBLES.with_borrow_mut(|all| all.retain(|it| it != trouble));
}

/// What [`complain`] was told.
pub fn troubles() -> Vec<String> {
    TROUBLES.with_borrow(Vec::clone)
}
