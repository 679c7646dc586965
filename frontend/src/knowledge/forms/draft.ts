/** A draft is the content of a form. This module builds drafts, and turns them into write requests. */

import type { Schemas } from "@/api/client";
import { nameOf, parentOf } from "@/lib/paths";
import { isRecord } from "@/lib/values";
import { type FileRule, mainRule, nameFrom, PLAIN_FILE, type Protocol, placingOf, ruleOf } from "./schema";

export type File = Schemas["ParsedFile"];
export type Files = Record<string, File>;
export type Version = { rev: string; files: Files };
/** `base` is the version that the edit began from; a new object has none. */
export type Draft = { folder: string; name: string; reason: string; files: Files; base: Version | null };

export const newFile = (rule: FileRule): File => ({ pattern: rule.pattern, ...rule.parsed_template });

export function newDraft(protocol: Protocol, folder: string): Draft {
  const rules = protocol.files.filter((rule) => rule.fixed && (rule.required || rule === mainRule(protocol)));
  const files = Object.fromEntries(rules.map((rule) => [rule.example, newFile(rule)]));
  return { folder, name: "", reason: "", files, base: null };
}

export const draftOf = (path: string, base: Version): Draft => ({
  folder: parentOf(path),
  name: nameOf(path),
  reason: "",
  files: base.files,
  base,
});

/** Puts a draft at its object's current path. A newer revision with the same files, as after a move, is no conflict. */
export const followed = (draft: Draft, path: string, latest?: Version): Draft => ({
  ...draft,
  folder: parentOf(path),
  name: nameOf(path),
  base: latest && same(latest.files, draft.base?.files) ? latest : draft.base,
});

/** An issue that is given no name is named after its question. */
export function chosenName(protocol: Protocol, draft: Draft) {
  const question = protocol.layer === "issue" ? draft.files["readme.md"]?.fields.question : "";
  return draft.name.trim() || nameFrom(String(question ?? ""));
}

export const pathOf = (protocol: Protocol, draft: Draft) =>
  [...draft.folder.split("/").filter((name) => name.trim()), chosenName(protocol, draft)].join("/");

/** Removes blank entries at any depth. Returns null if nothing is left. */
export function pruned(value: unknown): unknown {
  if (Array.isArray(value)) {
    const entries = value.map(pruned).filter((entry) => entry !== null);
    return entries.length ? entries : null;
  }
  if (!isRecord(value)) return value === "" ? null : (value ?? null);
  const entries = Object.entries(value)
    .map(([name, entry]) => [name, pruned(entry)])
    .filter(([, entry]) => entry !== null);
  return entries.length ? Object.fromEntries(entries) : null;
}

export const same = (a: unknown, b: unknown) => JSON.stringify(pruned(a)) === JSON.stringify(pruned(b));

/** Removes blank rows before a save, so that the list indexes in a validation error match the rows on the screen. */
export function tidied(draft: Draft): Draft {
  const tidy = (file: File) => ({ ...file, fields: (pruned(file.fields) ?? {}) as File["fields"] });
  return { ...draft, files: Object.fromEntries(Object.entries(draft.files).map(([name, file]) => [name, tidy(file)])) };
}

/** Builds the write request. It includes only what changed, so that everything else stays as it is stored. */
export function writeOf(protocol: Protocol, { files, base, reason }: Draft): Schemas["MetaWrite"] {
  if (protocol.layer === "origin") return { content: files[PLAIN_FILE.example]?.body ?? "", reason };
  const edits = Object.entries(files).flatMap(([name, file]) => {
    const before = base?.files[name];
    if (before && same(before, file)) return [];
    const names = Object.keys({ ...(before ?? newFile(ruleOf(protocol, file.pattern))).fields, ...file.fields });
    const changed = names.filter((field) => !before || !same(before.fields[field], file.fields[field]));
    const fields = Object.fromEntries(changed.map((field) => [field, file.fields[field] ?? null]));
    return [[name, { fields, body: file.body === before?.body ? null : file.body }]];
  });
  const removed = Object.keys(base?.files ?? {}).filter((name) => !files[name]);
  return {
    edits: Object.fromEntries(edits),
    files: Object.fromEntries(removed.map((name) => [name, null])),
    base_rev: base?.rev,
    reason,
  };
}

/** Returns whether the form has a field beside which this validation error can be shown. */
export function hasField(protocol: Protocol, { files }: Draft, { file = "", field = [] }: Schemas["Fault"]) {
  const rule = protocol.files.find(({ pattern }) => pattern === files[file]?.pattern);
  return Boolean(rule) && (!field[0] || placingOf(protocol.layer, field[0]) !== "kept");
}

/** Returns the files with one of them replaced, or removed if `file` is undefined. */
export function withFile(files: Files, name: string, file: File | undefined): Files {
  const { [name]: _, ...others } = files;
  return file ? { ...files, [name]: file } : others;
}
