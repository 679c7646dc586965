import { Plus } from "lucide-react";
import { useState } from "react";
import { useGet } from "@/api/queries";
import { useKeys } from "@/lib/keys";
import { Kbd } from "@/ui/badges";
import { Button } from "@/ui/button";
import { Loaded } from "@/ui/feedback";
import { PageBody, PageHeader } from "@/ui/page";
import { NewWorkDialog } from "@/works/tree/NewWorkDialog";
import { AllClear } from "./AllClear";
import { Blocked } from "./Blocked";
import { Changes } from "./Changes";
import { DoubtedCards, ToReview } from "./Doubts";
import { useMessages } from "./messages";
import { Inboxes, Unmanaged } from "./News";
import { NotifyButton } from "./NotifyButton";
import { canNotify } from "./notifications";

export function HomePage() {
  const [t, attention] = [useMessages(), useGet("/api/attention")];
  const [creating, setCreating] = useState(false);
  const create = () => setCreating(true);
  useKeys({ c: create });
  const actions = (
    <>
      {canNotify && <NotifyButton />}
      <Button size="sm" aria-keyshortcuts="c" onClick={create}>
        <Plus />
        {t.newWork}
        <Kbd aria-hidden>C</Kbd>
      </Button>
    </>
  );
  return (
    <>
      <PageHeader actions={actions}>
        <h1>{t.title}</h1>
      </PageHeader>
      <Loaded query={attention}>
        {({ blocked, failing, to_land, inboxes, review, changes_to_review, cards, cards_total, unmanaged }) => (
          <PageBody>
            <Blocked agents={blocked} />
            <Changes title={t.failing} works={failing} />
            <Changes title={t.toLand} works={to_land} />
            <ToReview {...review} changes={changes_to_review} />
            <DoubtedCards cards={cards} total={cards_total} />
            <Inboxes inboxes={inboxes} />
            <Unmanaged {...unmanaged} />
            {!(
              blocked.length ||
              failing.length ||
              to_land.length ||
              inboxes.length ||
              review.total ||
              changes_to_review ||
              cards_total ||
              unmanaged.count
            ) && <AllClear onNewWork={create} />}
          </PageBody>
        )}
      </Loaded>
      {creating && <NewWorkDialog onClose={() => setCreating(false)} />}
    </>
  );
}
