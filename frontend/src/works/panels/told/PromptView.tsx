import type { Schemas } from "@/api/client";
import { ItemLinks, Items } from "./Items";
import { useMessages } from "./messages";

/** Shows the exact text that a hook would give an agent for a prompt, and lists the weaker matches separately. */
export function PromptView({ brief: { items, weaker = [], given } }: { brief: Schemas["Brief"] }) {
  const t = useMessages();
  return (
    <>
      <section aria-label={t.given} className="divide-y rounded-lg border bg-card">
        {items.length ? (
          <>
            <figure className="grid grid-cols-1 gap-2 p-3 text-xs">
              <figcaption className="text-muted-foreground">{t.exactText}</figcaption>
              <pre className="wrap-anywhere whitespace-pre-wrap font-mono">{given}</pre>
            </figure>
            <Items items={items} />
          </>
        ) : (
          <p className="p-3">{t.toldNothing}</p>
        )}
      </section>
      {weaker.length > 0 && (
        <figure className="mt-2 grid grid-cols-1 gap-1.5">
          <figcaption className="text-muted-foreground text-xs">{t.weaker}</figcaption>
          <ItemLinks items={weaker} />
        </figure>
      )}
    </>
  );
}
