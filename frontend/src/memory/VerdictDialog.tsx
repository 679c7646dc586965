import { useState } from "react";
import { useNavigate } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { PathInput } from "@/knowledge/forms/PathInput";
import { links } from "@/lib/links";
import { FormDialog } from "@/ui/dialog";
import { Field, Textarea } from "@/ui/field";
import { toast } from "@/ui/toast";
import { useMessages } from "./messages";

type Props = {
  memory: Schemas["Memory"];
  action: "edit" | "promote" | "issue" | "dispute";
  onDone: () => void;
  onClose: () => void;
};

/** The verdicts that need a path or some words. */
export function VerdictDialog({ memory, action, onDone, onClose }: Props) {
  const [t, navigate] = [useMessages(), useNavigate()];
  const [path, setPath] = useState(action === "dispute" ? (memory.contradicts ?? "") : "");
  const [text, setText] = useState(action === "issue" ? "" : memory.content);
  const review = useAction(
    () =>
      api("post", "/api/review/{memory_id}", {
        params: { path: { memory_id: memory.id } },
        body: { action, path: path || null, text: text || null },
      }),
    {
      inline: true,
      onDone: ({ issue, card }) => {
        const written = issue ? links.meta("issue", issue) : card && links.meta("card", card);
        toast(t.done[action], { action: written && { label: t.open, onClick: () => navigate(written) } });
        onDone();
      },
    },
  );
  return (
    <FormDialog
      title={action === "edit" ? t.edit : t.actions[action]}
      description={action === "edit" ? t.editErases : t.reachesGit}
      submit={action === "edit" ? t.saveAndKeep : t.actions[action]}
      action={review}
      onSubmit={review.mutate}
      onClose={onClose}
    >
      {action !== "edit" && (
        <Field label={t.paths[action]}>
          <PathInput
            required
            layer={action === "dispute" ? "card" : undefined}
            placeholder={t.pathExample}
            value={path}
            onChange={setPath}
          />
        </Field>
      )}
      <Field label={t.texts[action]} hint={action === "issue" && t.questionHint}>
        <Textarea required={action !== "issue"} value={text} onChange={(event) => setText(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
