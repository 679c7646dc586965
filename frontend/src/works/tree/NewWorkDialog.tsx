import { X } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { isEnter } from "@/lib/keys";
import { links } from "@/lib/links";
import { useWords } from "@/lib/words";
import { IconButton } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Field, Select, Textarea } from "@/ui/field";
import { List, Row } from "@/ui/page";
import { useMessages } from "./messages";
import { type Line, outline } from "./outline";

const option = ({ work, level }: Line) => (
  <option key={work.id} value={work.id}>
    {"\u2003".repeat(level - 1) + work.goal.slice(0, 120)}
  </option>
);

export function NewWorkDialog({ parent: suggested = "", onClose }: { parent?: string; onClose: () => void }) {
  const [t, words, navigate] = [useMessages(), useWords(), useNavigate()];
  const [goal, setGoal] = useState("");
  const [parent, setParent] = useState(suggested);
  const [after, setAfter] = useState<string[]>([]);
  const forest = useGet("/api/works", { params: { query: { status: "running" } } }).data ?? [];
  const running = outline(forest).filter(({ work }) => work.status === "running");
  const awaited = running.filter(({ work }) => after.includes(work.id));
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
            <Select value={parent} onChange={(event) => setParent(event.target.value)}>
              <option value="">{t.noParent}</option>
              {running.map(option)}
            </Select>
          </Field>
          <Field label={t.after} hint={t.afterHint}>
            <Select value="" onChange={(event) => setAfter([...after, event.target.value])}>
              <option value="">{t.chooseWork}</option>
              {running.filter((line) => !awaited.includes(line)).map(option)}
            </Select>
          </Field>
        </>
      )}
      {awaited.length > 0 && (
        <List aria-label={t.after} className="-mt-2">
          {awaited.map(({ work }) => (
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
