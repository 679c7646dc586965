import { useParam } from "@/lib/params";
import { BackButton } from "@/memory/Split";
import { Loaded } from "@/ui/feedback";
import { ShowMore } from "@/ui/more";
import { Tabs } from "@/ui/tabs";
import { Rounds } from "@/works/panels/conversation/Conversation";
import { Receipt } from "@/works/panels/told/Told";
import { useReceipts } from "@/works/panels/told/useReceipts";
import { useMessages } from "./messages";

const TABS = ["rounds", "receipts"] as const;

export function OwnConversation({ id, title, onClose }: { id: string; title: string; onClose: () => void }) {
  const [t, [tab, setTab]] = [useMessages(), useParam("tab")];
  const receipts = useReceipts({ conversation: id }, 200);
  return (
    <section aria-label={title} className="flex min-w-0 flex-1 flex-col">
      <header className="flex min-h-10 items-center gap-1 px-3">
        <BackButton onClick={onClose} />
        <h2 className="truncate font-semibold">{title}</h2>
      </header>
      <Tabs
        label={title}
        tabs={TABS.map((each) => ({ id: each, label: t.tabs[each] }))}
        value={tab === "receipts" ? tab : "rounds"}
        onChange={setTab}
        className="flex-1"
        listClassName="px-3"
      >
        {tab === "receipts" ? (
          <div className="flex min-h-0 flex-1 flex-col gap-2 overflow-y-auto p-3">
            <Loaded query={receipts}>
              {(all) =>
                all.length ? (
                  all.map((receipt) => <Receipt key={receipt.id} receipt={receipt} />)
                ) : (
                  <p className="text-muted-foreground">{t.nothingGiven}</p>
                )
              }
            </Loaded>
            <ShowMore query={receipts} />
          </div>
        ) : (
          <Rounds of={{ conversation: id }} receipts={receipts.data} />
        )}
      </Tabs>
    </section>
  );
}
