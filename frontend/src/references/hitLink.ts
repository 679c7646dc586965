import type { Schemas } from "@/api/client";
import { links } from "@/lib/links";

type Kind = Schemas["Hit"]["kind"];
type Found = Pick<Schemas["Hit"], "id" | "layer">;

const LINKS: Record<Kind, (found: Found) => string> = {
  meta: ({ layer, id }) => links.meta(layer ?? "card", id),
  position: ({ id }) => links.meta("issue", id.replace(/#p\d+$/, "")),
  passage: ({ id }) => links.source(id),
  work: ({ id }) => links.work(id),
  user: () => links.settings("people"),
  memory: ({ id }) => links.memory({ id }),
  note: ({ id }) => links.memory({ id }),
  round: ({ id }) => roundLink(id),
};

export const hitLink = (hit: Found & { kind: Kind }) => LINKS[hit.kind](hit);

/** A brief calls an object by its layer, and anything else by its kind. */
export const kindOf = (name: string) => (Object.hasOwn(LINKS, name) ? (name as Kind) : "meta");

/** A round is `HOLDER#ROUND`. Its holder is a saved conversation, or a worklet, whose id starts with its work's. */
function roundLink(id: string) {
  const [holder = ""] = id.split("#");
  const work = /^(.+)-w\d+$/.exec(holder)?.[1];
  return work
    ? links.work(work, { worklet: holder, panel: "conversation", round: id.slice(holder.length + 1) })
    : links.conversations(holder);
}
