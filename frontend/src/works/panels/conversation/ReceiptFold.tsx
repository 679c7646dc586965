import { nameOf } from "@/lib/paths";
import { Badge } from "@/ui/badges";
import { Items } from "../told/Items";
import { useMessages } from "../told/messages";
import type { Receipt } from "./entries";
import { Fold } from "./ToolCalls";

const WARNINGS: Receipt["kind"][] = ["correction", "refusal", "history"];

/** What the agent was told at this point. */
export function ReceiptFold({ receipt: { id, kind, items, work } }: { receipt: Receipt }) {
  const t = useMessages();
  if (!items.length) return null;
  const summary = (
    <>
      <Badge tone={WARNINGS.includes(kind) ? "warning" : "primary"}>{t.receipts[kind]}</Badge>
      <span className="flex-1 truncate">{items.flatMap(({ path }) => (path ? nameOf(path) : [])).join(" · ")}</span>
    </>
  );
  return (
    <Fold id={`receipt ${id}`} calls={[]} summary={summary}>
      <Items items={items} work={work ?? undefined} />
    </Fold>
  );
}
