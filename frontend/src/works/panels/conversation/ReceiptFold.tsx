import { Fragment } from "react";
import { Badge } from "@/ui/badges";
import { displayOf, Items } from "../told/Items";
import { useMessages } from "../told/messages";
import type { Receipt } from "./entries";
import { Fold } from "./ToolCalls";

const WARNINGS: Receipt["kind"][] = ["correction", "refusal", "history"];
// Only this many items are named: no more fit on the folded line, and naming a memory or a source costs a request.
const NAMED = 4;

/** Shows what the agent was given at this point in the conversation. */
export function ReceiptFold({ receipt: { id, kind, items, work } }: { receipt: Receipt }) {
  const t = useMessages();
  if (!items.length) return null;
  const summary = (
    <>
      <Badge tone={WARNINGS.includes(kind) ? "warning" : "primary"}>{t.receipts[kind]}</Badge>
      <span className="flex-1 truncate">
        {items
          .filter(({ kind }) => kind !== "inbox")
          .slice(0, NAMED)
          .map((item, index) => (
            <Fragment key={index}>
              {index > 0 && " · "}
              {displayOf(item).title}
            </Fragment>
          ))}
      </span>
    </>
  );
  return (
    <Fold id={`receipt ${id}`} calls={[]} summary={summary}>
      <Items items={items} work={work ?? undefined} />
    </Fold>
  );
}
