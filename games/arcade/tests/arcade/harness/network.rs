//! Runs a test in namespaces of its own, so that its packets reach nothing else and its processes end with it.

use std::{
    env, fs,
    io::Write,
    os::{fd::AsFd, unix::fs::MetadataExt},
    process::Command,
    sync::{Mutex, OnceLock, PoisonError},
};

use super::{folder, page_folder, test_name};

const INSIDE: &str = "INSTEP_TEST_IS_ISOLATED";

/// WebRTC needs an interface besides loopback, with a default route. This one leads only to the machines
/// that a test adds.
const NETWORK: &str = "ip link set lo up
    # An address that is confirmed later is a change of network, at which a browser drops its downloads.
    echo 0 > /proc/sys/net/ipv6/conf/default/accept_dad || true
    ip link add name lan type bridge
    ip link add name port type veth peer name nowhere
    ip link set port master lan up
    ip addr add 10.77.0.1/24 dev lan
    ip link set lan up
    ip link set nowhere up
    ip route add default dev lan
    mount -t tmpfs none /run";

/// The programs that a test runs, besides `instep`.
pub struct Needs(pub &'static [&'static str]);

impl Needs {
    pub const NETWORK: Self = Self(&[]);
    pub const CHROMIUM: Self = Self(&["chromium"]);
}

/// Runs the calling test again, in a new process with a network of its own, and there runs `test`.
pub fn isolated(needs: Needs, test: impl FnOnce()) {
    isolated_after(needs, || {}, test);
}

/// As [`isolated`], but first runs `prepare` outside the namespace, where cargo can build.
pub fn isolated_after(needs: Needs, prepare: impl FnOnce(), test: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() {
        sh(NETWORK);
        return test();
    }
    if let Some(missing) = missing(&needs) {
        let message = format!("SKIPPED {}: it needs {missing}", test_name());
        assert!(
            !env::var("CI").is_ok_and(|ci| ci == "true"),
            "{message}, and CI may skip nothing"
        );
        // Not through `eprintln!`, which the test runner would hide.
        let banner = format!("\n*** {message} ***\n");
        return std::io::stderr().write_all(banner.as_bytes()).unwrap();
    }
    // Browsers draw in software here, and two tests of them at once would starve each other.
    static ONE_BROWSER_TEST: Mutex<()> = Mutex::new(());
    let _turn = needs.0.contains(&"chromium").then(|| {
        build_page();
        ONE_BROWSER_TEST
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    });
    fs::remove_dir_all(folder()).ok();
    fs::create_dir_all(folder()).unwrap();
    prepare();
    let mut again = unshare();
    again.arg(env::current_exe().unwrap()).args([
        &test_name(),
        "--exact",
        "--include-ignored",
        "--nocapture",
    ]);
    let output = again
        .env(INSIDE, "1")
        .current_dir(folder())
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && said.contains("1 passed"),
        "{said}\nLogs are in {}",
        folder().display()
    );
    print!("{said}");
}

fn unshare() -> Command {
    let mut command = Command::new("unshare");
    if !is_root() {
        command.arg("--map-root-user");
    }
    command.args(["--net", "--pid", "--fork", "--kill-child", "--mount-proc"]);
    command
}

pub fn is_root() -> bool {
    fs::metadata("/proc/self").is_ok_and(|process| process.uid() == 0)
}

fn missing(needs: &Needs) -> Option<String> {
    let path = env::var_os("PATH").unwrap_or_default();
    let is_installed =
        |program: &&str| env::split_paths(&path).any(|folder| folder.join(program).is_file());
    if let Some(program) = ["unshare", "ip"]
        .iter()
        .chain(needs.0)
        .find(|program| !is_installed(program))
    {
        return Some(format!("`{program}` on the PATH"));
    }
    let trial = unshare().args(["sh", "-ec", NETWORK]).output().unwrap();
    let why = String::from_utf8_lossy(&trial.stderr);
    (!trial.status.success()).then(|| format!("to make a network namespace ({})", why.trim()))
}

/// Outside the namespace, as cargo may have crates to fetch.
fn build_page() {
    static BUILT: OnceLock<std::process::Output> = OnceLock::new();
    let export = || {
        Command::new(env!("CARGO_BIN_EXE_instep"))
            .arg("export")
            .arg(page_folder())
            .output()
            .unwrap()
    };
    let output = BUILT.get_or_init(export);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

/// Runs a shell script, which must succeed. Only for use inside [`isolated`].
#[track_caller]
pub fn sh(script: &str) {
    assert!(
        env::var_os(INSIDE).is_some(),
        "scripts change the network, so they run only in a namespace"
    );
    let output = Command::new("sh").args(["-ec", script]).output().unwrap();
    assert!(
        output.status.success(),
        "{script}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

/// Adds a machine at `10.77.0.NUMBER`. The test's own is number 1, and the machine's port there has its name.
pub fn add_machine(name: &str, number: u8) {
    sh(&format!(
        "ip netns add {name}
        ip link add name {name} type veth peer name eth0 netns {name}
        ip link set dev {name} master lan up
        ip -n {name} link set lo up
        ip -n {name} addr add 10.77.0.{number}/24 dev eth0
        ip -n {name} link set eth0 up
        ip -n {name} route add default dev eth0"
    ));
}

/// Runs `open` on one of those machines, where the sockets that it opens stay.
pub fn on_machine<T: Send>(machine: Option<&str>, open: impl FnOnce() -> T + Send) -> T {
    let there = || {
        if let Some(name) = machine {
            let namespace = fs::File::open(format!("/run/netns/{name}")).unwrap();
            rustix::thread::move_into_link_name_space(namespace.as_fd(), None).unwrap();
        }
        open()
    };
    std::thread::scope(|scope| scope.spawn(there).join().unwrap())
}

/// Puts a machine behind a NAT. With the `flags` `fully-random`, that picks a new port for each
/// destination, which no hole-punching gets past.
pub fn add_home(name: &str, number: u8, flags: &str) {
    let router = format!("{name}-nat");
    add_machine(&router, number);
    sh(&format!(
        "ip netns add {name}
        ip -n {router} link add name inside type veth peer name eth0 netns {name}
        ip -n {router} addr add 192.168.{number}.1/24 dev inside
        ip -n {router} link set inside up
        ip -n {name} addr add 192.168.{number}.2/24 dev eth0
        ip -n {name} link set eth0 up
        ip -n {name} link set lo up
        ip -n {name} route add default via 192.168.{number}.1
        ip netns exec {router} sh -c 'echo 1 > /proc/sys/net/ipv4/ip_forward'
        ip netns exec {router} nft 'add table ip nat
            add chain ip nat out {{ type nat hook postrouting priority 100; }}
            add rule ip nat out oifname eth0 masquerade {flags}
            add chain ip nat in {{ type filter hook input priority 0; }}
            add rule ip nat in iifname eth0 drop'"
    ));
}
