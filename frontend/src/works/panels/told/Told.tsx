import { useInfiniteQuery } from "@tanstack/react-query";
import { api, type Schemas } from "@/api/client";
import { Badge } from "@/ui/badges";
import { Loaded } from "@/ui/feedback";
import { ShowMore } from "@/ui/more";
import { Section } from "@/ui/page";
import { Time } from "@/ui/time";
import { Items } from "./Items";
import { useMessages } from "./messages";
import { Preview } from "./Preview";

const ROUTE = "/api/works/{work_id}/receipts";
const PAGE = 20;

export function Told({ work, worklet }: { work: string; worklet?: string }) {
  const t = useMessages();
  const receipts = useInfiniteQuery({
    queryKey: [ROUTE, work],
    queryFn: ({ pageParam }) =>
      api("get", ROUTE, { params: { path: { work_id: work }, query: { limit: PAGE, before: pageParam } } }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => (page.length < PAGE ? undefined : page.at(-1)?.id),
    select: ({ pages }) => pages.flat(),
  });
  const own = receipts.data?.filter((receipt) => receipt.worklet === worklet) ?? [];
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-5 overflow-y-auto p-3">
      <Section title={own.length ? t.told : t.toldAll}>
        <Loaded query={receipts}>
          {(all) =>
            all.length ? (
              (own.length ? own : all).map((receipt) => <Receipt key={receipt.id} receipt={receipt} work={work} />)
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

function Receipt({ receipt, work }: { receipt: Schemas["Receipt"]; work: string }) {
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
        <Items items={receipt.items} work={work} />
      ) : (
        <p className="p-3 text-muted-foreground">{t.noItems}</p>
      )}
    </article>
  );
}
