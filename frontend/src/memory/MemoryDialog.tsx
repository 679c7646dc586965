import { useId, useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Checkbox, Field, Input, Select, Textarea } from "@/ui/field";
import { useMessages } from "./messages";

type Memory = Schemas["Memory"];
type Props = { memory?: Memory; onDone: (saved: Memory) => void; onClose: () => void };

const LIFETIMES_IN_DAYS = [1, 7, 30, 90];

const draftOf = (memory?: Memory) => ({
  content: memory?.content ?? "",
  type: memory?.type ?? "semantic",
  tags: memory?.tags.join(", ") ?? "",
  project: memory?.project ?? "",
  ttl: memory?.expires_at ? "" : "never",
});
type Draft = ReturnType<typeof draftOf>;

const fieldsOf = (draft: Draft) => ({ ...draft, tags: draft.tags.split(/[,，]/).flatMap((tag) => tag.trim() || []) });

/** Only what was changed is sent, so that a teammate's edit of another field stands. */
const changesOf = (draft: Draft, first: Draft): Schemas["MemoryUpdate"] =>
  Object.fromEntries(
    Object.entries(fieldsOf(draft)).filter(([name]) => draft[name as keyof Draft] !== first[name as keyof Draft]),
  );

/** Edits `memory`, or else adds one. */
export function MemoryDialog({ memory, onDone, onClose }: Props) {
  const [t, words, projectList] = [useMessages(), useWords(), useId()];
  const projects = useGet("/api/projects").data;
  const [first] = useState(draftOf(memory));
  const [draft, setDraft] = useState(first);
  const [shared, setShared] = useState(false);
  const bind = (name: keyof Draft) => ({
    value: draft[name],
    onChange: (event: { target: { value: string } }) => setDraft({ ...draft, [name]: event.target.value }),
  });
  const save = useAction(
    () =>
      memory
        ? api("patch", "/api/memories/{memory_id}", {
            params: { path: { memory_id: memory.id } },
            body: changesOf(draft, first),
          })
        : api("post", "/api/memories", { body: { ...fieldsOf(draft), shared } }),
    { inline: true, onDone },
  );
  return (
    <FormDialog
      title={memory ? t.edit : t.add}
      submit={memory ? words.save : words.add}
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Field label={t.text} hint={memory && t.editErases}>
        <Textarea required {...bind("content")} />
      </Field>
      <div className="grid grid-cols-2 gap-3">
        <Field label={t.type}>
          <Select {...bind("type")}>
            {Object.entries(t.types).map(([type, label]) => (
              <option key={type} value={type}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
        <Field label={t.expires}>
          <Select {...bind("ttl")}>
            {!first.ttl && <option value="">{t.unchanged}</option>}
            <option value="never">{t.never}</option>
            {LIFETIMES_IN_DAYS.map((days) => (
              <option key={days} value={`${days}d`}>
                {t.inDays(days)}
              </option>
            ))}
          </Select>
        </Field>
        <Field label={t.tags} hint={t.tagsHint}>
          <Input {...bind("tags")} />
        </Field>
        <Field label={t.project}>
          <Input list={projectList} placeholder={t.everyProject} {...bind("project")} />
        </Field>
      </div>
      <datalist id={projectList}>
        {projects?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {!memory && (
        <Checkbox label={t.shareWithTeam} checked={shared} onChange={(event) => setShared(event.target.checked)} />
      )}
    </FormDialog>
  );
}
