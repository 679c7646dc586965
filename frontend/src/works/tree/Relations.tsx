import { X } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { useWords } from "@/lib/words";
import { useRunningWorks, WorkSelect } from "@/references/WorkSelect";
import { IconButton } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Field } from "@/ui/field";
import { List, Row } from "@/ui/page";
import { useFamily } from "../panels/useFamily";
import { useMessages } from "./messages";

type Props = {
  work?: string;
  parent: string;
  after: string[];
  setParent: (parent: string) => void;
  setAfter: (after: string[]) => void;
};

/** A work's parent, and the works that it waits on. */
export function RelationFields({ work = "", parent, after, setParent, setAfter }: Props) {
  const [t, { goalOf }] = [useMessages(), useFamily(work)];
  if (!useRunningWorks()?.length) return null;
  return (
    <>
      <Field label={t.parent}>
        <WorkSelect
          none={t.noParent}
          except={[work]}
          value={parent}
          onChange={(event) => setParent(event.target.value)}
        />
      </Field>
      <Field label={t.after} hint={t.afterHint}>
        <WorkSelect
          none={t.chooseWork}
          except={[work, ...after]}
          value=""
          onChange={(event) => setAfter([...after, event.target.value])}
        />
      </Field>
      {after.length > 0 && (
        <List aria-label={t.after} className="-mt-2">
          {after.map((id) => (
            <Row key={id} className="py-0 pr-1">
              <span className="flex-1 truncate">{goalOf(id)}</span>
              <IconButton label={t.remove(goalOf(id))} onClick={() => setAfter(after.filter((each) => each !== id))}>
                <X />
              </IconButton>
            </Row>
          ))}
        </List>
      )}
    </>
  );
}

/** Sends only what was changed here. */
export function RelationsDialog({
  work,
  title,
  onClose,
}: {
  work: Schemas["Work"];
  title: string;
  onClose: () => void;
}) {
  const [[parent, setParent], [after, setAfter]] = [useState<string>(), useState<string[]>()];
  const save = useAction(
    () => api("patch", "/api/works/{work_id}", { params: { path: { work_id: work.id } }, body: { parent, after } }),
    { inline: true, onDone: onClose },
  );
  return (
    <FormDialog title={title} submit={useWords().save} action={save} onSubmit={save.mutate} onClose={onClose}>
      <RelationFields
        work={work.id}
        parent={parent ?? work.parent ?? ""}
        after={after ?? work.after}
        {...{ setParent, setAfter }}
      />
    </FormDialog>
  );
}
