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
  // A round's id in a search result ends in `#NUMBER`, and the link needs only that number.
  round: ({ id }) => links.round(id.replace(/.*#/, "")),
  chat: ({ id, snippet }) => atPassage(links.savedConversation(id), snippet),
};

export const hitLink = (hit: Found & { kind: Kind }) => LINKS[hit.kind](hit);

/**
 * Converts a brief's name for an item to a kind of link. A brief names an object by its layer, which becomes "meta".
 */
export const kindOf = (name: string) => (Object.hasOwn(LINKS, name) ? (name as Kind) : "meta");

/** Returns the link for a citation of the form `memory:ID` or `round:ID`. */
export function citationLink(text: string) {
  const [, kind, id = ""] = /^(memory|round):(\S+)$/.exec(text) ?? [];
  return kind && hitLink({ kind: kind as Kind, id });
}
