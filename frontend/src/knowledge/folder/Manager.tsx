import { Inbox } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { useWords } from "@/lib/words";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { ErrorNote } from "@/ui/feedback";
import { Field } from "@/ui/field";
import { Row } from "@/ui/page";
import { WorkLink } from "@/works/WorkLink";
import { useRunningWorks, WorkSelect } from "@/works/WorkSelect";
import { useMessages } from "../messages";

export function Manager({ path }: { path: string }) {
  const t = useMessages();
  const { data: manager, error } = useGet("/api/metas/manager", { params: { query: { path } } });
  const [choosing, setChoosing] = useState(false);
  const own = manager?.folder === path ? manager.work : null;
  return (
    <Row>
      <Inbox className="text-muted-foreground" />
      <ErrorNote error={error} />
      <p className="wrap-anywhere min-w-0 flex-1">
        {manager?.work ? (
          <>
            {t.managedBy} <WorkLink id={manager.work} /> {!own && t.inheritedFrom(manager.folder || t.knowledge)}
          </>
        ) : (
          manager && t.unmanaged
        )}
      </p>
      <Button size="sm" onClick={() => setChoosing(true)}>
        {t.setManager}
      </Button>
      {choosing && <ManagerDialog path={path} current={own ?? ""} onClose={() => setChoosing(false)} />}
    </Row>
  );
}

function ManagerDialog({ path, current, onClose }: { path: string; current: string; onClose: () => void }) {
  const [t, words, works] = [useMessages(), useWords(), useRunningWorks()];
  const [chosen, setChosen] = useState(current);
  // An archived manager is not among the choices.
  const work = works?.some(({ id }) => id === chosen) === false ? "" : chosen;
  const save = useAction(() => api("put", "/api/metas/manager", { body: { path, work: work || null } }), {
    inline: true,
    onDone: onClose,
  });
  return (
    <FormDialog
      title={t.setManager}
      description={t.managerHelp}
      submit={words.save}
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Field label={t.manager} hint={works?.length === 0 && t.noWorks}>
        <WorkSelect none={t.noManager} value={work} onChange={(event) => setChosen(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
