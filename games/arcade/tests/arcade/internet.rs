//! `serve` as it is deployed: behind nginx, beside coturn, under load, and with Firefox.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::*;
use crate::signalling::Guest;

/// A block of the deployment page, so that what is tested is what the page says.
fn documented(kind: &str) -> String {
    let page = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../docs/deployment.md"
    ))
    .unwrap();
    page.split(&format!("```{kind}\n"))
        .nth(1)
        .and_then(|rest| rest.split("```").next())
        .unwrap()
        .to_owned()
}

#[test]
#[ignore = "needs coturn and nftables, and waits half a minute for a failure"]
fn peers_behind_two_nats_meet_through_coturn_and_are_told_why_not_without_it() {
    isolated(Needs(&["chromium", "turnserver", "nft"]), || {
        add_home("ann", 2, "fully-random");
        add_home("bob", 3, "fully-random");
        let settings = documented("ini").replace("denied-peer-ip=10.0.0.0-10.255.255.255", "")
            + "static-auth-secret=SECRET\n";
        std::fs::write("turn.conf", settings).unwrap();
        let flags = "-c turn.conf -L 10.77.0.1 -E 10.77.0.1 -v -l stdout --no-tls --no-dtls --pidfile turn.pid -b turn.db";
        let _turn = Process::start(Command::new("turnserver").args(flags.split(' ')));
        let ice = "--bind 10.77.0.1 --max-relay 0 --stun stun:10.77.0.1:3478";
        let relayed = |port, secret| {
            format!("{ice} --port {port} --turn turn:10.77.0.1:3478 --turn-secret {secret}")
        };
        let servers = [
            Server::with_page_and(&relayed(8080, "SECRET")),
            Server::bare(&relayed(8081, "wrong")),
            Server::bare(&format!("{ice} --port 8082")),
        ];
        let [[ann, bob], [_a, mut wrong_secret], [_b, mut no_relay]] = [0, 1, 2].map(|number| {
            let link = servers[number].link("goose/a");
            let start = |name| {
                instep_on(
                    name,
                    &format!("bot {link} --json --record {name}-{number}.replay"),
                )
            };
            ["ann", "bob"].map(|name| servers[number].enter(|| start(name)))
        });
        wait_for_ticks("bob-0.replay", 30);
        no_relay
            .ends_with(1)
            .says("step 5 of 5")
            .says("a NAT or firewall blocks every direct path");
        wrong_secret
            .ends_with(1)
            .says("the TURN server gave no relay address");
        assert_eq!(bob.stop()["players"], 2);

        // The page is on the test's own machine, which may talk to the NATs only as the relay and the server.
        sh("nft 'add table ip wall
            add chain ip wall in { type filter hook input priority 0; }
            add rule ip wall in ip saddr 10.77.0.2 udp dport != { 3478, 61000-65535 } drop'");
        let mut browser = Chromium::start();
        let mut page = browser.open(&servers[0].link("goose/a"));
        page.wait_to_play_with(2);
        page.play_ticks(30);
        page.save_replay("page.replay");
        ann.stop();
        assert_same_hashes(&["ann-0.replay", "bob-0.replay", "page.replay"], 2);
    });
}

#[test]
#[ignore = "needs nginx and openssl"]
fn nginx_ends_tls_and_shares_the_rooms_between_two_servers() {
    isolated(Needs(&["chromium", "nginx", "openssl"]), || {
        let servers = ["--port 8081", "--port 8082"].map(Server::with_page_and);
        sh(
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem",
        );
        let site = documented("nginx").replace("listen 443 ssl;", "listen 443 ssl; listen 80;");
        std::fs::write(
            "nginx.conf",
            format!("daemon off; pid nginx.pid; events {{}} http {{ {site} }}"),
        )
        .unwrap();
        let _nginx = Process::start(
            Command::new("nginx")
                .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
                .arg(folder()),
        );
        wait_for("nginx", || std::net::TcpStream::connect("127.0.0.1:80"));

        let rooms = (0..16).map(|room| format!("maze/room-{room}"));
        let mut pairs = Vec::from_iter(rooms.map(|room| duellists("127.0.0.1:80", &room)));
        for [(first, to), (second, _)] in &mut pairs {
            first.relay(*to);
            second.wait_for_packet();
        }
        let shares = servers.each_ref().map(|server| server.metric("rooms"));
        println!("rooms on each server: {shares:?}");
        assert!(shares[0] + shares[1] == 16 && !shares.contains(&0));

        let bot = instep("bot http://localhost/goose/a --json --record bot.replay");
        wait_for_ticks("bot.replay", 0);
        let mut chromium = Command::new("chromium");
        chromium.arg("--ignore-certificate-errors");
        let mut browser = Chromium::start_with(chromium);
        let mut page = browser.open("https://localhost/goose/a?relay");
        page.wait_to_play_with(2);
        page.play_ticks(30);
        page.save_replay("page.replay");
        assert_eq!(bot.stop()["route"], "relay");
        assert_same_hashes(&["bot.replay", "page.replay"], 2);
    });
}

#[test]
#[ignore = "needs nginx"]
fn an_exported_site_plays_from_a_folder_of_a_static_host() {
    isolated(Needs(&["chromium", "nginx"]), || {
        let server = Server::bare("");
        sh(&format!(
            "mkdir -p www && cp -r '{}' www/arcade",
            page_folder().display()
        ));
        let mut site: Value =
            serde_json::from_slice(&std::fs::read("www/arcade/site.json").unwrap()).unwrap();
        site["server"] = server.link("").into();
        std::fs::write("www/arcade/site.json", site.to_string()).unwrap();
        let types = "text/html html; text/css css; text/javascript js; application/wasm wasm; image/svg+xml svg;";
        let host = format!(
            "http {{ access_log off; types {{ {types} }} server {{ listen 80; root www; }} }}"
        );
        std::fs::write(
            "nginx.conf",
            format!("daemon off; master_process off; pid nginx.pid; events {{}} {host}"),
        )
        .unwrap();
        let _nginx = Process::start(
            Command::new("nginx")
                .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
                .arg(folder()),
        );
        let (_bot, mut browser) = (server.bot("goose/a?listed", "bot"), Chromium::start());
        let mut page = browser.open("http://localhost/arcade/");
        page.leave_by(|page| page.click("#rooms .join"));
        page.wait_to_play_with(2);
        assert_eq!(
            page.eval("link.value"),
            "http://localhost/arcade/play.html?game=goose&room=a&listed=true"
        );
    });
}

/// Resident kilobytes, and hundredths of a second of CPU time.
fn usage(process: &Process) -> (u64, u64) {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", process.id())).unwrap();
    let field = |number: usize| {
        stat.split(' ')
            .nth(number - 1)
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    (field(24) * 4, field(14) + field(15))
}

/// A playing room is a waiting one with more peers: once they are linked, they only ping the server.
#[test]
#[ignore = "a measurement: run it with --nocapture, and `ulimit -n 20000`"]
fn one_server_holds_thousands_of_waiting_and_playing_rooms() {
    isolated(Needs::NETWORK, || {
        const ROOMS: u64 = 9_000;
        for peers in [1, 2] {
            let server = Server::bare(&format!("--port 808{peers}"));
            let (mut guests, mut pinged) = (Vec::<Guest>::new(), Instant::now());
            for number in 0..ROOMS * peers {
                guests.push(
                    Guest::enter(
                        &server.address,
                        &format!("maze/{}", number / peers),
                        number.into(),
                    )
                    .0,
                );
                if pinged.elapsed() > Duration::from_secs(5) {
                    pinged = Instant::now();
                    guests
                        .iter_mut()
                        .for_each(|guest| guest.send(&json!("ping")));
                }
            }
            let (start, (_, before)) = (Instant::now(), usage(&server.process));
            for round in 1..=4 {
                guests
                    .iter_mut()
                    .for_each(|guest| guest.send(&json!("ping")));
                guests.iter_mut().for_each(|guest| drop(guest.next("ice")));
                std::thread::sleep(
                    (Duration::from_secs(5) * round).saturating_sub(start.elapsed()),
                );
            }
            let (kilobytes, after) = usage(&server.process);
            assert_eq!(
                (server.metric("rooms"), server.metric("peers")),
                (ROOMS, ROOMS * peers)
            );
            println!(
                "{ROOMS} rooms of {peers}: {} MB, {:.1}% of a core",
                kilobytes / 1024,
                (after - before) as f64 / 20.0
            );
        }
    });
}

/// Two guests in a room, each with the id of the other.
fn duellists(address: &str, room: &str) -> [(Guest, u64); 2] {
    let [(first, one), (second, two)] = [1, 2].map(|peer| Guest::enter(address, room, peer));
    let id = |answer: Value| answer["welcome"]["you"].as_u64().unwrap();
    [(first, id(two)), (second, id(one))]
}

#[test]
#[ignore = "a measurement: run it with --release --nocapture, and `ulimit -n 20000`"]
fn one_server_relays_hundreds_of_duels() {
    /// As many packets a second as a fighter sends.
    const RATE: u32 = 55;
    isolated(Needs::NETWORK, || {
        for duels in [250, 500, 750, 1000] {
            let server = Server::bare(&format!("--port {}", 8000 + duels));
            let rooms =
                (0..duels).map(|room| duellists(&server.address, &format!("fighter/{room}")));
            let mut guests = Vec::from_iter(rooms.flatten());
            let (start, (_, before)) = (Instant::now(), usage(&server.process));
            for round in 1..=10 * RATE {
                guests.iter_mut().for_each(|(guest, to)| guest.relay(*to));
                guests
                    .iter_mut()
                    .for_each(|(guest, _)| guest.wait_for_packet());
                std::thread::sleep(
                    (Duration::from_secs(round.into()) / RATE).saturating_sub(start.elapsed()),
                );
            }
            let ((kilobytes, after), took) =
                (usage(&server.process), start.elapsed().as_secs_f64());
            let (megabytes, load) = (kilobytes / 1024, (after - before) as f64 / took);
            println!(
                "{duels} duels: 10 s of packets took {took:.1} s, {megabytes} MB, {load:.0}% of a core"
            );
        }
    });
}

/// Headless Firefox, driven through WebDriver BiDi.
struct Firefox {
    remote: Remote,
    tab: Value,
    _process: Process,
}

impl Firefox {
    fn open(url: &str) -> Self {
        std::fs::create_dir("firefox").unwrap();
        std::fs::write(
            "firefox/user.js",
            "user_pref(\"webgl.force-enabled\", true);",
        )
        .unwrap();
        // Headless, it has no WebGL.
        let flags = "-a firefox-esr --no-remote --profile firefox --remote-debugging-port 9333 --width 500 --height 400";
        let process = Process::start(
            Command::new("xvfb-run")
                .args(flags.split(' '))
                .env("HOME", folder()),
        );
        wait_for("Firefox", || std::net::TcpStream::connect("127.0.0.1:9333"));
        let mut remote = Remote::connect("ws://127.0.0.1:9333/session", None);
        remote
            .call("session.new", json!({ "capabilities": {} }))
            .unwrap();
        let tab =
            remote.call("browsingContext.getTree", json!({})).unwrap()["contexts"][0]["context"]
                .clone();
        remote
            .call(
                "browsingContext.navigate",
                json!({ "context": tab, "url": url, "wait": "complete" }),
            )
            .unwrap();
        Self {
            remote,
            tab,
            _process: process,
        }
    }

    fn eval(&mut self, script: &str) -> Value {
        let call = json!({ "expression": format!("JSON.stringify({script})"), "target": { "context": self.tab }, "awaitPromise": false });
        let answer = self.remote.call("script.evaluate", call).unwrap();
        serde_json::from_str(answer["result"]["value"].as_str().unwrap_or("null")).unwrap()
    }

    fn tap(&mut self, key: &str) {
        let steps = json!([{ "type": "keyDown", "value": key }, { "type": "pause", "duration": 250 }, { "type": "keyUp", "value": key }]);
        let actions = json!({ "context": self.tab, "actions": [{ "type": "key", "id": "keys", "actions": steps }] });
        self.remote.call("input.performActions", actions).unwrap();
    }
}

#[test]
#[ignore = "needs Firefox, and takes five minutes"]
fn firefox_fights_chromium_for_five_minutes() {
    isolated(Needs(&["chromium", "firefox-esr", "xvfb-run"]), || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let link = server.link("fighter/a?players=2");
        let mut firefox = Firefox::open(&link);
        wait_for("Firefox to enter", || match server.metric("rooms") {
            0 => Err(firefox.eval("document.body.innerText")),
            _ => Ok(()),
        });
        let mut chromium = browser.open(&link);
        chromium.wait_to_play_with(2);
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(300) {
            chromium.mash();
            ["d", "j", "k"].into_iter().for_each(|key| firefox.tap(key));
        }
        for report in [firefox.eval("instep.status()"), chromium.status()] {
            println!("{report}");
            assert_eq!(
                (&report["state"], &report["players"], &report["desyncs"]),
                (&json!("playing"), &json!(2), &json!(0))
            );
        }
        let bytes: Vec<u8> =
            serde_json::from_value(firefox.eval("Array.from(instep.replay())")).unwrap();
        std::fs::write("firefox.replay", bytes).unwrap();
        chromium.save_replay("chromium.replay");
        assert_same_hashes(&["firefox.replay", "chromium.replay"], 100);
        assert!(
            kinds_of_input("firefox.replay")
                .iter()
                .all(|&kinds| kinds > 1),
            "both played"
        );
    });
}
