//! TLS, client certificates and the token, on the server and in our own client commands.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;
use tonic::{Code, Request};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::common::{self, Finished};
use crate::process::Server;
use crate::{client, connect, single, until};

const TOKEN: &str = "pigeon-voyageur";

/// Two authorities, each with a certificate for loopback, an expired one, and the token as Notepad saves it.
fn secrets() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: String, text: String| std::fs::write(folder.path().join(name), text).unwrap();
    for name in ["ours", "theirs"] {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, name);
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate =
            CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &authority).unwrap();
        write(format!("{name}.ca"), authority.pem());
        write(format!("{name}.crt"), certificate.pem());
        write(format!("{name}.key"), key.serialize_pem());
    }
    let mut expired = CertificateParams::new(["127.0.0.1".into()]).unwrap();
    expired.not_after = rcgen::date_time_ymd(2000, 1, 1);
    let key = KeyPair::generate().unwrap();
    write("expired.crt".into(), expired.self_signed(&key).unwrap().pem());
    write("expired.key".into(), key.serialize_pem());
    write("token".into(), format!("\u{feff}{TOKEN}\r\n"));
    write("empty".into(), "\n".into());
    folder
}

fn command(folder: &TempDir, words: &str) -> std::process::Command {
    let mut command = common::facteur(&words.split_whitespace().collect::<Vec<_>>());
    command.current_dir(folder);
    command
}

fn call(folder: &TempDir, server: &Server, flags: &str) -> Finished {
    common::finish(
        &mut command(folder, &format!("bench --requests 1 --server {} {flags}", server.address)),
        b"",
    )
}

#[tokio::test]
async fn tls_needs_a_client_that_trusts_the_server_and_failures_are_counted() {
    let folder = secrets();
    let server = Server::spawn(&mut command(&folder, "serve --tls-cert ours.crt --tls-key ours.key"));
    let statuses =
        ["--tls-ca ours.ca", "--tls-ca theirs.ca", ""].map(|flags| call(&folder, &server, flags).status);
    assert_eq!(statuses, [0, 1, 1]);
    assert_eq!(server.get("/health").0, 200);
    until(|| server.metric("connections") == 0.0).await;
    let failures = server.metric("failed_handshakes_total");
    assert!(failures >= 2.0);

    let probe = std::net::TcpStream::connect(&server.address);
    until(|| server.metric("connections") == 1.0).await;
    drop(probe);
    until(|| server.metric("connections") == 0.0).await;
    assert_eq!(server.metric("failed_handshakes_total"), failures);
}

#[tokio::test]
async fn sighup_replaces_the_certificate_and_the_token_unless_the_new_ones_are_bad() {
    let folder = secrets();
    let copy =
        |from: &str, to: &str| std::fs::copy(folder.path().join(from), folder.path().join(to)).unwrap();
    copy("token", "old-token");
    let server = Server::spawn(&mut command(
        &folder,
        "serve --tls-cert ours.crt --tls-key ours.key --token-file token",
    ));
    copy("theirs.crt", "ours.crt");
    copy("theirs.key", "ours.key");
    for name in ["token", "new-token"] {
        std::fs::write(folder.path().join(name), "renewed").unwrap();
    }
    assert!(server.reload().await);
    let accepted = "--tls-ca theirs.ca --token-file new-token";
    let flags =
        [accepted, "--tls-ca ours.ca --token-file new-token", "--tls-ca theirs.ca --token-file old-token"];
    assert_eq!(flags.map(|flags| call(&folder, &server, flags).status), [0, 1, 1]);

    for files in [
        ["empty", "theirs.crt", "theirs.key"],
        ["new-token", "empty", "theirs.key"],
        ["new-token", "expired.crt", "expired.key"],
    ] {
        for (from, to) in files.into_iter().zip(["token", "ours.crt", "ours.key"]) {
            copy(from, to);
        }
        assert!(!server.reload().await, "{files:?}");
        assert_eq!(call(&folder, &server, accepted).status, 0);
    }
}

#[test]
fn an_expired_certificate_is_warned_of() {
    let folder = secrets();
    let serve = "serve --tls-cert expired.crt --tls-key expired.key";
    let mut server = Server::spawn(&mut command(&folder, serve));
    assert_eq!(server.metric("certificate_expiry_timestamp_seconds"), 946_684_800.0);
    assert!(server.kill().contains("the TLS certificate has expired"));
}

#[test]
fn mutual_tls_and_a_token_are_both_needed_when_both_are_set() {
    let folder = secrets();
    let serve = "serve --tls-cert ours.crt --tls-key ours.key --tls-client-ca ours.ca --token-file token";
    let server = Server::spawn(&mut command(&folder, serve));
    let all = "--tls-ca ours.ca --tls-cert ours.crt --tls-key ours.key --token-file token";
    assert_eq!(call(&folder, &server, all).status, 0);
    for lacking in [
        "--tls-ca ours.ca --token-file token",
        "--tls-ca ours.ca --tls-cert theirs.crt --tls-key theirs.key --token-file token",
        "--tls-ca ours.ca --tls-cert ours.crt --tls-key ours.key",
    ] {
        assert_eq!(call(&folder, &server, lacking).status, 1, "{lacking}");
    }
    let mut eval = command(&folder, &format!("eval --server {} {all}", server.address));
    assert_eq!(common::finish(eval.arg(common::fixture("traps.jsonl")), b"").status, 0);
}

#[tokio::test]
async fn the_token_guards_all_but_health_and_is_never_logged() {
    let mut server =
        Server::spawn(common::facteur(&["serve"]).env("FACTEUR_TOKEN", TOKEN).env("RUST_LOG", "trace"));
    let mut client = client(&server.address).await;
    for (header, expected) in [
        (format!("Bearer {TOKEN}"), Code::Ok),
        (format!("bearer {TOKEN}"), Code::Ok),
        (format!("Bearer {TOKEN}s"), Code::Unauthenticated),
        (format!("Basic {TOKEN}"), Code::Unauthenticated),
        ("Bearer ".into(), Code::Unauthenticated),
    ] {
        let mut request = Request::new(single("Caen"));
        request.metadata_mut().insert("authorization", header.parse().unwrap());
        assert_eq!(
            client.parse(request).await.map_or_else(|status| status.code(), |_| Code::Ok),
            expected,
            "{header}"
        );
    }
    assert_eq!(
        client.parse_stream(futures::stream::empty()).await.unwrap_err().code(),
        Code::Unauthenticated
    );
    assert!(
        HealthClient::new(connect(&server.address).await).check(HealthCheckRequest::default()).await.is_ok()
    );
    assert!(!server.kill().contains(TOKEN));
}

#[test]
fn a_server_with_bad_secrets_does_not_start() {
    let folder = secrets();
    for (flags, status, cause) in [
        ("--token-file empty", 1, "empty"),
        ("--token-file missing", 1, "cannot read missing"),
        ("--tls-cert ours.key --tls-key ours.key", 1, "no certificate"),
        ("--tls-cert ours.crt --tls-key ours.crt", 1, "no unencrypted key"),
        ("--tls-cert ours.crt --tls-key theirs.key", 1, "key"),
        ("--tls-cert ours.crt --tls-key ours.key --tls-client-ca empty", 1, "clients' CA"),
        ("--tls-client-ca ours.ca", 2, "--tls-cert"),
    ] {
        let finished =
            common::finish(&mut command(&folder, &format!("serve --listen 127.0.0.1:0 {flags}")), b"");
        assert!(finished.status == status && finished.stderr.contains(cause), "{flags}: {}", finished.stderr);
    }
}
