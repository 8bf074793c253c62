//! The server of instep's games: their pages, the lobby and signalling. It knows a game only by its
//! [`Card`]. Games reach it through the `instep` crate.
//!
//! | Module | Holds |
//! |---|---|
//! | `program` | [`Program`]: the crate that this program was built from |
//! | `files` | folders of compressed files, named by their content |
//! | `page`, `profile` | building a game of it for the browser |
//! | `site` | [`Site`]: a folder of pages, with the HTML, CSS and JavaScript of `site/` |
//! | `assets` | the files of its games |
//! | `builds` | building each page when it is first asked for |
//! | `routes` | what the server answers |

mod assets;
mod builds;
mod files;
mod order;
mod page;
mod profile;
mod program;
mod routes;
mod site;

use std::convert::Infallible;
use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr, TcpListener, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
pub use builds::WereSaved;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use instep_netcode::signalling::{Signalling, answer_stun};
pub use page::Page;
pub use profile::Profile;
pub use program::{Bundle, Program};
use routes::Routes;
pub use site::{Card, Lobby, Site};
use tokio::net::TcpStream;

/// Takes the port for [`serve`].
pub fn listen(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "port {} is already in use; stop what uses it, or choose another with --port",
            address.port()
        ),
        _ => anyhow!("cannot listen on {address}: {error}"),
    })
}

/// Serves until the process is stopped. With no `site`, it only introduces peers.
pub fn serve(
    listener: TcpListener,
    stun: Option<UdpSocket>,
    signalling: Signalling,
    site: Option<Site>,
) -> Result<()> {
    tokio::runtime::Runtime::new()?.block_on(async {
        if let Some(socket) = stun {
            socket.set_nonblocking(true)?;
            tokio::spawn(answer_stun(tokio::net::UdpSocket::from_std(socket)?));
        }
        listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let routes = Arc::new(Routes { site, signalling });
        loop {
            match listener.accept().await {
                Ok((stream, sender)) => {
                    _ = tokio::spawn(converse(Arc::clone(&routes), stream, sender.ip()))
                }
                // As when there are no more file descriptors, until some peer leaves.
                Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    })
}

async fn converse(routes: Arc<Routes>, stream: TcpStream, sender: IpAddr) {
    stream.set_nodelay(true).ok();
    let answer =
        service_fn(|request| async { Ok::<_, Infallible>(routes.answer(request, sender).await) });
    let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), answer);
    connection.with_upgrades().await.ok();
}
