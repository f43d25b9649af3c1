//! Values to payloads.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use avro_registry::AsyncSchemaSource;
use avro_wire::__private::with_scratch;
use avro_wire::Limits;

use crate::cache::Cache;
use crate::counters::Counters;
use crate::error::Result;
use crate::formats::sealed::{Writes, Writing};
use crate::labelling::{Label, Labeller, Policy, USUAL_PREFIX};
use crate::{Avro, Framing, Part, SchemaId, Serialized, Strategy};

/// Writes one topic's keys or values.
///
/// It asks the registry for an id at its first value, and unless told to, never changes the
/// registry. Share it between threads, or clone it, which shares its ids. The async methods need no
/// particular runtime.
pub struct Serializer<T, F: Writes<T> = Avro> {
    state: Arc<F::State>,
    labeller: Labeller,
    limits: Limits,
    /// By the position of the schema.
    labels: Arc<Cache<usize, Label>>,
    written: PhantomData<fn(&T) -> F>,
}

impl<T, F: Writes<T>> Serializer<T, F> {
    /// For the values of `topic`. `source` is a registry, or a [`SchemaSource`](crate::SchemaSource)
    /// of your own.
    pub fn for_values(source: impl AsyncSchemaSource + 'static, topic: &str) -> Self {
        Self::new(Arc::new(source), topic, Part::Value)
    }

    /// For the keys of `topic`.
    pub fn for_keys(source: impl AsyncSchemaSource + 'static, topic: &str) -> Self {
        Self::new(Arc::new(source), topic, Part::Key)
    }

    fn new(source: Arc<dyn AsyncSchemaSource>, topic: &str, part: Part) -> Self {
        let labeller = Labeller {
            source,
            topic: topic.into(),
            part,
            strategy: Strategy::Topic,
            policy: Policy::LookUp,
            framing: Framing::Prefix,
            ignored_rules: Vec::new(),
            counting: Arc::default(),
        };
        Self::with(labeller, Limits::new())
    }

    fn with(labeller: Labeller, limits: Limits) -> Self {
        let labeller = Labeller { counting: Arc::default(), ..labeller };
        let splits_unions = matches!(labeller.strategy, Strategy::Record | Strategy::TopicRecord);
        let is_confluents = labeller.framing.is_confluents();
        Self {
            state: Arc::new(F::state(Writing { splits_unions, is_confluents })),
            labels: Cache::new(usize::MAX, &*labeller.source),
            labeller,
            limits,
            written: PhantomData,
        }
    }

    /// Names the subject in another way than after the topic.
    #[must_use]
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self::with(Labeller { strategy, ..self.labeller }, self.limits)
    }

    /// Registers the schema if the subject lacks it, and it keeps to the subject's level.
    #[must_use]
    pub fn auto_register(self) -> Self {
        Self::with(Labeller { policy: Policy::AutoRegister, ..self.labeller }, self.limits)
    }

    /// Uses this id, once the registry has confirmed that it stands for the type's schema.
    #[must_use]
    pub fn pinned_id(self, id: u32) -> Self {
        Self::with(Labeller { policy: Policy::Pinned(id), ..self.labeller }, self.limits)
    }

    /// Has [`Serializer::serialize_message`] put the id into a header, or writes Apicurio's framing
    /// or your own.
    #[must_use]
    pub fn framing(self, framing: Framing) -> Self {
        Self::with(Labeller { framing, ..self.labeller }, self.limits)
    }

    /// Writes although the data contract has a rule of this name, which is then not run. For an
    /// encryption rule, that means plaintext on the topic.
    #[must_use]
    pub fn ignore_rule(mut self, name: impl Into<String>) -> Self {
        self.labeller.ignored_rules.push(name.into());
        Self::with(self.labeller, self.limits)
    }

    /// Encodes Avro under other limits.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self::with(self.labeller, limits)
    }

    /// Its messages per id, its errors per kind, and how often it has asked the registry.
    pub fn counters(&self) -> Counters {
        self.labeller.counting.totals()
    }

    /// A payload that starts with its schema's id. The first call waits for the registry.
    pub fn serialize(&self, value: &T) -> Result<Vec<u8>> {
        let (mut payload, position) = self.unlabelled(value)?;
        self.label(position, |label| label.set(&mut payload, 0))?;
        Ok(payload)
    }

    /// As [`Serializer::serialize`], appending to `buffer`, which is unchanged after an error.
    #[inline]
    pub fn serialize_into(&self, value: &T, buffer: &mut Vec<u8>) -> Result<()> {
        let start = buffer.len();
        let written = self
            .write(value, buffer)
            .and_then(|position| self.label(position, |label| label.set(buffer, start)));
        written.inspect_err(|_| buffer.truncate(start))
    }

    /// A key or a value in the serializer's [`Framing`]. `None` is a tombstone.
    pub fn serialize_message(&self, value: Option<&T>) -> Result<Serialized> {
        let Some(value) = value else { return Ok(self.message(None)) };
        let (payload, position) = self.unlabelled(value)?;
        self.label(position, |label| self.message(Some((payload, label))))
    }

    /// As [`Serializer::serialize`], without blocking.
    pub async fn serialize_async(&self, value: &T) -> Result<Vec<u8>> {
        let (mut payload, position) = self.unlabelled(value)?;
        self.label_async(position, |label| label.set(&mut payload, 0)).await?;
        Ok(payload)
    }

    /// As [`Serializer::serialize_message`], without blocking.
    pub async fn serialize_message_async(&self, value: Option<&T>) -> Result<Serialized> {
        let Some(value) = value else { return Ok(self.message(None)) };
        let (payload, position) = self.unlabelled(value)?;
        self.label_async(position, |label| self.message(Some((payload, label)))).await
    }

    /// Appends a payload whose id is still to be set, and returns the position of its schema.
    #[inline]
    fn write(&self, value: &T, out: &mut Vec<u8>) -> Result<usize> {
        SchemaId::Id(0).write(out);
        let position = F::write(&self.state, value, out, &self.limits);
        self.labeller.counting.look_at(&position);
        position
    }

    fn unlabelled(&self, value: &T) -> Result<(Vec<u8>, usize)> {
        let mut position = 0;
        let payload = with_scratch(|out| self.write(value, out).map(|written| position = written))?;
        Ok((payload, position))
    }

    #[inline]
    fn label<R>(&self, position: usize, apply: impl FnOnce(&Label) -> R) -> Result<R> {
        let loaded;
        let label = match self.labels.settled(position) {
            Some(label) => label,
            None => {
                loaded = self.load(position)?;
                &loaded
            }
        };
        label.tally.count();
        Ok(apply(label))
    }

    #[inline(never)]
    fn load(&self, position: usize) -> Result<Arc<Label>> {
        let label =
            self.labels.get(position, self.labeller.label(F::written(&self.state, position)));
        self.labeller.counting.look_at(&label);
        label
    }

    async fn label_async<R>(&self, position: usize, apply: impl FnOnce(&Label) -> R) -> Result<R> {
        if self.labels.settled(position).is_none() {
            let (labeller, written) = (self.labeller.clone(), F::written(&self.state, position));
            let label =
                self.labels.get_async(position, async move { labeller.label(written).await });
            let label = label.await;
            self.labeller.counting.look_at(&label);
            label?;
        }
        // A serializer forgets no label.
        self.label(position, apply)
    }

    fn message(&self, content: Option<(Vec<u8>, &Label)>) -> Serialized {
        let mut message =
            Serialized { topic: Arc::clone(&self.labeller.topic), payload: None, header: None };
        if let Some((mut payload, label)) = content {
            let Labeller { framing, part, .. } = self.labeller;
            if let Some(mut header) = label.in_header.clone() {
                header
                    .extend(payload.drain(..USUAL_PREFIX + F::locator_length()).skip(USUAL_PREFIX));
                message.header = Some((framing.header_name(part), header));
            } else {
                label.set(&mut payload, 0);
            }
            message.payload = Some(payload);
        }
        message
    }
}

impl<T, F: Writes<T>> Clone for Serializer<T, F> {
    fn clone(&self) -> Self {
        Self {
            state: Arc::clone(&self.state),
            labeller: self.labeller.clone(),
            labels: Arc::clone(&self.labels),
            ..*self
        }
    }
}

impl<T, F: Writes<T>> fmt::Debug for Serializer<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Labeller { topic, part, strategy, policy, .. } = &self.labeller;
        f.debug_struct("Serializer")
            .field("topic", topic)
            .field("part", part)
            .field("strategy", strategy)
            .field("policy", policy)
            .finish_non_exhaustive()
    }
}
