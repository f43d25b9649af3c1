//! The protocol's calls, and the ways in which servers differ over them.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use avro_contract::Result;
use reqwest::Method;
use serde_json::Value;

use super::exchange::{WRONG_SERVER, escape};
use super::transport::Transport;
use super::{ClientConfig, reply};
use crate::{Error, ErrorKind, History, RawSchema, Version};

/// A server could otherwise lead on without end.
const MOST_PAGES: usize = 10_000;

/// A Schema Registry client for tokio. Cloning is cheap, and shares the connections.
///
/// Its methods are those of [`Registry`](crate::Registry), and a few that only servers have.
#[derive(Clone)]
pub struct Client {
    pub(super) transport: Arc<Transport>,
}

impl Client {
    /// Checks the settings. It does not connect yet.
    pub fn new(config: ClientConfig) -> Result<Self> {
        Ok(Self { transport: Arc::new(Transport::new(config)?) })
    }

    /// The names of all subjects in the client's context.
    pub async fn subjects(&self) -> Result<Vec<String>> {
        let prefix = self.qualify("");
        let query = (!prefix.is_empty()).then(|| format!("subjectPrefix={}", escape(&prefix)));
        let names = self.all_pages("/subjects", query.as_deref(), reply::text).await?;
        Ok(names.iter().filter_map(|name| Some(name.strip_prefix(&prefix)?.to_owned())).collect())
    }

    /// The numbers of a subject's live versions, ascending; none if there is no such subject.
    pub async fn versions(&self, subject: &str) -> Result<Vec<u32>> {
        Ok(self.version_numbers(subject, None).await?.into_iter().collect())
    }

    pub(super) async fn version_numbers(
        &self,
        subject: &str,
        query: Option<&str>,
    ) -> Result<BTreeSet<u32>> {
        let path = format!("/subjects/{}/versions", self.segment(subject)?);
        Ok(if_found(self.all_pages(&path, query, reply::number).await)?.unwrap_or_default())
    }

    /// Operators can cap a list, and nothing in a reply says so. Some servers ignore the offset.
    async fn all_pages<T: Ord>(
        &self,
        path: &str,
        query: Option<&str>,
        item: fn(&Value) -> Option<T>,
    ) -> Result<BTreeSet<T>> {
        let (mut all, mut received) = (BTreeSet::new(), 0);
        for _ in 0..MOST_PAGES {
            let offset = (received > 0).then(|| format!("offset={received}"));
            let query = Vec::from_iter(query.into_iter().chain(offset.as_deref())).join("&");
            let target = if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") };
            let (page, known) =
                (self.get(&target, |page| reply::list(page, item)).await?, all.len());
            received += page.len();
            all.extend(page);
            if all.len() == known {
                return Ok(all);
            }
        }
        let message = format!("GET {path}: the list has more than {MOST_PAGES} pages");
        Err(Error::new(ErrorKind::BadReply, message))
    }

    /// One live version.
    pub async fn version(&self, subject: &str, number: u32) -> Result<Version> {
        self.version_at(subject, Some(number), "").await
    }

    /// The latest live version.
    pub async fn latest(&self, subject: &str) -> Result<Version> {
        self.version_at(subject, None, "").await
    }

    pub(super) async fn version_at(
        &self,
        subject: &str,
        number: Option<u32>,
        query: &str,
    ) -> Result<Version> {
        let version = number.map_or("latest".into(), |number| number.to_string());
        let target = format!("/subjects/{}/versions/{version}{query}", self.segment(subject)?);
        let is_as_asked = |version: &Version| number.is_none_or(|number| number == version.number);
        let mut version =
            self.get(&target, |json| reply::version(json).filter(is_as_asked)).await?;
        inherit_context(&mut version.schema, subject);
        Ok(version)
    }

    /// The schema with this id. Ids are per context: `subject` names one, or is looked for in each.
    pub async fn schema_by_id(&self, id: u32, subject: Option<&str>) -> Result<RawSchema> {
        let qualified = self.qualify(subject.unwrap_or_default());
        // Within a context, naming the subject would miss an id that another subject registered.
        let scope = context_of(&qualified).unwrap_or(&qualified);
        let query =
            if scope.is_empty() { String::new() } else { format!("?subject={}", escape(scope)) };
        self.schema_at(&format!("/schemas/ids/{id}{query}"), subject.unwrap_or_default()).await
    }

    /// The schema with this GUID.
    pub async fn schema_by_guid(&self, guid: &str) -> Result<RawSchema> {
        self.schema_at(&format!("/schemas/guids/{}", path_segment(guid)?), "").await
    }

    /// The reply's own subject says in which context the schema was found, if it has one.
    async fn schema_at(&self, target: &str, asked: &str) -> Result<RawSchema> {
        let read = |json: &Value| Some((reply::schema(json)?, reply::text(&json["subject"])));
        let (mut schema, found) = self.get(target, read).await?;
        let found = found.filter(|subject| context_of(subject).is_some());
        inherit_context(&mut schema, found.as_deref().unwrap_or(asked));
        Ok(schema)
    }

    /// As [`Registry::associated_subjects`](crate::Registry::associated_subjects).
    pub async fn associated_subjects(
        &self,
        cluster: Option<&str>,
        topic: &str,
        part: &str,
    ) -> Result<Vec<String>> {
        let target = format!(
            "/associations/resources/{}/{}?resourceType=topic&associationType={}",
            path_segment(cluster.unwrap_or("-"))?,
            path_segment(topic)?,
            escape(part)
        );
        match self.get(&target, |all| reply::list(all, |one| reply::text(&one["subject"]))).await {
            Err(error) if error.status() == Some(404) => Ok(Vec::new()),
            subjects => subjects,
        }
    }

    /// False while the registry says that it is still loading, which only Karapace does.
    pub async fn is_ready(&self) -> Result<bool> {
        let read = |health: &Value| Some(health["status"]["schema_registry_ready"] != false);
        match self.get("/_health", read).await {
            Err(error) if error.kind() != ErrorKind::Unavailable => Ok(true),
            answer => answer,
        }
    }

    /// The live version of `subject` that is `schema`, if any.
    pub async fn look_up(&self, subject: &str, schema: &RawSchema) -> Result<Option<Version>> {
        let target = format!("/subjects/{}", self.segment(subject)?);
        if_found(self.post(&target, schema, reply::version).await)
    }

    /// Adds `schema` to `subject` unless it is there, and returns its id.
    pub async fn register(&self, subject: &str, schema: &RawSchema) -> Result<u32> {
        let target = format!("/subjects/{}/versions", self.segment(subject)?);
        self.post(&target, schema, |json| reply::number(&json["id"])).await
    }

    /// The server's objections to `schema` as the next version; none if it would accept it.
    ///
    /// Servers differ in which versions one call covers, so this asks about each version that the
    /// subject's level does. They ignore logical types, which the contract check does not.
    pub async fn objections(&self, subject: &str, schema: &RawSchema) -> Result<Vec<String>> {
        let copy = self.fetch(&[subject]).await?;
        let Some(History { level, group, versions, .. }) = copy.history(subject) else {
            return Ok(Vec::new());
        };
        let is_in_group = |each: &&Version| group.as_ref().is_none_or(|it| it.has(&each.schema));
        let in_group = versions.iter().rev().filter(is_in_group).map(|each| Some(each.number));
        // Without a number the server applies its own level, which this user may not read.
        let numbers = level.map_or(vec![None], |level| in_group.take(level.reach()).collect());
        // These calls, unlike a registration, do not pass on the metadata that decides the group.
        let inherited =
            group.as_ref().and(versions.last()).and_then(|latest| latest.schema.metadata.clone());
        let schema =
            &RawSchema { metadata: schema.metadata.clone().or(inherited), ..schema.clone() };
        let (mut objections, subject) = (Vec::new(), self.segment(subject)?);
        for number in numbers {
            let version = number.map(|number| format!("/{number}")).unwrap_or_default();
            let target =
                format!("/compatibility/subjects/{subject}/versions{version}?verbose=true");
            let other = number.map_or("its versions".into(), |number| format!("version {number}"));
            let read =
                |json: &Value| Some((json["is_compatible"].as_bool()?, json["messages"].clone()));
            if let (false, messages) = self.post(&target, schema, read).await? {
                let messages = reply::list(&messages, reply::text);
                let verdict = vec![format!("incompatible with {other}")];
                objections.push([verdict, messages.unwrap_or_default()].concat().join("; "));
            }
        }
        Ok(objections)
    }

    pub(super) async fn get<T>(
        &self,
        target: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<T> {
        self.call(Method::GET, target, None, read).await
    }

    async fn post<T>(
        &self,
        target: &str,
        schema: &RawSchema,
        read: fn(&Value) -> Option<T>,
    ) -> Result<T> {
        self.call(Method::POST, target, Some(reply::request(schema)), read).await
    }

    pub(super) async fn call<T>(
        &self,
        method: Method,
        target: &str,
        body: Option<Value>,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<T> {
        let reply = self.transport.call(method.clone(), target, body.as_ref()).await?;
        let unexpected = || {
            format!("{method} {target}: the reply is JSON, but not what a Schema Registry sends")
        };
        read(&reply).ok_or_else(|| Error::new(ErrorKind::BadReply, unexpected()).help(WRONG_SERVER))
    }

    fn qualify(&self, subject: &str) -> String {
        let context = self.transport.config.context.as_deref();
        let context = context.map(|context| context.trim_matches([':', '.']));
        match context.filter(|context| !context.is_empty() && context_of(subject).is_none()) {
            Some(context) => format!(":.{context}:{subject}"),
            None => subject.to_owned(),
        }
    }

    pub(super) fn segment(&self, subject: &str) -> Result<String> {
        path_segment(subject).and_then(|_| path_segment(&self.qualify(subject)))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Client").field(&self.transport.config).finish()
    }
}

/// No escaping keeps dots alone from meaning a folder.
pub(super) fn path_segment(name: &str) -> Result<String> {
    if matches!(name, "" | "." | ".." | "__GLOBAL" | "__EMPTY") || name.contains(char::is_control) {
        return Err(Error::invalid(format!("{name:?} cannot be a name in a registry")));
    }
    Ok(escape(name))
}

/// The `:.ctx:` that a subject starts with.
pub(super) fn context_of(subject: &str) -> Option<&str> {
    let length = subject.strip_prefix(":.")?.find(':')?;
    Some(&subject[..length + 3])
}

/// A reference without a context is in that of the subject that has it.
fn inherit_context(schema: &mut RawSchema, subject: &str) {
    for reference in
        schema.references.iter_mut().filter(|reference| context_of(&reference.subject).is_none())
    {
        reference.subject.insert_str(0, context_of(subject).unwrap_or_default());
    }
}

pub(super) fn if_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
