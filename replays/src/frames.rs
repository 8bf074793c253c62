//! Getting a recording's frames into its file, also while that has no room.

use std::io::{self, ErrorKind, Write};

use crate::format::{self, MAX_FILE, Part};

/// How many bytes may wait for room before a recording takes a break.
const MAX_BACKLOG: usize = 64 << 20;

/// The frames of a file, and where they go. What has gone out is always the start of a valid file.
pub struct Frames<W> {
    pub out: W,
    /// Where the next frame will lie.
    length: usize,
    frame: Vec<u8>,
    /// What `out` has not taken yet. It may begin in the middle of a frame.
    backlog: Vec<u8>,
    /// Why the last write failed.
    failure: Option<io::Error>,
    /// Why the file takes no more frames.
    limit: Option<io::Error>,
}

impl<W: Write> Frames<W> {
    pub fn new(out: W) -> Self {
        Self::resume(out, 0, format::preamble())
    }

    fn resume(out: W, written: usize, backlog: Vec<u8>) -> Self {
        Self {
            out,
            length: written + backlog.len(),
            frame: Vec::new(),
            backlog,
            failure: None,
            limit: None,
        }
    }

    pub fn write(&mut self, part: &Part<'_>) {
        format::write_frame(part, self.length, &mut self.frame);
        if self.length + self.frame.len() > MAX_FILE {
            self.give_up("the recording has reached the limit of a replay, 1 GiB");
        }
        if self.limit.is_none() {
            self.length += self.frame.len();
            self.backlog.extend(&self.frame);
        }
        self.send();
    }

    /// Hands over as much of the backlog as is taken.
    pub fn send(&mut self) {
        let mut sent = 0;
        self.failure = loop {
            if sent == self.backlog.len() {
                break self.out.flush().err();
            }
            match self.out.write(&self.backlog[sent..]) {
                Ok(0) => break Some(ErrorKind::WriteZero.into()),
                Ok(count) => sent += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => break Some(error),
            }
        };
        self.backlog.drain(..sent);
        if self.backlog.is_empty() {
            self.backlog.shrink_to(4096);
        }
    }

    pub fn is_backlog_full(&self) -> bool {
        self.backlog.len() >= MAX_BACKLOG
    }

    /// Ends the file before what would keep it from opening.
    pub fn give_up(&mut self, why: &'static str) {
        (self.limit).get_or_insert_with(|| io::Error::new(ErrorKind::FileTooLarge, why));
    }

    pub fn error(&self) -> Option<&io::Error> {
        self.limit.as_ref().or(self.failure.as_ref())
    }

    pub fn finish(self) -> io::Result<W> {
        self.limit.or(self.failure).map_or(Ok(self.out), Err)
    }
}

impl Frames<Vec<u8>> {
    /// The file so far, to be continued apart from this one.
    pub fn fork(&self) -> Self {
        Self::resume(self.out.clone(), self.length, Vec::new())
    }
}

#[test]
fn a_recording_ends_before_it_is_too_large_to_open() {
    let mut file = Frames::resume(Vec::new(), MAX_FILE - 11, Vec::new());
    file.write(&Part::End);
    assert!(file.error().is_none());
    file.write(&Part::End);
    assert_eq!((file.length, file.out.len()), (MAX_FILE, 11));
    assert!(file.error().unwrap().to_string().contains("1 GiB"));
}
