import { Inbox } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { useEdit } from "@/editing/useEdit";
import { useWords } from "@/lib/words";
import { WorkLink } from "@/references/WorkLink";
import { useRunningWorks, WorkSelect } from "@/references/WorkSelect";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { ErrorNote } from "@/ui/feedback";
import { Field } from "@/ui/field";
import { Row } from "@/ui/page";
import { useMessages } from "../messages";

/** Returns the work that manages this very folder, or "" if it has no manager or only inherits one. */
const ownWork = (manager: Schemas["Manager"] | undefined, path: string) =>
  (manager?.folder === path && manager.work) || "";

export function Manager({ path }: { path: string }) {
  const t = useMessages();
  const { data: manager, error } = useGet("/api/metas/manager", { params: { query: { path } } });
  const [choosing, setChoosing] = useState(false);
  const own = ownWork(manager, path);
  const hasEnded = useRunningWorks()?.every(({ id }) => id !== manager?.work);
  return (
    <Row>
      <Inbox className="text-muted-foreground" />
      <ErrorNote error={error} />
      <p className="wrap-anywhere min-w-0 flex-1">
        {manager?.work ? (
          <>
            {t.managedBy} <WorkLink id={manager.work} /> {!own && t.inheritedFrom(manager.folder || t.knowledge)}{" "}
            {hasEnded && <span className="text-warning">{t.managerEnded}</span>}
          </>
        ) : (
          manager && t.unmanaged
        )}
      </p>
      <Button size="sm" onClick={() => setChoosing(true)}>
        {t.setManager}
      </Button>
      {choosing && <ManagerDialog path={path} current={own} onClose={() => setChoosing(false)} />}
    </Row>
  );
}

function ManagerDialog({ path, current, onClose }: { path: string; current: string; onClose: () => void }) {
  const [t, words, works] = [useMessages(), useWords(), useRunningWorks()];
  const { bind, action, comparison } = useEdit({
    stored: current,
    read: async () => ownWork(await api("get", "/api/metas/manager", { params: { query: { path } } }), path),
    valuesOf: (work) => ({ work }),
    labels: { work: t.manager },
    describe: (work) => works?.find(({ id }) => id === work)?.goal,
    write: ({ work }) => api("put", "/api/metas/manager", { body: { path, work: work || null } }),
    onDone: onClose,
  });
  return (
    <FormDialog
      title={t.setManager}
      description={t.managerHelp}
      submit={words.save}
      action={action}
      onSubmit={action.mutate}
      onClose={onClose}
    >
      <Field label={t.manager} hint={works?.length === 0 && t.noWorks}>
        <WorkSelect none={t.noManager} {...bind("work")} />
      </Field>
      {comparison}
    </FormDialog>
  );
}
