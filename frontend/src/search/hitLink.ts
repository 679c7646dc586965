import type { Schemas } from "@/api/client";
import { links } from "@/lib/links";

export function hitLink({ kind, id, layer }: Pick<Schemas["Hit"], "kind" | "id" | "layer">) {
  if (layer) return links.meta(layer, id);
  if (kind === "work") return links.work(id);
  if (kind === "user") return links.settings("people");
  if (kind !== "round") return links.memory({ id });
  // A round is `HOLDER#ROUND`. Its holder is a saved conversation, or a worklet, whose id starts with its work's.
  const [holder = ""] = id.split("#");
  const work = /^(.+)-w\d+$/.exec(holder)?.[1];
  return work
    ? links.work(work, { worklet: holder, panel: "conversation", round: id.slice(holder.length + 1) })
    : links.conversations(holder);
}
