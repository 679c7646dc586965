import { useState } from "react";
import { useNavigate } from "react-router";
import type { Schemas } from "@/api/client";
import { useEdit } from "@/editing/useEdit";
import { links } from "@/lib/links";
import { PathInput } from "@/references/PathInput";
import { FormDialog } from "@/ui/dialog";
import { Field, Textarea } from "@/ui/field";
import { toast } from "@/ui/toast";
import { readMemory } from "../MemoryDialog";
import { useMessages } from "../messages";
import { act } from "./queue";

type Memory = Schemas["Memory"];
type Props = {
  memory: Memory;
  action: "promote" | "issue" | "dispute";
  suggestedPath?: string | null;
  onDone: () => void;
  onClose: () => void;
};

/** Asks for the details of a review verdict that writes to the metas. */
export function VerdictDialog({ memory, action, suggestedPath, onDone, onClose }: Props) {
  const [t, navigate] = [useMessages(), useNavigate()];
  const [path, setPath] = useState(suggestedPath ?? "");
  const textOf = ({ content }: Memory) => (action === "issue" ? "" : content);
  const send = (text: string | undefined, { rev }: Memory) => act(memory.id, { action, path, text, base_rev: rev });
  const review = useEdit({
    stored: memory,
    read: () => readMemory(memory),
    valuesOf: (each) => ({ text: textOf(each) }),
    labels: { text: t.texts[action] },
    prose: "text",
    write: ({ text }, latest) => send(text, latest),
    unedited: (shown) => send(textOf(shown), shown),
    onDone: (reviewed) => {
      const { issue, card } = reviewed ?? {};
      const written = issue ? links.meta("issue", issue) : card && links.meta("card", card);
      toast(t.done[action], { action: written && { label: t.open, onClick: () => navigate(written) } });
      onDone();
    },
  });
  return (
    <FormDialog
      title={t.actions[action]}
      description={t.reachesGit}
      submit={t.actions[action]}
      action={review.action}
      onSubmit={review.action.mutate}
      onClose={onClose}
    >
      <Field label={t.paths[action]}>
        <PathInput
          required
          leaf=""
          layer={action === "dispute" ? "card" : undefined}
          placeholder={t.pathExample}
          value={path}
          onChange={setPath}
        />
      </Field>
      <Field label={t.texts[action]} hint={action === "issue" && t.questionHint}>
        <Textarea required={action !== "issue"} {...review.bind("text")} />
      </Field>
      {review.comparison}
    </FormDialog>
  );
}
