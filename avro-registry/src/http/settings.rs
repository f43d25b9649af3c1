//! A registry's configuration of a subject: its level, its alias and its compatibility group.

use avro_contract::Result;
use avro_model::{Json, Level};
use reqwest::Method;
use serde_json::{Value, json};

use super::client::{context_of, if_found};
use super::{Client, reply};
use crate::{ErrorKind, Group, RawSchema};

#[derive(Clone, Default)]
pub(super) struct Settings {
    pub level: Option<Level>,
    alias: Option<String>,
    group: Option<String>,
    default_metadata: Option<Json>,
    override_metadata: Option<Json>,
}

impl Settings {
    fn read(json: &Value) -> Option<Self> {
        let named = |key| reply::text(&json[key]).filter(|name| !name.is_empty());
        Some(Self {
            level: reply::level(json)?,
            alias: named("alias"),
            group: named("compatibilityGroup"),
            default_metadata: reply::kept(&json["defaultMetadata"])?,
            override_metadata: reply::kept(&json["overrideMetadata"])?,
        })
    }

    /// With the registry's settings for whatever these leave out.
    pub fn or(self, global: Self) -> Self {
        Self {
            level: self.level.or(global.level),
            alias: None,
            group: self.group.or(global.group),
            default_metadata: self.default_metadata.or(global.default_metadata),
            override_metadata: self.override_metadata.or(global.override_metadata),
        }
    }

    /// The group of a schema that is registered after `latest`, without metadata of its own.
    pub fn group_after(&self, latest: &RawSchema) -> Option<Group> {
        let property = self.group.clone()?;
        let layers = [&self.override_metadata, &latest.metadata, &self.default_metadata];
        let value = layers.iter().find_map(|layer| Group::value_in(layer.as_ref(), &property));
        Some(Group { value: value.map(str::to_owned), property })
    }
}

/// Many users may read schemas, and not settings.
pub(super) fn if_allowed<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Unauthorized => Ok(None),
        result => result.map(Some),
    }
}

impl Client {
    /// The level in force for a subject: its own, or else the registry's.
    pub async fn level(&self, subject: &str) -> Result<Level> {
        match self.own_settings(subject).await?.level {
            Some(level) => Ok(level),
            None => self.global_level().await,
        }
    }

    /// The level of subjects that have none of their own.
    pub async fn global_level(&self) -> Result<Level> {
        Ok(self.global_settings().await?.level.unwrap_or_default())
    }

    /// Gives a subject, or the one that it is an alias of, a level of its own.
    pub async fn set_level(&self, subject: &str, level: Level) -> Result<()> {
        let alias =
            if_allowed(self.settings_at(subject).await)?.and_then(|settings| settings.alias);
        let target = format!("/config/{}", self.segment(alias.as_deref().unwrap_or(subject))?);
        let body = json!({"compatibility": level.name()});
        self.call(Method::PUT, &target, Some(body), |reply| reply.is_object().then_some(())).await
    }

    /// They have a level.
    pub(super) async fn global_settings(&self) -> Result<Settings> {
        self.get("/config", |json| Settings::read(json).filter(|all| all.level.is_some())).await
    }

    /// A server follows an alias, by one step, in every call but this one.
    pub(super) async fn own_settings(&self, subject: &str) -> Result<Settings> {
        let settings = self.settings_at(subject).await?;
        match &settings.alias {
            Some(target) => self.settings_at(target).await,
            None => Ok(settings),
        }
    }

    /// Not every server heeds `defaultToGlobal`.
    async fn settings_at(&self, subject: &str) -> Result<Settings> {
        let target = format!("/config/{}?defaultToGlobal=true", self.segment(subject)?);
        let mut settings = if_found(self.get(&target, Settings::read).await)?.unwrap_or_default();
        if let Some(alias) = settings.alias.as_mut().filter(|alias| context_of(alias).is_none()) {
            alias.insert_str(0, context_of(subject).unwrap_or_default());
        }
        Ok(settings)
    }
}
