import { X } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useEdit } from "@/editing/useEdit";
import { useWords } from "@/lib/words";
import { useRunningWorks, WorkSelect } from "@/references/WorkSelect";
import { Badge } from "@/ui/badges";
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

/** Shows the fields for a work's parent, and for the works that it waits on. */
export function RelationFields({ work = "", parent, after, setParent, setAfter }: Props) {
  const [t, { goalOf, isDropped }] = [useMessages(), useFamily(work)];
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
              {isDropped(id) && <Badge tone="danger">{t.dropped}</Badge>}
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

type DialogProps = { work: Schemas["Work"]; title: string; onClose: () => void };

/** Sends only the waits that were added and removed here, so that a teammate's changes remain. */
export function RelationsDialog({ work, title, onClose }: DialogProps) {
  const [t, words, { goalOf }] = [useMessages(), useWords(), useFamily(work.id)];
  const params = { path: { work_id: work.id } };
  // The value is true for each work that was added here, and false for each that was removed.
  const [waits, setWaits] = useState<Record<string, boolean>>({});
  const withEdits = (after: string[]) =>
    [...new Set([...after, ...Object.keys(waits)])].filter((id) => waits[id] ?? true);
  const edited = (isAdded: boolean) => Object.keys(waits).filter((id) => waits[id] === isAdded);
  const send = ({ parent }: { parent?: string }) =>
    api("patch", "/api/works/{work_id}", {
      params,
      body: { parent, add_after: edited(true), remove_after: edited(false) },
    });
  const { shown, bind, action, comparison } = useEdit({
    stored: work,
    read: () => api("get", "/api/works/{work_id}", { params }),
    valuesOf: ({ parent }) => ({ parent: parent ?? "" }),
    labels: { parent: t.parent },
    describe: (id) => (id ? goalOf(id) : t.noParent),
    write: send,
    unedited: () => send({}),
    onDone: onClose,
  });
  const [parent, after] = [bind("parent"), withEdits(shown.after)];
  function setAfter(next: string[]) {
    const toggled = [...after, ...next].filter((id) => after.includes(id) !== next.includes(id));
    setWaits({ ...waits, ...Object.fromEntries(toggled.map((id) => [id, next.includes(id)])) });
  }
  return (
    <FormDialog title={title} submit={words.save} action={action} onSubmit={action.mutate} onClose={onClose}>
      <RelationFields
        work={work.id}
        parent={parent.value}
        setParent={(value) => parent.onChange({ target: { value } })}
        {...{ after, setAfter }}
      />
      {comparison}
    </FormDialog>
  );
}
