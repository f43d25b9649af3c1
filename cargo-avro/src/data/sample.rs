//! `sample`: made-up values as lines of JSON.

use avro_wire::generic::Sampler;
use avro_wire::json::Transcoder;

use super::schema::no_schema;
use super::{bad_data, to_stdout};
use crate::arguments::Sample;

pub fn sample(request: &Sample) -> crate::failure::Result<()> {
    let schema = request.schema.load()?.ok_or_else(no_schema)?.schema;
    let transcoder =
        if request.plain { Transcoder::plain(&schema) } else { Transcoder::new(&schema) };
    to_stdout(|out, _| {
        let (mut sampler, mut datum) = (Sampler::new(&schema, request.seed), Vec::new());
        if request.edges {
            sampler = sampler.edges();
        }
        if let Some(now) = request.now {
            sampler = sampler.now(now.try_into().map_err(|error| bad_data("`--now`", &error))?);
        }
        (0..request.count).try_for_each(|_| {
            datum.clear();
            let printed =
                sampler.write(&mut datum).and_then(|()| transcoder.write_line(&datum, out));
            printed.map(drop).map_err(|error| bad_data("a sample", &error))
        })
    })
}
