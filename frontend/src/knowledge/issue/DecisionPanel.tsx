import { Gavel } from "lucide-react";
import { Markdown } from "@/ui/markdown";
import { Byline } from "../Byline";
import { MetaLink } from "../MetaLink";
import type { Decision, Position } from "./issue";
import { useMessages } from "./messages";

export function DecisionPanel({ decision, positions }: { decision: Decision; positions: Position[] }) {
  const t = useMessages();
  const claim = positions.find(({ id }) => id === decision.position)?.claim ?? decision.position;
  return (
    <section
      aria-label={t.decision}
      className="grid grid-cols-1 gap-1.5 rounded-b-xl border-success/25 border-t bg-success/5 px-5 py-4"
    >
      <div className="flex items-center gap-1.5 font-medium text-success text-xs">
        <Gavel className="size-3.5" />
        <span className="mr-auto">{t.decision}</span>
        <Byline by={decision.by} at={decision.date} />
      </div>
      <p className="wrap-anywhere font-semibold text-[15px] leading-snug">{claim}</p>
      {decision.verdict && <Markdown text={decision.verdict} className="text-muted-foreground" />}
      {decision.card && (
        <p className="mt-1 flex items-center gap-1.5 text-xs">
          <span className="shrink-0 text-muted-foreground">{t.wrote}</span>
          <MetaLink layer="card" path={decision.card} />
        </p>
      )}
    </section>
  );
}
