//! JSON Schemas for the dates and times of `jiff`, which has none. Name one in `#[schemars(with = "…")]`.

use schemars::JsonSchema;

#[derive(JsonSchema)]
#[schemars(with = "String", inline, extend("format" = "date"))]
pub struct Day;

#[derive(JsonSchema)]
#[schemars(with = "String", inline, extend("format" = "date-time"))]
pub struct Time;
