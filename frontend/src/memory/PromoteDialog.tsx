import { useState } from "react";
import { useNavigate } from "react-router";
import { api, type Schemas } from "@/api/client";
import { splitList, useEdit } from "@/editing/useEdit";
import { links } from "@/lib/links";
import { PathInput } from "@/references/PathInput";
import { FormDialog } from "@/ui/dialog";
import { Field, LiteralInput, Textarea } from "@/ui/field";
import { toast } from "@/ui/toast";
import { atMemory, readMemory } from "./MemoryDialog";
import { useMessages } from "./messages";

type Memory = Schemas["Memory"];

/** Writes a card from a memory, with a rule if a pattern is given. Every field may be left as it is. */
export function PromoteDialog({ memory, onClose }: { memory: Memory; onClose: () => void }) {
  const [t, navigate] = [useMessages(), useNavigate()];
  const [path, setPath] = useState("");
  const [forbid, setForbid] = useState("");
  const send = ({ text, paths }: { text?: string; paths?: string }, { rev }: Memory) =>
    api("post", "/api/memories/{memory_id}/promote", {
      ...atMemory(memory),
      body: {
        card: path.trim() || null,
        text,
        paths: paths === undefined ? undefined : splitList(paths),
        forbid: forbid.split("\n").filter((line) => line.trim()),
        base_rev: rev,
        insist: false,
      },
    });
  const { bind, action, comparison } = useEdit({
    stored: memory,
    read: () => readMemory(memory),
    valuesOf: ({ content, paths = [] }) => ({ text: content, paths: paths.join(", ") }),
    labels: { text: t.texts.promote, paths: t.files },
    prose: "text",
    lists: ["paths"],
    write: send,
    unedited: (shown) => send({}, shown),
    onDone: (card) => {
      const open = card && { label: t.open, onClick: () => navigate(links.meta("card", card.path)) };
      toast(t.done.promote, { action: open });
      onClose();
    },
  });
  return (
    <FormDialog
      title={t.actions.promote}
      description={t.reachesGit}
      submit={t.actions.promote}
      action={action}
      onSubmit={action.mutate}
      onClose={onClose}
    >
      <Field label={t.paths.promote} hint={t.pathHint}>
        <PathInput leaf="" placeholder={t.pathExample} value={path} onChange={setPath} />
      </Field>
      <Field label={t.texts.promote}>
        <Textarea required {...bind("text")} />
      </Field>
      <Field label={t.files} hint={t.filesHint}>
        <LiteralInput {...bind("paths")} />
      </Field>
      <Field label={t.forbid} hint={t.forbidHint}>
        <Textarea
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
          className="min-h-8 font-mono"
          value={forbid}
          onChange={(event) => setForbid(event.target.value)}
        />
      </Field>
      {comparison}
    </FormDialog>
  );
}
