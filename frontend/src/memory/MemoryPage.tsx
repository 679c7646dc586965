import { Plus } from "lucide-react";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { links } from "@/lib/links";
import { Button } from "@/ui/button";
import { PageHeader } from "@/ui/page";
import { Tabs } from "@/ui/tabs";
import { Memories } from "./Memories";
import { AddMemoryDialog } from "./MemoryDialog";
import { useMessages } from "./messages";
import { useWaiting } from "./review/queue";
import { Review } from "./review/Review";

const VIEWS = [
  { id: "memories", link: links.memory(), View: Memories },
  { id: "review", link: links.review, View: Review },
] as const;

const viewOf = (id?: string) => VIEWS.find((view) => view.id === id) ?? VIEWS[0];

export default function MemoryPage() {
  const [t, navigate, view] = [useMessages(), useNavigate(), viewOf(useParams()["*"])];
  const waiting = useWaiting().data?.total ?? 0;
  const [adding, setAdding] = useState(false);
  return (
    <>
      <PageHeader
        actions={
          <Button variant="primary" size="sm" onClick={() => setAdding(true)}>
            <Plus />
            {t.add}
          </Button>
        }
      >
        <h1>{t.title}</h1>
      </PageHeader>
      <Tabs
        label={t.title}
        tabs={VIEWS.map(({ id }) => ({ id, label: t.tabs[id], count: id === "review" ? waiting : undefined }))}
        value={view.id}
        onChange={(id) => navigate(viewOf(id).link)}
        className="flex-1"
        listClassName="px-4"
      >
        <view.View />
      </Tabs>
      {adding && (
        <AddMemoryDialog
          onClose={() => setAdding(false)}
          onDone={({ id }) => {
            setAdding(false);
            navigate(links.memory({ id }));
          }}
        />
      )}
    </>
  );
}
