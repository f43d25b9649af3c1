//! The REST calls, and how each product answers them.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::{Product, Reply, Request};

const CAPPED_LIST: usize = 3;

pub struct Store {
    product: Product,
    /// By id, from 1.
    schemas: Vec<Value>,
    /// Each version's id, and whether it is live.
    subjects: BTreeMap<String, Vec<(u32, bool)>>,
    pub levels: BTreeMap<String, String>,
    /// Whatever else is configured for a subject.
    pub settings: BTreeMap<String, Value>,
}

fn guid(id: u32) -> String {
    format!("00000000-0000-4000-8000-{id:012x}")
}

impl Store {
    pub fn new(product: Product) -> Self {
        Self {
            product,
            schemas: Vec::new(),
            subjects: BTreeMap::new(),
            settings: BTreeMap::new(),
            levels: [(String::new(), "BACKWARD".into())].into(),
        }
    }

    fn stored_form(&self, request: &Value) -> Value {
        let mut schema = request.clone();
        let sorted =
            request["schema"].as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        if let (Product::Karapace, Some(mut sorted)) = (self.product, sorted) {
            sorted.sort_all_objects();
            schema["schema"] = sorted.to_string().into();
        }
        schema
    }

    fn id_of(&self, request: &Value) -> Option<u32> {
        let wanted = self.stored_form(request);
        self.schemas.iter().zip(1..).find(|(schema, _)| **schema == wanted).map(|(_, id)| id)
    }

    pub fn register(&mut self, subject: &str, request: &Value) -> u32 {
        // A data contract passes on from the newest version.
        let mut request = request.clone();
        if let Some((_, newest)) = self.versions(subject, false).last() {
            for key in ["metadata", "ruleSet"] {
                if let (None, Some(inherited)) =
                    (request.get(key), self.schemas[*newest as usize - 1].get(key))
                {
                    request[key] = inherited.clone();
                }
            }
        }
        let request = &request;
        let id = self.id_of(request).unwrap_or_else(|| {
            self.schemas.push(self.stored_form(request));
            self.schemas.len() as u32
        });
        let versions = self.subjects.entry(subject.into()).or_default();
        if !versions.contains(&(id, true)) {
            versions.push((id, true));
        }
        id
    }

    pub fn delete(&mut self, subject: &str, version: usize) {
        self.subjects.get_mut(subject).expect("a subject")[version - 1].1 = false;
    }

    /// Each version's number and id.
    fn versions(&self, subject: &str, with_deleted: bool) -> Vec<(usize, u32)> {
        let all = self.subjects.get(subject).into_iter().flatten().zip(1..);
        all.filter(|((_, is_live), _)| *is_live || with_deleted)
            .map(|((id, _), number)| (number, *id))
            .collect()
    }

    fn version(&self, subject: &str, found: Option<&(usize, u32)>, code_if_missing: u32) -> Reply {
        let Some(&(number, id)) = found else {
            return Reply::error(
                if self.subjects.contains_key(subject) { code_if_missing } else { 40401 },
                "not found",
            );
        };
        let mut body = self.schemas[id as usize - 1].clone();
        (body["subject"], body["version"], body["id"], body["addedLater"]) =
            (subject.into(), number.into(), id.into(), true.into());
        if self.product == Product::Confluent {
            body["guid"] = guid(id).into();
        }
        Reply::new(200, body)
    }

    fn schema(&self, is_wanted: impl Fn(u32) -> bool) -> Reply {
        let found = self.schemas.iter().zip(1..).find(|(_, id)| is_wanted(*id));
        found.map_or(Reply::error(40403, "Schema not found"), |(schema, _)| Reply::new(200, schema))
    }

    fn level(&self, subject: &str) -> Reply {
        match (self.levels.get(subject), self.product) {
            (None, Product::Karapace) if self.subjects.contains_key(subject) => {
                Reply::error(40408, "no level of its own")
            }
            (None, Product::Karapace | Product::Redpanda) => {
                Reply::error(40401, "Subject not found")
            }
            (level, _) => {
                let mut settings = self.settings.get(subject).cloned().unwrap_or(json!({}));
                settings["compatibilityLevel"] = level.unwrap_or(&self.levels[""]).as_str().into();
                Reply::new(200, settings)
            }
        }
    }

    pub fn answer(&mut self, request: &Request) -> Reply {
        use Product::{Confluent, Karapace, Rivven};
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
        let parameter = |name: &str| {
            query
                .split('&')
                .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
                .map(decode)
                .unwrap_or_default()
        };
        let mut segments: Vec<_> = path
            .strip_prefix(self.product.base_path())
            .unwrap_or_default()
            .split('/')
            .skip(1)
            .map(decode)
            .collect();
        if let Some(at) = segments.iter().position(|segment| segment == "subjects")
            && let Some(alias) =
                segments.get(at + 1).and_then(|name| self.settings.get(name)?["alias"].as_str())
        {
            segments[at + 1] = alias.into();
        }
        let page = |all: Vec<Value>| {
            let (offset, most) = match self.product {
                Confluent => (parameter("offset").parse().unwrap_or(0), CAPPED_LIST),
                _ => (0, usize::MAX),
            };
            Reply::new(200, Value::from_iter(all.into_iter().skip(offset).take(most)))
        };
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();

        match (request.method.as_str(), &Vec::from_iter(segments.iter().map(String::as_str))[..]) {
            ("GET", ["subjects"]) => {
                let names = self
                    .subjects
                    .keys()
                    .filter(|name| name.starts_with(&parameter("subjectPrefix")));
                page(names.map(|name| name.as_str().into()).collect())
            }
            ("GET", ["subjects", subject, "versions"]) => {
                let versions = self.versions(subject, parameter("deleted") == "true");
                if self.product != Rivven && versions.is_empty() {
                    return Reply::error(40401, "Subject not found");
                }
                page(versions.into_iter().map(|(number, _)| number.into()).collect())
            }
            ("GET", ["subjects", subject, "versions", wanted]) => {
                let versions = self.versions(subject, parameter("deleted") == "true");
                self.version(
                    subject,
                    versions
                        .iter()
                        .rfind(|(number, _)| *wanted == "latest" || number.to_string() == *wanted),
                    40402,
                )
            }
            ("POST", ["subjects", _]) if self.product == Rivven => Reply::new(405, ""),
            ("POST", ["subjects", subject]) => self.version(
                subject,
                self.versions(subject, false).iter().find(|(_, id)| Some(*id) == self.id_of(&body)),
                40403,
            ),
            ("POST", ["subjects", subject, "versions"]) => {
                let id = self.register(subject, &body);
                let guid = (self.product == Confluent).then(|| guid(id));
                Reply::new(
                    200,
                    guid.map_or(json!({"id": id}), |guid| json!({"id": id, "guid": guid})),
                )
            }
            ("GET", ["schemas", "ids", wanted]) => self.schema(|id| id.to_string() == *wanted),
            ("GET", ["schemas", "guids", wanted]) if self.product == Confluent => {
                self.schema(|id| guid(id) == *wanted)
            }
            ("POST", ["compatibility", "subjects", _, "versions", ..]) => {
                Reply::new(200, json!({"is_compatible": true}))
            }
            ("GET", ["config"]) => self.level(""),
            ("GET", ["config", subject]) => self.level(subject),
            ("PUT", ["config", subject]) => {
                self.levels.insert(
                    (*subject).into(),
                    body["compatibility"].as_str().unwrap_or_default().into(),
                );
                Reply::new(200, body)
            }
            _ if self.product == Karapace => Reply::new(404, json!("Not Found")),
            _ => Reply::error(404, "HTTP 404 Not Found"),
        }
    }
}
