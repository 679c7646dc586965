import type { Schemas } from "@/api/client";
import { atPassage, links } from "@/lib/links";

type Kind = Schemas["Hit"]["kind"];
type Found = Pick<Schemas["Hit"], "id" | "layer"> & { snippet?: string };

const LINKS: Record<Kind, (found: Found) => string> = {
  meta: ({ layer, id, snippet }) => atPassage(links.meta(layer ?? "card", id), layer === "origin" ? snippet : ""),
  position: ({ id }) => links.meta("issue", id.replace(/#p\d+$/, "")),
  passage: ({ id, snippet }) => atPassage(links.source(id), snippet),
  work: ({ id }) => links.work(id),
  user: () => links.settings("people"),
  memory: ({ id }) => links.memory({ id }),
  note: ({ id }) => links.memory({ id }),
  // Search writes an id as HOLDER#NUMBER.
  round: ({ id }) => links.round(id.replace(/.*#/, "")),
  chat: ({ id, snippet }) => atPassage(links.savedConversation(id), snippet),
};

export const hitLink = (hit: Found & { kind: Kind }) => LINKS[hit.kind](hit);

/** A brief calls an object by its layer, and anything else by its kind. */
export const kindOf = (name: string) => (Object.hasOwn(LINKS, name) ? (name as Kind) : "meta");

/** A citation is `KIND:ID`, where it names a memory or a round. */
export function citationLink(text: string) {
  const [, kind, id = ""] = /^(memory|round):(\S+)$/.exec(text) ?? [];
  return kind && hitLink({ kind: kind as Kind, id });
}
