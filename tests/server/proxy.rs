//! Two replicas behind a real HAProxy, set up by `deploy/haproxy.cfg`.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

use crate::life::assert_ends_saying_where_to_resume;
use crate::process::{Server, bench};
use crate::{client, streamed, until};

struct Proxy(Child);

impl Drop for Proxy {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

async fn proxy(replicas: [&Server; 2]) -> (Proxy, String) {
    let front = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let mut haproxy = Command::new("haproxy");
    haproxy.args(["-q", "-f", "deploy/haproxy.cfg"]).env("FRONT", &front);
    for (name, replica) in ["A", "B"].into_iter().zip(replicas) {
        haproxy.env(format!("REPLICA_{name}"), &replica.address);
        haproxy.env(format!("METRICS_PORT_{name}"), replica.monitoring.split_once(':').unwrap().1);
    }
    let proxy = Proxy(haproxy.spawn().unwrap());
    until(|| TcpStream::connect(&front).is_ok()).await;
    (proxy, front)
}

#[tokio::test]
#[ignore = "needs haproxy; .ci/run runs it"]
async fn external_haproxy_passes_on_the_end_of_a_busy_stream() {
    let server = Server::start(&["--shutdown-delay", "0s"]);
    let (_proxy, front) = proxy([&server; 2]).await;
    let endless = futures::stream::iter((0..).map(|id| streamed(id, "Caen")));
    let answers = client(&front).await.parse_stream(endless).await.unwrap().into_inner();
    let reader = tokio::spawn(assert_ends_saying_where_to_resume(answers));
    until(|| server.metric("batch_addresses_sum") > 2000.0).await;
    server.signal("TERM");
    reader.await.unwrap();
}

#[tokio::test]
#[ignore = "needs haproxy; .ci/run runs it"]
async fn external_haproxy_balances_each_call_and_a_rolling_restart_fails_none() {
    let flags = ["--shutdown-delay", "3s", "--threads", "1"];
    let mut replicas = [(); 2].map(|()| Server::start(&flags));
    let (_proxy, front) = proxy(replicas.each_ref()).await;

    // All on one connection.
    let load = std::thread::spawn(move || bench(&front, "--concurrency 8 --duration 30s"));
    for replica in &mut replicas {
        until(|| replica.calls("Parse", "OK") > 100.0).await;
        replica.signal("TERM");
        assert_eq!(replica.exit_code().await, Some(0));
        let same_ports = ["--listen", &replica.address, "--metrics-listen", &replica.monitoring];
        *replica = Server::start(&[&flags[..], &same_ports].concat());
        until(|| replica.calls("Parse", "OK") > 100.0).await;
    }
    let (status, report) = load.join().unwrap();
    assert_eq!(status, 0, "{report}");
}
