//! addok's routes, CORS, and the RPCs `Suggest` and `Reverse`.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use facteur::geocode::{Coordinates, Geocoder, ReverseOptions, SuggestOptions};
use facteur::internal::server::proto::{self, Point, ReverseRequest, SuggestRequest, SuggestResponse};
use facteur::{Model, Parser};
use serde_json::{Value, json};
use tonic::Code;

use crate::common::{self, Folder};
use crate::process::Server;
use crate::raw::gzip;
use crate::web::{JSON, Reply, request};
use crate::webdriver::{Browser, DESKTOP};
use crate::{client, until};

const BASE: &str = include_str!("../index/base.csv");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const ORIGIN: &str = "origin: https://example.org";

fn serve_base(base: &str, flags: &str) -> (Folder, Server) {
    let folder = Folder::with("base.csv", base);
    assert_eq!(folder.run("index base.csv --output base.index --date 2026-01-31").status, 0);
    let mut command = folder.command(&format!("serve --index base.index {flags}"));
    // With no folder for temporary files, an upload that touched the disk would fail.
    let server = Server::spawn(command.env("TMPDIR", folder.path("none")).env("RUST_LOG", "facteur=trace"));
    (folder, server)
}

fn serve(flags: &str) -> (Folder, Server) {
    serve_base(BASE, flags)
}

fn get(server: &Server, url: &str) -> Reply {
    request(server, &format!("GET {}", url.replace(' ', "+")), &[], "")
}

/// The properties of each feature.
fn found(server: &Server, url: &str) -> Vec<Value> {
    let answer = get(server, url).json();
    let features = answer["features"].as_array().unwrap_or_else(|| panic!("{url}: {answer}"));
    features.iter().map(|feature| feature["properties"].clone()).collect()
}

fn score(properties: &Value) -> f64 {
    properties["score"].as_f64().unwrap()
}

fn upload(server: &Server, path: &str, file: impl AsRef<[u8]>, fields: &[(&str, &str)]) -> Reply {
    let part = |name: &str, value: &[u8]| {
        let head = format!("--edge\r\ncontent-disposition: form-data; name=\"{name}\"\r\n\r\n");
        [head.as_bytes(), value, b"\r\n"].concat()
    };
    let mut body = part("data", file.as_ref());
    body.extend(fields.iter().flat_map(|(name, value)| part(name, value.as_bytes())));
    body.extend(b"--edge--\r\n");
    request(server, &format!("POST {path}"), &["content-type: multipart/form-data; boundary=edge"], body)
}

fn text(reply: &Reply) -> &str {
    str::from_utf8(&reply.body).unwrap()
}

#[test]
fn a_trusted_text_comes_first_with_the_geocoders_score_and_addoks_properties() {
    let (folder, server) = serve("");
    let parser = Parser::new(&Model::small().unwrap()).unwrap();
    let geocoder = Geocoder::open(folder.path("base.index")).unwrap();
    for text in [
        "mr toto 2 bis r des tilleuls bp 12 caen",
        "5 av vitcor hugo 14000 caen",
        "9 rue des tilleuls caen",
        "caen",
    ] {
        let position = geocoder.geocode(&parser, text).unwrap().1.position.unwrap();
        let features = found(&server, &format!("/search?q={text}"));
        assert_eq!(features[0]["id"], position.id, "{text}");
        assert!(position.score >= 0.7 && (score(&features[0]) - position.score).abs() < 1e-9, "{text}");
        assert!(features[1..].iter().all(|other| score(other) < 0.7 && other["id"] != position.id), "{text}");
    }

    let mut answer = get(&server, "/search/?q=12 rue des amandiers bleus paris&limit=1").json();
    let properties = answer["features"][0]["properties"].as_object_mut().unwrap();
    for (name, range) in
        [("score", 0.9..1.01), ("importance", 0.01..1.0), ("x", 6.4e5..6.5e5), ("y", 6.8e6..6.9e6)]
    {
        assert!(range.contains(&properties.remove(name).unwrap().as_f64().unwrap()), "{name}");
    }
    let expected = json!({
        "type": "FeatureCollection", "version": "draft", "attribution": "BAN", "licence": "ETALAB-2.0",
        "base_date": "2026-01-31", "query": "12 rue des amandiers bleus paris", "limit": 1,
        "features": [{
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [2.291, 48.84012]},
            "properties": {
                "label": "12 Rue des Amandiers Bleus 75015 Paris", "id": "75115_0010_00012", "type": "housenumber",
                "name": "12 Rue des Amandiers Bleus", "housenumber": "12", "street": "Rue des Amandiers Bleus",
                "postcode": "75015", "citycode": "75115", "city": "Paris", "district": "Paris 15e Arrondissement",
                "context": "75, Paris, Île-de-France",
            },
        }],
    });
    assert_eq!(answer, expected);
}

#[test]
fn what_is_not_trusted_is_offered_with_a_score_under_the_cutoff() {
    let (_folder, server) = serve("");
    for (text, first) in [
        ("3 impasse des lilas paris", "3 Impasse des Lilas"),
        ("5 avenue victor schoelcher 14000 caen", ""),
        ("5 chemin des mouettes rieuses 14000 caen", ""),
        ("12 bd du mal lecl", "12 Boulevard du Maréchal Leclerc"),
        ("41 rue des tours", "41 Rue des Tours"),
    ] {
        for flag in ["", "&autocomplete=0"].into_iter().take(if text.ends_with("lecl") { 1 } else { 2 }) {
            let features = found(&server, &format!("/search?q={text}{flag}"));
            let scores: Vec<_> = features.iter().map(score).collect();
            assert!(scores[0] < 0.7 && scores.is_sorted_by(|one, next| one >= next), "{text}: {scores:?}");
            assert!(features[0]["label"].as_str().unwrap().starts_with(first), "{text}: {features:?}");
        }
    }
    assert!(found(&server, "/search?q=tille&autocomplete=0").is_empty());
    assert_eq!(found(&server, "/search?q=tille")[0]["name"], "Rue des Tilleuls");
}

#[test]
fn filters_and_a_point_choose_among_namesakes() {
    let (_folder, server) = serve("");
    for filter in ["postcode=97400,", "citycode=97411", "depcode=974&city=saint denis"] {
        let features = found(&server, &format!("/search?q=4 rue de la liberte&{filter}"));
        assert!(features.len() == 1 && features[0]["citycode"] == "97411", "{filter}: {features:?}");
        assert!(score(&features[0]) > 0.7, "{filter}");
    }
    for text in ["1 rue des tilleuls", "1 rue des tilleuls caen", "1 rue des tilleuls 14000 caen"] {
        for filter in ["postcode=14000", "city=Caen", "citycode=14118"] {
            assert!(
                score(&found(&server, &format!("/search?q={text}&{filter}"))[0]) > 0.7,
                "{text}, {filter}"
            );
        }
    }
    assert!(found(&server, "/search?q=1 rue des tilleuls 14000 caen&postcode=06000,06200").is_empty());
    let elsewhere = found(&server, "/search?q=4 rue de la liberte 93200&postcode=97400");
    assert!(elsewhere.iter().all(|feature| score(feature) < 0.7), "{elsewhere:?}");
    assert_eq!(found(&server, "/search?q=liberte&postcode=97400&postcode=93200").len(), 2);
    let street = &found(&server, "/search?q=1 rue des tilleuls caen&type=street")[0];
    assert!(street["id"] == "14118_0010" && score(street) > 0.7, "{street}");

    for (point, citycode) in [("lat=-20.88&lon=55.45", "97411"), ("latitude=48.93&lng=2.36", "93066")] {
        let best = &found(&server, &format!("/search?q=4 rue de la liberte&{point}"))[0];
        assert!(best["citycode"] == citycode && best["distance"].as_u64().unwrap() < 200, "{best}");
    }
}

#[test]
fn reverse_gives_the_nearest_places_with_their_distances() {
    let (_folder, server) = serve("");
    let nearest = found(&server, "/reverse?lat=48.93&lon=2.361");
    assert!(nearest.len() == 1 && nearest[0]["id"] == "93066_0010_00004" && nearest[0]["distance"] == 4);
    assert_eq!(found(&server, "/reverse/?lat=48.93&lon=2.361&limit=2")[1]["id"], "93066_0020_00008");
    assert_eq!(
        found(&server, "/reverse?lat=48.93&lon=2.361&type=municipality")[0]["municipality"],
        "Saint-Denis"
    );
    assert!(found(&server, "/reverse?lat=0&lon=0").is_empty());
}

#[tokio::test]
async fn bad_parameters_are_refused_in_addoks_form_and_no_url_is_logged() {
    let (_folder, mut server) = serve("");
    let long = format!("/search?q={}", "tilleuls ".repeat(23));
    for (url, status, named) in [
        ("/search", 400, "`q`"),
        (&long, 413, "`q`"),
        ("/search?q=tilleuls&limit=101", 400, "`limit`"),
        ("/search?q=tilleuls&limit=x", 400, "`limit`"),
        ("/search?q=tilleuls&lat=48", 400, "`lon`"),
        ("/search?q=tilleuls&type=road", 400, "type"),
        ("/search?q=tilleuls&index=poi", 400, "`index`"),
        ("/reverse?lat=91&lon=2", 400, "`lat`"),
        ("/reverse", 400, "`lat`"),
    ] {
        let reply = get(&server, url);
        assert!(reply.status == status && reply.json()["code"] == status, "{url}");
        assert!(reply.json()["description"].as_str().unwrap().contains(named), "{url}");
    }
    assert_eq!(get(&server, "/search?q=1 rue des tilleuls caen").status, 200);
    assert_eq!(upload(&server, "/search/csv", "adresse\n1 rue des tilleuls caen\n", &[]).status, 200);
    // A call is counted after its answer is sent.
    until(|| server.calls("search", "INVALID_ARGUMENT") == 6.0).await;
    assert!(!server.get("/metrics").1.contains("tilleuls"));
    let log = server.kill();
    assert!(log.contains("search") && !log.contains("tilleuls"), "{log}");
}

#[test]
fn without_an_index_or_with_an_old_one_the_answer_says_what_to_do() {
    assert!(text(&get(&Server::start(&[]), "/search?q=caen")).contains("--index"));
    let old = Server::start(&["--index", &format!("{ROOT}/tests/index/format-1.index")]);
    for url in ["/search?q=caen", "/reverse?lat=49&lon=0"] {
        assert!(text(&get(&old, url)).contains("build it again"));
    }
    assert!(
        text(&upload(&old, "/search/csv", "adresse\n1 rue des tilleuls caen\n", &[]))
            .contains("14118_0010_00001")
    );
}

#[test]
fn a_file_keeps_its_columns_and_separator_and_each_row_gets_a_status() {
    let (_folder, server) = serve("");
    let file = "nom;voie;cp\nA;2 bis rue des Tilleuls;14000\nB;3 impasse des Lilas Paris;\nC;;\nD;1 rue Haute;29200\n\
                E;1;2;3\n";
    let reply = upload(&server, "/search/csv/", file, &[("columns", "voie"), ("postcode", "cp")]);
    let lines: Vec<Vec<_>> = text(&reply).lines().map(|line| line.split(';').collect()).collect();
    assert_eq!(
        lines[0].join(" ").replace(" result_", " "),
        "nom voie cp longitude latitude score score_next label type id banId housenumber name street postcode city \
         context citycode oldcitycode oldcity district status"
    );
    let rows: Vec<HashMap<_, _>> = lines[1..]
        .iter()
        .map(|cells| lines[0].iter().copied().zip(cells.iter().copied()).collect())
        .collect();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row["result_status"])),
        ["ok", "ok", "skipped", "not-found", "error"]
    );
    assert_eq!(
        ["nom", "latitude", "result_housenumber"].map(|name| rows[0][name]),
        ["A", "49.18002", "2bis"]
    );
    let number = |row: usize, name| rows[row][name].parse::<f64>().unwrap();
    assert!(number(0, "result_score") > 0.9 && number(1, "result_score") < 0.7);
    assert_eq!(number(1, "result_score"), number(1, "result_score_next"));
}

#[test]
fn an_earlier_runs_results_are_replaced_only_if_they_are_asked_for_again() {
    let (_folder, server) = serve("");
    let file =
        "adresse;result_id;result_city;result_status\n1 rue des Tilleuls 14000 Caen;old;Brest;checked\n";
    let reply = upload(&server, "/search/csv", file, &[("result_columns", "result_id")]);
    assert_eq!(
        text(&reply),
        "adresse;result_city;result_status;result_id\n1 rue des Tilleuls 14000 Caen;Brest;checked;14118_0010_00001\n"
    );
    let reply = upload(&server, "/search/csv", file, &[]);
    assert!(!text(&reply).contains("Brest") && !text(&reply).contains("facteur_"), "{}", text(&reply));
}

#[test]
fn empty_rows_keep_their_place_but_for_the_last_ones() {
    let (_folder, server) = serve("");
    let file = "nom;adresse\n\nA;1 rue des Tilleuls Caen\n;\nB;1 rue des Tilleuls Caen\n;\n\n";
    let expected = "nom;adresse;result_status\n;;skipped\nA;1 rue des Tilleuls Caen;ok\n;;skipped\n\
                    B;1 rue des Tilleuls Caen;ok\n";
    for line_end in ["\n", "\r\n", "\r"] {
        let fields = [("result_columns", "result_status")];
        assert_eq!(text(&upload(&server, "/search/csv", file.replace('\n', line_end), &fields)), expected);
    }
}

#[test]
fn a_files_points_are_reversed_or_settle_namesakes() {
    let (_folder, server) = serve("");
    let file = "\u{feff}rue,lat,lon\n4 rue de la Liberté,-20.88,55.451\n4 rue de la Liberté,48.93,2.361\nx,,\nx,99,0\n";
    let reply = upload(
        &server,
        "/reverse/csv",
        file,
        &[("result_columns", "result_distance,result_id,result_status")],
    );
    let expected = "\u{feff}rue,lat,lon,result_distance,result_id,result_status\n\
                    4 rue de la Liberté,-20.88,55.451,4,97411_0010_00004,ok\n\
                    4 rue de la Liberté,48.93,2.361,4,93066_0010_00004,ok\nx,,,,,skipped\nx,99,0,,,error\n";
    assert_eq!(text(&reply), expected);
    let fields = [("columns", "rue"), ("lat", "lat"), ("lon", "lon"), ("result_columns", "result_citycode")];
    let reply = upload(&server, "/search/csv", file, &fields);
    assert!(
        text(&reply).contains("55.451,97411\n") && text(&reply).contains("2.361,93066\n"),
        "{}",
        text(&reply)
    );
}

#[test]
fn a_files_own_point_is_never_taken_for_an_earlier_result() {
    let (_folder, server) = serve("");
    let reversed = upload(&server, "/reverse/csv", "adresse,longitude,latitude\nCaen,2.361,48.93\n", &[]);
    let fields = [("columns", "adresse"), ("result_columns", "latitude")];
    let reply = upload(&server, "/search/csv", reversed.body, &fields);
    let (header, row) = text(&reply).split_once('\n').unwrap();
    assert!(header.ends_with(",facteur_latitude") && row.starts_with("Caen,2.361,48.93,"), "{header}\n{row}");
}

#[test]
fn a_long_file_comes_back_in_order_through_a_short_queue() {
    let (_folder, server) = serve("--queue-size 16");
    let row = |id: usize| format!("{id},{} route de Redon Bruz", [1, 71][id % 2]);
    let file: String = (0..5000).map(|id| row(id) + "\n").collect();
    let fields = [("columns", "adresse"), ("result_columns", "result_housenumber")];
    let reply = upload(&server, "/search/csv", format!("id,adresse\n{file}"), &fields);
    assert!(text(&reply).lines().skip(1).eq((0..5000).map(|id| format!("{},{}", row(id), [1, 71][id % 2]))));
    assert_eq!(server.metric("batch_addresses_sum"), 5000.0);
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_the_cause() {
    let (_folder, server) = serve("");
    let file = "adresse\n1 rue des Tilleuls Caen\n";
    for (reply, status, cause) in [
        (upload(&server, "/search/csv", file, &[("columns", "voie")]), 400, "no column"),
        (upload(&server, "/search/csv", file, &[("result_columns", "x")]), 400, "result_score"),
        (upload(&server, "/search/csv", "a,b\n1,2\n", &[]), 400, "columns=NAME"),
        (upload(&server, "/search/csv", "", &[]), 400, "empty"),
        (upload(&server, "/search/csv", gzip(file.as_bytes()), &[]), 400, "plain CSV"),
        (upload(&server, "/reverse/csv", file, &[]), 400, "lat=NAME"),
        (
            upload(&server, "/reverse/csv", format!("lat,lon\n{}", "x,\n".repeat(200_001)), &[]),
            413,
            "200000 rows",
        ),
        (request(&server, "POST /search/csv", &[], file), 400, "multipart"),
    ] {
        assert!(reply.status == status && text(&reply).contains(cause), "{cause}: {}", text(&reply));
    }
}

#[test]
fn only_the_named_origins_may_read_answers_and_a_preflight_needs_no_token() {
    let token = Folder::with("token", "a-long-enough-secret");
    let flags =
        format!("--cors-origin https://Example.org:443/ --token-file {}", token.path("token").display());
    let (_folder, server) = serve(&flags);
    let allows = |reply: &Reply| reply.head.contains("access-control-allow-origin: https://example.org");
    let asks =
        [ORIGIN, "access-control-request-method: GET", "access-control-request-headers: authorization"];
    let preflight = request(&server, "OPTIONS /search?q=caen", &asks, "");
    assert!(preflight.status == 200 && preflight.body.is_empty() && allows(&preflight));
    assert!(preflight.head.contains("access-control-allow-headers: authorization"));

    for route in ["GET /search?q=caen", "GET /reverse?lat=0&lon=0", "POST /search/csv", "POST /reverse/csv"] {
        let refused = request(&server, route, &[ORIGIN], "");
        assert!(refused.status == 401 && allows(&refused), "{route}");
    }
    let from = |origin| {
        request(&server, "GET /search?q=caen", &[origin, "authorization: Bearer a-long-enough-secret"], "")
    };
    assert!(from(ORIGIN).status == 200 && allows(&from(ORIGIN)));
    assert!(!from("origin: https://example.com").head.contains("access-control-allow-origin"));
    assert_eq!(common::run(&["serve", "--cors-origin", "example.org"], b"").status, 2);
}

#[tokio::test]
async fn suggest_and_reverse_give_the_librarys_answers_over_grpc_and_json() {
    let (folder, server) = serve("");
    let geocoder = Geocoder::open(folder.path("base.index")).unwrap();
    let messages = |found: facteur::geocode::Found| -> Vec<proto::Feature> {
        found.features.iter().map(|feature| feature.try_into().unwrap()).collect()
    };
    let mut client = client(&server.address).await;

    let typed = SuggestRequest { text: "3 impasse des li".into(), ..Default::default() };
    let response = client.suggest(typed.clone()).await.unwrap().into_inner();
    assert_eq!(
        response.features,
        messages(geocoder.suggest(&typed.text, &SuggestOptions::default()).unwrap())
    );
    assert!(response.features[1].number == "3" && response.complete && response.base_date == "2026-01-31");
    let body = json!({"text": typed.text, "filters": {"postcodes": ["75011"]}}).to_string();
    let reply = request(&server, "POST /facteur.v1.AddressParser/Suggest", &[JSON], body);
    let filtered: SuggestResponse = serde_json::from_slice(&reply.body).unwrap();
    assert!(matches!(&filtered.features[..], [only] if only.label == "3 Impasse des Lilas 75011 Paris"));

    let near =
        ReverseRequest { point: Some(Point { lat: 49.18, lon: -0.369 }), limit: 3, ..Default::default() };
    let options = ReverseOptions { limit: 3, ..ReverseOptions::default() };
    let expected = messages(geocoder.reverse(Coordinates::new(49.18, -0.369).unwrap(), &options).unwrap());
    assert_eq!(client.reverse(near.clone()).await.unwrap().into_inner().features, expected);
    let body = r#"{"point": {"lat": 49.18, "lon": -0.369}, "limit": 3, "radius": 1.5}"#;
    let reply = request(&server, "POST /facteur.v1.AddressParser/Reverse", &[JSON], body);
    assert_eq!(reply.json()["features"].as_array().unwrap().len(), 1);

    for bad in [
        ReverseRequest::default(),
        ReverseRequest { limit: 101, ..near.clone() },
        ReverseRequest { radius: f64::NAN, ..near },
    ] {
        assert_eq!(client.reverse(bad).await.unwrap_err().code(), Code::InvalidArgument);
    }
}

#[tokio::test]
async fn a_look_up_that_its_first_charge_cuts_short_is_queued_again_and_answered_in_full() {
    let street = |id| format!("14118_{id:04}_00001;1;;Rue Haute {id};14000;14118;Caen;;;-0.3;49.{id:04};;\n");
    let (_folder, server) = serve_base(&(BASE.to_owned() + &String::from_iter((1000..1300).map(street))), "");
    assert_eq!(found(&server, "/reverse?lat=49.11&lon=-0.3").len(), 1);
    assert_eq!(server.metric("batch_addresses_sum"), 1.0);
    assert_eq!(found(&server, "/reverse?lat=49.11&lon=-0.3&limit=100").len(), 100);
    assert_eq!(server.metric("batch_addresses_sum"), 3.0);
}

#[test]
fn rows_that_their_first_charge_cuts_short_are_queued_again_and_keep_their_place() {
    // Every one of these addresses must be measured, since they share a position.
    let street = |id| format!("14118_{id:04}_00001;1;;Rue Haute {id};14000;14118;Caen;;;-0.3;49.1;;\n");
    let (_folder, server) = serve_base(&(BASE.to_owned() + &String::from_iter((1000..1400).map(street))), "");
    let file = "lat,lon\n48.93,2.361\n49.1,-0.3\n48.93,2.361\n49.1,-0.3\n";
    let reply = upload(&server, "/reverse/csv", file, &[("result_columns", "result_id")]);
    assert_eq!(server.metric("batch_addresses_sum"), 6.0);
    let crowded = found(&server, "/reverse?lat=49.1&lon=-0.3")[0]["id"].clone();
    let rows = format!("48.93,2.361,93066_0010_00004\n49.1,-0.3,{}\n", crowded.as_str().unwrap());
    assert_eq!(text(&reply), format!("lat,lon,result_id\n{rows}{rows}"));
}

#[test]
#[ignore = "needs geopy"]
fn external_geopy_geocodes_and_reverses() {
    let (_folder, server) = serve("");
    let geopy = |text: &str| {
        let mut command = Command::new("python3");
        command.arg(format!("{ROOT}/examples/python/with_geopy.py")).args([text, &server.address]);
        let output = command.env("no_proxy", "*").stderr(Stdio::inherit()).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(
        geopy("M. Durand, 6 r. des Potiers, Hérouville-St-Clair"),
        "6 Rue des Potiers 14200 Hérouville-Saint-Clair: 49.20006, -0.329\n\
         nearest: 6 Rue des Potiers 14200 Hérouville-Saint-Clair\n"
    );
    assert_eq!(geopy("3 impasse des Lilas, Paris"), "not found\n");
}

#[test]
#[ignore = "needs Chromium, and npm install in examples/node"]
fn external_leaflets_control_suggests_from_another_origin() {
    struct Site(std::process::Child);
    impl Drop for Site {
        fn drop(&mut self) {
            self.0.kill().ok();
            self.0.wait().ok();
        }
    }
    let pages = Folder::with("map.html", "");
    let mut python = Command::new("python3");
    python.args("-u -m http.server --bind 127.0.0.1 0".split(' ')).current_dir(pages.path(""));
    let mut site = Site(python.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let announcement = BufReader::new(site.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let origin = announcement.split(['(', ')']).nth(1).unwrap();
    let (_folder, server) = serve(&format!("--cors-origin {origin}"));
    let example = Path::new(ROOT).join("examples/node");
    let page =
        fs::read_to_string(example.join("map.html")).unwrap().replace("127.0.0.1:50051", &server.address);
    fs::write(pages.path("map.html"), page).unwrap();
    std::os::unix::fs::symlink(example.join("node_modules"), pages.path("node_modules")).unwrap();

    let browser = Browser::visit(&format!("{origin}map.html"), DESKTOP);
    browser.replace_text("input", "12 bd du mal lecl");
    // An earlier keystroke's answer may still replace the list, so the choice is made in one step.
    browser.evaluate(
        "new Promise(done => { const poll = () => {
            const first = document.querySelector('.results > div');
            first?.textContent.startsWith('12 Boulevard') ? done(first.click()) : setTimeout(poll, 20);
        }; poll() })",
    );
    browser.click("#chosen:not(:empty)");
    assert_eq!(browser.text("#chosen"), "12 Boulevard du Maréchal Leclerc 14000 Caen: 49.18012, -0.367");
    let hosts =
        "[...new Set(performance.getEntriesByType('resource').map(entry => new URL(entry.name).hostname))]";
    assert_eq!(browser.evaluate(hosts), json!(["127.0.0.1"]));
}
