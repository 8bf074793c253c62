//! Answering `--wasm`. The command's `node.js` leaves a question in the mailbox and calls `main`, which
//! then answers it and opens no page.
#![allow(unsafe_code, reason = "exported names are how JavaScript finds these")]

use std::cell::RefCell;

thread_local! {
    static MAILBOX: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Gives the mailbox this length, and returns where it lies.
#[unsafe(no_mangle)]
extern "C" fn instep_mailbox(length: usize) -> *mut u8 {
    MAILBOX.with_borrow_mut(|mailbox| {
        mailbox.resize(length, 0);
        mailbox.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn instep_mailbox_length() -> usize {
    MAILBOX.with_borrow(Vec::len)
}

/// Returns whether there was a question. On a failure it traps, with the reason in the mailbox.
pub fn answer_if_asked(answer: impl FnOnce(Vec<u8>) -> anyhow::Result<Vec<u8>>) -> bool {
    let question = MAILBOX.take();
    if question.is_empty() {
        return false;
    }
    std::panic::set_hook(Box::new(|panic| {
        MAILBOX.set(panic.to_string().into_bytes())
    }));
    match answer(question) {
        Ok(answer) => MAILBOX.set(answer),
        Err(error) => {
            MAILBOX.set(format!("{error:#}").into_bytes());
            std::process::abort();
        }
    }
    true
}
