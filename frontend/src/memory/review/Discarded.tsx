import { useAction, useGet } from "@/api/queries";
import { Button } from "@/ui/button";
import { Patch } from "@/ui/patch";
import { useMessages } from "./messages";
import { act } from "./queue";

/** Lists the latest discarded proposals. Restoring one puts it back in the queue. */
export function Discarded() {
  const t = useMessages();
  const discarded = useGet("/api/review/items", { params: { query: { discarded: true, context: false } } }).data;
  const restore = useAction((id: string) => act(id, { action: "restore" }));
  if (!discarded?.total) return null;
  return (
    <details className="max-h-[50%] shrink-0 overflow-y-auto border-t px-4 py-2">
      <summary className="cursor-pointer text-muted-foreground text-xs">{t.discarded(discarded.total)}</summary>
      {discarded.items.map(({ id, title, text, by, discarded_by }) => (
        <section key={id} className="mx-auto mt-4 grid max-w-4xl grid-cols-1 gap-2">
          <p className="flex flex-wrap items-center gap-2">
            <span className="wrap-anywhere font-medium">{title}</span>
            <span className="mr-auto text-muted-foreground text-xs">{t.discardedBy(by, discarded_by ?? "")}</span>
            <Button size="sm" busy={restore.isPending} onClick={() => restore.mutate(id)}>
              {t.restore}
            </Button>
          </p>
          <Patch patch={text} />
        </section>
      ))}
    </details>
  );
}
