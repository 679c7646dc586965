import { X } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { isEnter } from "@/lib/keys";
import { links } from "@/lib/links";
import { useWords } from "@/lib/words";
import { useRunningWorks, WorkSelect } from "@/references/WorkSelect";
import { IconButton } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Field, Textarea } from "@/ui/field";
import { List, Row } from "@/ui/page";
import { useMessages } from "./messages";

export function NewWorkDialog({ parent: suggested = "", onClose }: { parent?: string; onClose: () => void }) {
  const [t, words, navigate] = [useMessages(), useWords(), useNavigate()];
  const [goal, setGoal] = useState("");
  const [parent, setParent] = useState(suggested);
  const [after, setAfter] = useState<string[]>([]);
  const running = useRunningWorks() ?? [];
  const awaited = running.filter(({ id }) => after.includes(id));
  const create = useAction(() => api("post", "/api/works", { body: { goal, parent: parent || null, after } }), {
    inline: true,
    onDone: (work) => {
      onClose();
      navigate(links.work(work.id));
    },
  });

  return (
    <FormDialog title={t.newWork} submit={words.create} action={create} onSubmit={create.mutate} onClose={onClose}>
      <Field label={t.goal} hint={t.goalHint}>
        <Textarea
          required
          value={goal}
          placeholder={t.goalExample}
          onChange={(event) => setGoal(event.target.value)}
          onKeyDown={(event) => {
            if (!isEnter(event) || event.shiftKey || event.ctrlKey || event.metaKey) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
      </Field>
      {running.length > 0 && (
        <>
          <Field label={t.parent}>
            <WorkSelect none={t.noParent} value={parent} onChange={(event) => setParent(event.target.value)} />
          </Field>
          <Field label={t.after} hint={t.afterHint}>
            <WorkSelect
              none={t.chooseWork}
              except={after}
              value=""
              onChange={(event) => setAfter([...after, event.target.value])}
            />
          </Field>
        </>
      )}
      {awaited.length > 0 && (
        <List aria-label={t.after} className="-mt-2">
          {awaited.map((work) => (
            <Row key={work.id} className="py-0 pr-1">
              <span className="flex-1 truncate">{work.goal}</span>
              <IconButton label={t.remove(work.goal)} onClick={() => setAfter(after.filter((id) => id !== work.id))}>
                <X />
              </IconButton>
            </Row>
          ))}
        </List>
      )}
    </FormDialog>
  );
}
