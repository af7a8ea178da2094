//! The Geocode RPC, and reloading its index.

use std::fs;
use std::path::Path;

use facteur::geocode::{Geocoder, IndexBuilder, Location, Position};
use facteur::internal::server::proto::{self, GeocodeRequest, GeocodeResponse, geocode_result};
use facteur::{Model, Parser};
use serde_json::json;
use tonic::Code;

use crate::common::Folder;
use crate::process::{HOLDING, Server, bench};
use crate::web::{JSON, request};
use crate::{client, until};

const BASE: &str = "\
id;numero;rep;nom_voie;code_postal;code_insee;nom_commune;code_insee_ancienne_commune;nom_ancienne_commune;lon;lat
14118_0010_00001;1;;Rue des Tilleuls;14000;14118;Caen;;;-0.369;49.18
14118_0010_00002_bis;2;bis;Rue des Tilleuls;14000;14118;Caen;;;-0.368;49.19
14762_0010_00005;5;;Rue du Lavoir;14500;14762;Vire Normandie;14730;Vaudry;-0.85;48.84
75111_0010_00003;3;;Impasse des Lilas;75011;75111;Paris 11e Arrondissement;;;2.381;48.86
75115_0020_00003;3;;Impasse des Lilas;75015;75115;Paris 15e Arrondissement;;;2.292;48.84
";
const TRUSTED: &str = "1 rue des Tilleuls 14000 Caen";

fn write_index(csv: &str, path: &Path) {
    let mut builder = IndexBuilder::default();
    builder.add(Path::new("base.csv"), csv.as_bytes()).unwrap();
    builder.set_date("2026-01-31".parse().unwrap());
    builder.write(path).unwrap();
}

fn serve() -> (Folder, Server) {
    let folder = Folder::with("base.index", "");
    write_index(BASE, &folder.path("base.index"));
    let server = Server::spawn(&mut folder.command("serve --index base.index"));
    (folder, server)
}

async fn geocode(server: &Server, texts: &[&str]) -> tonic::Result<GeocodeResponse> {
    let request =
        GeocodeRequest { texts: texts.iter().map(|&text| text.into()).collect(), ..Default::default() };
    Ok(client(&server.address).await.geocode(request).await?.into_inner())
}

fn as_message(location: Location) -> proto::Location {
    let position = |position: Position| proto::Position {
        id: position.id,
        label: position.label,
        r#type: position.kind.name().into(),
        score: position.score,
        lat: position.lat,
        lon: position.lon,
        citycode: position.citycode,
        number: position.number,
        street: position.street,
        postcode: position.postcode,
        town: position.town,
        former_town: position.former_town,
        confidence: position.confidence,
        radius: position.radius,
    };
    proto::Location {
        trusted: location.is_trusted(),
        reason: location.reason.map_or("", |reason| reason.name()).into(),
        position: location.position.map(position),
        changes: location.changes.iter().map(|change| change.name().into()).collect(),
        base_date: location.base_date.unwrap().to_string(),
        candidates: location.candidates.into_iter().map(position).collect(),
    }
}

#[tokio::test]
async fn geocode_gives_the_librarys_answers_over_grpc_and_json_and_a_bad_text_fails_alone() {
    let (folder, server) = serve();
    let texts = [
        TRUSTED,
        "2 bis rue des Tilleuls 14100 Caen",
        "5 rue du Lavoir 14500 Vire Normandie",
        "3 impasse des Lilas Paris",
        "4 allée des Lilas 29200 Brest",
        "",
        &"x".repeat(1001),
    ];
    let response = geocode(&server, &texts).await.unwrap();
    let reply = request(
        &server,
        "POST /facteur.v1.AddressParser/Geocode",
        &[JSON],
        json!({"texts": texts}).to_string(),
    );
    assert_eq!(reply.json()["results"][0]["location"]["position"]["id"], "14118_0010_00001");
    assert_eq!(reply.json()["results"][6]["error"]["code"], 3);

    let mut results = response.results;
    assert_eq!(results.pop().unwrap().location, None);
    let parser = Parser::new(&Model::small().unwrap()).unwrap();
    let geocoder = Geocoder::open(folder.path("base.index")).unwrap();
    let mut locations = Vec::new();
    for (text, result) in texts.into_iter().zip(results) {
        let (address, location) = geocoder.geocode(&parser, text).unwrap();
        let Some(geocode_result::Outcome::Address(found)) = result.outcome else { panic!("{text}") };
        assert_eq!(facteur::Address::from(found), address);
        assert_eq!(result.location, Some(as_message(location)));
        locations.extend(result.location);
    }
    // So that every field has been compared with something in it.
    assert!(locations[0].trusted);
    assert_eq!(locations[1].changes, ["postcode"]);
    assert_eq!(locations[2].position.as_ref().unwrap().former_town, "Vaudry");
    assert!(locations[3].reason == "tie" && locations[3].candidates.len() == 2);
    assert_eq!(locations[4].reason, "not_indexed");

    assert_eq!(geocode(&server, &[""; 1001]).await.unwrap_err().code(), Code::InvalidArgument);
}

#[tokio::test]
async fn a_short_text_is_charged_for_its_search() {
    let (folder, _) = serve();
    let server = Server::spawn(folder.command("serve --index base.index").args(HOLDING));
    // At the cost of their parse they would not fill a batch, and would be held for an hour.
    let request = GeocodeRequest { texts: vec!["3 b 2 Paris".into(); 36], ..Default::default() };
    let mut client = client(&server.address).await;
    tokio::spawn(async move { client.geocode(request).await });
    until(|| server.metric("batch_addresses_sum") > 0.0).await;
}

#[tokio::test]
async fn without_an_index_geocode_is_a_failed_precondition() {
    let server = Server::start(&[]);
    assert_eq!(geocode(&server, &[TRUSTED]).await.unwrap_err().code(), Code::FailedPrecondition);
    let reply = request(&server, "POST /facteur.v1.AddressParser/Geocode", &[JSON], "{}");
    assert_eq!(reply.json()["code"], "failed_precondition");
}

#[test]
fn a_server_with_a_damaged_index_does_not_start() {
    let folder = Folder::with("base.index", "");
    write_index(BASE, &folder.path("base.index"));
    damage(&folder.path("base.index"));
    let finished = folder.run("serve --listen 127.0.0.1:0 --index base.index");
    assert!(finished.status == 1 && finished.stderr.contains("base.index is damaged"), "{}", finished.stderr);
}

#[tokio::test]
async fn sighup_replaces_the_index_unless_the_new_one_is_damaged_and_no_call_fails() {
    let (folder, mut server) = serve();
    let latitude = async |server: &Server| {
        let result = geocode(server, &[TRUSTED]).await.unwrap().results.remove(0);
        result.location.unwrap().position.unwrap().lat
    };
    let address = server.address.clone();
    let load = std::thread::spawn(move || {
        bench(&address, "--rpc geocode --batch-size 5 --rate 100 --duration 2s --timeout 1m")
    });
    until(|| server.calls("Geocode", "OK") > 0.0).await;

    let index = folder.path("base.index");
    write_index(&BASE.replace("49.18", "49.25"), &index);
    assert!(latitude(&server).await < 49.2);
    assert!(server.reload().await);
    assert!(latitude(&server).await > 49.2);

    damage(&index);
    assert!(!server.reload().await);
    assert!(latitude(&server).await > 49.2);

    let (status, report) = load.join().unwrap();
    assert_eq!(status, 0, "{report}");
    assert!(server.kill().contains("the new index is refused"));
}

/// In place, as a careless `cp` would. Only a check of the whole file finds a wrong byte in a street's name.
fn damage(index: &Path) {
    let mut bytes = fs::read(index).unwrap();
    let name = bytes.windows(8).position(|window| window == b"Tilleuls").unwrap();
    bytes[name] = b'P';
    fs::write(index, bytes).unwrap();
}

#[test]
fn a_column_of_insee_codes_gives_the_same_rows_through_a_server() {
    let (folder, server) = serve();
    let table =
        "Adresse;Code INSEE\n3 impasse des Lilas;75115\n3 impasse des Lilas;75111\n5 rue du Lavoir;14730\n";
    fs::write(folder.path("in.csv"), table).unwrap();
    let run =
        |flags: &str| folder.run(&format!("geocode --geocoder base.index --input in.csv {flags}")).stdout;
    let remote = run(&format!("--server {}", server.address));
    assert_eq!(remote, run(""));
    assert_eq!(remote.lines().filter(|row| row.split(';').nth(2) == Some("true")).count(), 3, "{remote}");
}
