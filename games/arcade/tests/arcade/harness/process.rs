//! Programs that a test starts, with their output in files.

use std::{
    fs::{self, File},
    io::{Read, Write},
    net::TcpStream,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicU32, Ordering},
};

use serde_json::Value;

use super::{folder, page_folder, wait_for};

/// A running program. Dropping it kills it.
pub struct Process {
    child: Child,
    log: PathBuf,
}

/// Starts `instep` with arguments separated by spaces.
pub fn instep(arguments: &str) -> Process {
    Process::start(Command::new(env!("CARGO_BIN_EXE_instep")).args(arguments.split(' ')))
}

/// The same, on a machine that [`add_machine`](super::add_machine) made.
pub fn instep_on(machine: &str, arguments: &str) -> Process {
    let mut command = Command::new("ip");
    command.args(["netns", "exec", machine, env!("CARGO_BIN_EXE_instep")]);
    Process::start(command.args(arguments.split(' ')))
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        fs::create_dir_all(folder()).unwrap();
        let log = folder().join(format!(
            "process-{}",
            STARTED.fetch_add(1, Ordering::Relaxed)
        ));
        let file = |kind| File::create(log.with_extension(kind)).unwrap();
        println!("{}: {command:?}", log.file_name().unwrap().display());
        command.env("INSTEP_HOME", folder().join("home"));
        command
            .current_dir(folder())
            .stdin(Stdio::null())
            .stdout(file("out"))
            .stderr(file("err"));
        Self {
            child: command.spawn().unwrap(),
            log,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.with_extension("out")).unwrap()).into_owned()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.with_extension("err")).unwrap()).into_owned()
    }

    /// Waits for it to end with this status, without a panic.
    #[track_caller]
    pub fn ends_with(&mut self, status: i32) -> &Self {
        let ended = wait_for("a process to end", || {
            self.child.try_wait().unwrap().ok_or_else(|| self.stderr())
        });
        assert_eq!(
            ended.code(),
            Some(status),
            "{}{}",
            self.stdout(),
            self.stderr()
        );
        assert!(!self.stderr().contains("panicked"), "{}", self.stderr());
        self
    }

    /// Asks a bot or a host to leave, as Ctrl-C does, and returns its report.
    #[track_caller]
    pub fn stop(self) -> Value {
        self.interrupt();
        self.report()
    }

    #[track_caller]
    pub fn interrupt(&self) {
        super::sh(&format!("kill -INT {}", self.id()));
    }

    /// Waits for it to succeed, and reads what it printed as JSON.
    #[track_caller]
    pub fn report(mut self) -> Value {
        serde_json::from_str(&self.ends_with(0).stdout()).unwrap()
    }

    /// Waits until its standard error has these words.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        wait_for(words, || {
            self.stderr()
                .contains(words)
                .then_some(self)
                .ok_or_else(|| self.stderr())
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// A running `instep serve`.
pub struct Server {
    pub process: Process,
    /// `HOST:PORT`
    pub address: String,
}

impl Server {
    pub fn with_page() -> Self {
        Self::with_page_and("--port 8080")
    }

    pub fn with_page_and(arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_instep"));
        Self::ready(Process::start(
            command
                .args(["serve", "--no-open", "--page"])
                .arg(page_folder())
                .args(arguments.split(' ')),
        ))
    }

    /// For native peers only, with further arguments.
    pub fn bare(arguments: &str) -> Self {
        Self::ready(instep(format!("serve --no-page {arguments}").trim_end()))
    }

    /// Waits until a `serve` that was just started listens.
    pub fn ready(process: Process) -> Self {
        let url = wait_for("serve's address", || {
            Some(process.stdout())
                .filter(|out| out.ends_with('\n'))
                .ok_or_else(|| process.stderr())
        });
        Self {
            address: url
                .trim()
                .trim_start_matches("http://")
                .trim_end_matches('/')
                .to_owned(),
            process,
        }
    }

    pub fn link(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
    }

    /// The body of an answer.
    pub fn get(&self, path: &str) -> String {
        String::from_utf8(self.answer(path, "").1).unwrap()
    }

    /// The head, in lower case, and the body of the answer to a request with further `headers`.
    pub fn answer(&self, path: &str, headers: &str) -> (String, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "GET /{path} HTTP/1.0\r\n{headers}\r\n").unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let end = answer.windows(4).position(|it| it == b"\r\n\r\n").unwrap();
        let body = answer.split_off(end + 4);
        (String::from_utf8(answer).unwrap().to_lowercase(), body)
    }

    pub fn metric(&self, name: &str) -> u64 {
        let prefix = format!("instep_{name} ");
        self.get("metrics")
            .lines()
            .find_map(|line| line.strip_prefix(&prefix)?.parse().ok())
            .unwrap()
    }

    /// Starts a bot that plays until it is stopped, records to `NAME.replay`, and has entered its room.
    pub fn bot(&self, path: &str, name: &str) -> Process {
        self.enter(|| {
            instep(&format!(
                "bot {} --json --record {name}.replay",
                self.link(path)
            ))
        })
    }

    /// Waits until what `start` starts has entered a room, so that peers come in a known order.
    pub fn enter<T>(&self, start: impl FnOnce() -> T) -> T {
        let before = self.metric("entered_total");
        let started = start();
        wait_for("a peer to enter", || {
            (self.metric("entered_total") > before)
                .then_some(())
                .ok_or("none")
        });
        started
    }

    #[track_caller]
    pub fn wait_for_peers(&self, count: u64) {
        wait_for("peers to enter", || {
            Some(self.metric("peers"))
                .filter(|&peers| peers == count)
                .ok_or("another number")
        });
    }
}
