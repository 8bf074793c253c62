//! What a first build costs, beside that of 0.1.0. Run it with `--ignored --nocapture`; it measures the
//! last commit, and takes as long as four builds from nothing.

use std::{fs, process::Command, time::Duration};

use crate::harness::*;

const COMMITS: [&str; 2] = ["0438e1b", "HEAD"];

/// A shell with none of the settings that cargo gives to a test, or that make CI quicker.
fn shell(script: &str) -> Command {
    let mut shell = Command::new("sh");
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("CARGO") && name != "CARGO_HOME")
    {
        shell.env_remove(name);
    }
    shell.args(["-ec", script]).current_dir(folder());
    shell
}

fn check_out() {
    for commit in COMMITS {
        let repository = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
        let script = format!(
            "git clone -q '{repository}' {commit}; cd {commit}; git checkout -q {commit}; cargo fetch -q"
        );
        assert!(shell(&script).status().unwrap().success());
    }
}

/// The seconds of CPU that `script` and all that it starts take until `game` plays in a browser, and the
/// crates that it compiles for this machine. Its last command becomes the server.
fn until_playing(script: &str, game: &str) -> (f64, usize) {
    let script = format!("export CARGO_NET_OFFLINE=true; {script} serve --no-open --port 0");
    let process = Process::start(&mut shell(&script));
    while !process.stdout().contains("http") {
        assert!(!process.stderr().contains("error:"), "{}", process.stderr());
        std::thread::sleep(Duration::from_secs(1));
    }
    let (server, mut browser) = (Server::ready(process), Chromium::start());
    let mut page = browser.open(&server.link(game));
    while page.eval("window.instep?.status().confirmed > 60") != true {
        assert!(
            page.eval("window.instep?.status().error").is_null(),
            "{}",
            server.process.stderr()
        );
        std::thread::sleep(Duration::from_secs(1));
    }
    // Its own time and its children's, in user and kernel mode, in hundredths of a second.
    let stat = fs::read_to_string(format!("/proc/{}/stat", server.process.id())).unwrap();
    let times = stat
        .split(' ')
        .skip(13)
        .take(4)
        .map(|it| it.parse::<f64>().unwrap());
    let log = server.process.stderr();
    let native = log.lines().take_while(|line| !line.contains("Running"));
    (
        times.sum::<f64>() / 100.0,
        native.filter(|line| line.contains("Compiling")).count(),
    )
}

#[test]
#[ignore = "a measurement"]
fn from_nothing_to_playing() {
    // Not `Needs::CHROMIUM`, which would export this checkout's pages first.
    isolated_after(Needs::NETWORK, check_out, || {
        let [old, new] = COMMITS.map(|commit| {
            let readme = format!("cd {commit}; exec cargo run -p instep-arcade --");
            let game = format!(
                "cd {commit}; target/debug/instep new chase >&2; cd chase; exec cargo run --"
            );
            [
                until_playing(&readme, "fighter"),
                until_playing(&game, "chase"),
            ]
        });
        for (what, ((old, old_crates), (new, crates))) in
            ["README", "new game"].iter().zip(old.into_iter().zip(new))
        {
            println!(
                "{what}: {new:.0} s against {old:.0} s, {:.2}; {crates} crates against {old_crates}",
                new / old
            );
        }
    });
}
