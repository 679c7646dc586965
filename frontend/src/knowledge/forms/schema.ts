/** This module types a layer's `protocol`, which the API leaves untyped, and lays out the built-in layers' forms. */

import type { Schemas } from "@/api/client";

export type FieldSpec = {
  type: "string" | "text" | "number" | "bool" | "date" | "enum" | "ref" | "list" | "object";
  required?: boolean;
  label?: string;
  description?: string;
  values?: string[];
  layer?: string;
  item?: FieldSpec;
  fields?: Record<string, FieldSpec>;
};

export type FileRule = {
  pattern: string;
  /** This is the file's name. In a repeatable file's name, `{name}` marks the part that varies. */
  example: string;
  fixed: boolean;
  required: boolean;
  label?: string;
  name?: string;
  description?: string;
  parsed_template: { fields: Record<string, unknown>; body: string };
  format: { body: "markdown" | "text"; fields: Record<string, FieldSpec> };
};

export type Protocol = { layer: string; description: string; object: { name: string } | null; files: FileRule[] };

/** An origin text is edited as an object with this one file. */
export const PLAIN_FILE: FileRule = {
  pattern: "content",
  example: "content",
  fixed: true,
  required: true,
  parsed_template: { fields: {}, body: "" },
  format: { body: "markdown", fields: {} },
};

export function protocolOf(layer: Schemas["LayerInfo"]): Protocol {
  const protocol = layer.protocol as Protocol;
  return layer.name === "origin" ? { ...protocol, files: [PLAIN_FILE] } : protocol;
}

export const ruleOf = (protocol: Protocol, pattern: string | null | undefined) =>
  protocol.files.find((rule) => rule.pattern === pattern) ?? PLAIN_FILE;

export const mainRule = (protocol: Protocol) => protocol.files.find((rule) => rule.fixed);

/**
 * A `lead` field is shown above the name. Only the server writes a `kept` field, so a form neither shows nor changes
 * it.
 */
type Placing = "lead" | "shown" | "folded" | "kept";

const PLACINGS: Record<string, Record<string, Placing>> = {
  card: {
    links: "folded",
    issue: "folded",
    pinned: "folded",
    sources: "folded",
    anchors: "folded",
    anchored: "kept",
    paths: "folded",
    forbid: "folded",
    forbid_in: "kept",
    former_names: "kept",
    project: "folded",
    superseded_by: "folded",
    unreviewed: "kept",
  },
  issue: {
    question: "lead",
    summary: "folded",
    links: "folded",
    rank: "folded",
    verdict: "folded",
    decision: "kept",
    disputes: "kept",
    challenge: "kept",
    ids_used: "kept",
    id: "kept",
  },
};

export const placingOf = (layer: string, field: string): Placing => PLACINGS[layer]?.[field] ?? "shown";

/** Returns the part of a repeatable file's name that fills `{name}` in its rule. */
export function shortName(rule: FileRule, file: string) {
  const [before = "", after] = rule.example.split(/\{\w+\}/);
  const fits = after !== undefined && file.startsWith(before) && file.endsWith(after);
  return fits ? file.slice(before.length, file.length - after.length) : file;
}

const NAME_CHARACTERS = 60;

/** Makes a name from a sentence, by cutting it short and dropping the characters that a path cannot contain. */
export const nameFrom = (text: string) =>
  [...text.replace(/[\s/\\\p{C}]+/gu, " ").replace(/^[. ]+/, "")].slice(0, NAME_CHARACTERS).join("").trim();
