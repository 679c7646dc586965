import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { useParam } from "@/lib/params";
import { Tabs } from "@/ui/tabs";
import { Children } from "./children/Children";
import { Conversation } from "./conversation/Conversation";
import { Diff } from "./diff/Diff";
import { Inbox, useUnreadCount } from "./Inbox";
import { useMessages } from "./messages";
import { Timeline } from "./timeline/Timeline";
import { Told } from "./told/Told";
import { useFamily } from "./useFamily";

export function WorkPanels({ work, worklet }: { work: Schemas["Work"]; worklet?: Schemas["Worklet"] }) {
  const t = useMessages();
  const [asked, setPanel] = useParam("panel");
  const counts: Record<string, number> = {
    inbox: useUnreadCount(work.id),
    children: useFamily(work.id).children.length,
  };
  const panels: Record<string, ReactNode> = {
    conversation: <Conversation key={worklet?.id} work={work.id} worklet={worklet} />,
    inbox: <Inbox work={work} />,
    told: <Told work={work.id} worklet={worklet?.id} />,
    children: <Children work={work} worklet={worklet} />,
    timeline: <Timeline work={work.id} />,
    diff: <Diff of={work} worklet={worklet?.id} />,
  };
  const panel = Object.hasOwn(panels, asked) ? asked : !worklet && counts.children ? "children" : "conversation";
  return (
    <Tabs
      key={work.id}
      label={t.panels}
      tabs={Object.entries(t.tabs).map(([id, label]) => ({ id, label, count: counts[id] }))}
      value={panel}
      onChange={setPanel}
      className="h-full flex-1"
      listClassName="flex-wrap justify-between gap-x-1.5 gap-y-0 px-2.5 max-2xl:text-xs"
    >
      {panels[panel]}
    </Tabs>
  );
}
