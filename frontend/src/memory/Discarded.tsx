import { api } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { defineMessages } from "@/lib/i18n";
import { Button } from "@/ui/button";
import { Patch } from "@/ui/patch";

const useMessages = defineMessages({
  en: {
    title: (count: number) => `Discarded proposals (${count})`,
    about: (by: string, discarder: string) => `Proposed by ${by}, discarded by ${discarder}`,
    restore: "Restore",
  },
  zh: {
    title: (count: number) => `已丢弃的提议（${count}）`,
    about: (by: string, discarder: string) => `${by} 提议，${discarder} 丢弃`,
    restore: "恢复",
  },
});

/** The latest proposals that were discarded. Restoring one puts it back in the queue. */
export function Discarded() {
  const t = useMessages();
  const discarded = useGet("/api/review/items", { params: { query: { discarded: true } } }).data;
  const restore = useAction((item_id: string) =>
    api("post", "/api/review/items/{item_id}", { params: { path: { item_id } }, body: { ruling: "restore" } }),
  );
  if (!discarded?.total) return null;
  return (
    <details className="max-h-[50%] shrink-0 overflow-y-auto border-t px-4 py-2">
      <summary className="cursor-pointer text-muted-foreground text-xs">{t.title(discarded.total)}</summary>
      {discarded.items.map(({ id, title, text, by, discarded_by }) => (
        <section key={id} className="mx-auto mt-4 grid max-w-4xl grid-cols-1 gap-2">
          <p className="flex flex-wrap items-center gap-2">
            <span className="wrap-anywhere font-medium">{title}</span>
            <span className="mr-auto text-muted-foreground text-xs">{t.about(by, discarded_by ?? "")}</span>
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
