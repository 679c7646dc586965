import { useState } from "react";
import { useGet } from "@/api/queries";
import { isEnter } from "@/lib/keys";
import { Loaded } from "@/ui/feedback";
import { Input } from "@/ui/field";
import { Section } from "@/ui/page";
import { Items } from "./Items";
import { useMessages } from "./messages";

const SUMMARY = "px-3 py-2 text-muted-foreground text-xs";

export function Preview({ work }: { work: string }) {
  const t = useMessages();
  const [q, ask] = useState("");
  const brief = useGet(
    "/api/works/{work_id}/recall",
    { params: { path: { work_id: work }, query: { q, explain: true } } },
    { keepPrevious: true },
  );
  return (
    <Section title={t.now}>
      <Input
        aria-label={t.question}
        placeholder={t.question}
        onKeyDown={(event) => isEnter(event) && ask(event.currentTarget.value)}
      />
      <Loaded query={brief}>
        {({ items, passed_over: passedOver = [], text, tokens }) => (
          <div className="divide-y rounded-lg border bg-card">
            {items.length ? (
              <Items items={items} work={work} />
            ) : (
              <p className="p-3 text-muted-foreground">{t.noMatch}</p>
            )}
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
        )}
      </Loaded>
    </Section>
  );
}
