import type { Schemas } from "@/api/client";
import { Badge } from "@/ui/badges";
import { Loaded } from "@/ui/feedback";
import { ShowMore } from "@/ui/more";
import { Section } from "@/ui/page";
import { Time } from "@/ui/time";
import { Items } from "./Items";
import { useMessages } from "./messages";
import { Preview } from "./Preview";
import { useReceipts } from "./useReceipts";

const PAGE = 20;

export function Told({ work, worklet }: { work: string; worklet?: string }) {
  const t = useMessages();
  const receipts = useReceipts({ work }, PAGE);
  const own = receipts.data?.filter((receipt) => receipt.worklet === worklet) ?? [];
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-5 overflow-y-auto p-3">
      <Section title={own.length ? t.told : t.toldAll}>
        <Loaded query={receipts}>
          {(all) =>
            all.length ? (
              (own.length ? own : all).map((receipt) => <Receipt key={receipt.id} receipt={receipt} />)
            ) : (
              <p className="text-muted-foreground">{t.nothingYet}</p>
            )
          }
        </Loaded>
        <ShowMore query={receipts} />
      </Section>
      <Preview work={work} />
    </div>
  );
}

export function Receipt({ receipt }: { receipt: Schemas["Receipt"] }) {
  const t = useMessages();
  return (
    <article className="rounded-lg border bg-card">
      <header className="flex items-center gap-2 border-b px-3 py-1.5 text-muted-foreground text-xs">
        <Badge tone={receipt.kind === "correction" ? "warning" : "neutral"}>{t.receipts[receipt.kind]}</Badge>
        <span className="flex-1 truncate">
          {receipt.agent} · {t.tokens(receipt.tokens)}
        </span>
        <Time at={receipt.ts} />
      </header>
      {receipt.items.length ? (
        <Items items={receipt.items} work={receipt.work ?? undefined} />
      ) : (
        <p className="p-3 text-muted-foreground">{t.noItems}</p>
      )}
    </article>
  );
}
