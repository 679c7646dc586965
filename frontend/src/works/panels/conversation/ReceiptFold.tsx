import { nameOf } from "@/lib/paths";
import { Badge } from "@/ui/badges";
import { Items } from "../told/Items";
import { useMessages } from "../told/messages";
import type { Receipt } from "./entries";
import { Fold } from "./ToolCalls";

/** What the agent was told at this point. */
export function ReceiptFold({ receipt: { id, kind, items, work } }: { receipt: Receipt }) {
  const t = useMessages();
  if (!items.length) return null;
  const summary = (
    <>
      <Badge tone={kind === "correction" || kind === "refusal" ? "warning" : "primary"}>{t.receipts[kind]}</Badge>
      <span className="flex-1 truncate">{items.flatMap(({ path }) => (path ? nameOf(path) : [])).join(" · ")}</span>
    </>
  );
  return (
    <Fold id={`receipt ${id}`} calls={[]} summary={summary}>
      <Items items={items} work={work ?? undefined} />
    </Fold>
  );
}
