import type { Schemas } from "@/api/client";
import { Items } from "./Items";
import { useMessages } from "./messages";

const SUMMARY = "px-3 py-2 text-muted-foreground text-xs";

export function BriefView({ brief, work }: { brief: Schemas["Brief"]; work: string }) {
  const [t, { items, passed_over: passedOver = [], text, tokens }] = [useMessages(), brief];
  return (
    <div className="divide-y rounded-lg border bg-card">
      {items.length ? <Items items={items} work={work} /> : <p className="p-3 text-muted-foreground">{t.noMatch}</p>}
      {passedOver.length > 0 && (
        <details>
          <summary className={SUMMARY}>{t.passedOver(passedOver.length)}</summary>
          <Items items={passedOver} work={work} />
        </details>
      )}
      <details>
        <summary className={SUMMARY}>
          {t.exactText} · {t.tokens(tokens)}
        </summary>
        <pre className="wrap-anywhere whitespace-pre-wrap px-3 pb-3 font-mono text-xs">{text}</pre>
      </details>
    </div>
  );
}
