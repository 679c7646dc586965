import { useState } from "react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { isEnter } from "@/lib/keys";
import { links } from "@/lib/links";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Field, LiteralInput, Textarea } from "@/ui/field";
import { useMessages } from "./messages";
import { RelationFields } from "./Relations";

export function NewWorkDialog({ parent: suggested = "", onClose }: { parent?: string; onClose: () => void }) {
  const [t, words, navigate] = [useMessages(), useWords(), useNavigate()];
  const [goal, setGoal] = useState("");
  const [issue, setIssue] = useState("");
  const [parent, setParent] = useState(suggested);
  const [after, setAfter] = useState<string[]>([]);
  const body = { goal, issue: issue.trim() || null, parent: parent || null, after };
  const create = useAction(() => api("post", "/api/works", { body }), {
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
          required={!body.issue}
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
      <Field label={t.issue} hint={t.issueHint}>
        <LiteralInput inputMode="url" value={issue} onChange={(event) => setIssue(event.target.value)} />
      </Field>
      <RelationFields {...{ parent, after, setParent, setAfter }} />
    </FormDialog>
  );
}
