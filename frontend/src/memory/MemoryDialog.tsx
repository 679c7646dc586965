import { useId, useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { type Binding, splitList, useEdit } from "@/editing/useEdit";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Checkbox, Field, Input, LiteralInput, Select, Textarea } from "@/ui/field";
import { isInstruction } from "./Instruction";
import { useMessages } from "./messages";

type Memory = Schemas["Memory"];

const LIFETIMES_IN_DAYS = [1, 7, 30, 90];

export const atMemory = ({ id }: Memory) => ({ params: { path: { memory_id: id } } });
export const readMemory = (memory: Memory) => api("get", "/api/memories/{memory_id}", atMemory(memory));

/** The list shows tags as `#a #b`, so people type them like that too. */
const tagsIn = (text: string) => splitList(text.replace(/(^|[\s,，、])[#＃](?=\S)/g, ","));

const valuesOf = (memory?: Memory) => ({
  content: memory?.content ?? "",
  type: memory?.type ?? "semantic",
  tags: memory?.tags.join(", ") ?? "",
  paths: memory?.paths?.join(", ") ?? "",
  project: memory?.project ?? "",
  ttl: memory?.expires_at ?? "never",
});
type Name = keyof ReturnType<typeof valuesOf>;
type Bind = (name: Name) => Binding;

export function AddMemoryDialog({ onDone, onClose }: { onDone: (added: Memory) => void; onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const [draft, setDraft] = useState(valuesOf());
  const [shared, setShared] = useState(false);
  const bind: Bind = (name) => ({
    value: draft[name],
    onChange: (event) => setDraft({ ...draft, [name]: event.target.value }),
  });
  const { content, type, project, ttl } = draft;
  const body = { content, type, project, ttl, tags: tagsIn(draft.tags), shared };
  const add = useAction(() => api("post", "/api/memories", { body }), { inline: true, onDone });
  return (
    <FormDialog title={t.add} submit={words.add} action={add} onSubmit={add.mutate} onClose={onClose}>
      <MemoryFields bind={bind} />
      <Checkbox label={t.shareWithTeam} checked={shared} onChange={(event) => setShared(event.target.checked)} />
    </FormDialog>
  );
}

export function EditMemoryDialog({ memory, onClose }: { memory: Memory; onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const { shown, bind, action, comparison } = useEdit({
    stored: memory,
    read: () => readMemory(memory),
    valuesOf,
    labels: { content: t.text, type: t.type, tags: t.tags, paths: t.files, project: t.project, ttl: t.expires },
    prose: "content",
    lists: ["tags", "paths"],
    write: ({ tags, paths, type, ...changes }, { rev }) =>
      api("patch", "/api/memories/{memory_id}", {
        ...atMemory(memory),
        body: {
          ...changes,
          type: type as Memory["type"] | undefined,
          tags: tags === undefined ? undefined : tagsIn(tags),
          paths: paths === undefined ? undefined : splitList(paths),
          base_rev: rev,
        },
      }),
    onDone: onClose,
  });
  return (
    <FormDialog title={t.edit} submit={words.save} action={action} onSubmit={action.mutate} onClose={onClose}>
      <MemoryFields bind={bind} memory={shown} />
      {comparison}
    </FormDialog>
  );
}

function MemoryFields({ bind, memory }: { bind: Bind; memory?: Memory }) {
  const [t, projectList, projects] = [useMessages(), useId(), useGet("/api/projects").data];
  return (
    <>
      <Field label={t.text} hint={memory && t.editErases}>
        <Textarea required {...bind("content")} />
      </Field>
      {memory && isInstruction(memory) && (
        <Field label={t.files} hint={t.filesHint}>
          <LiteralInput {...bind("paths")} />
        </Field>
      )}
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
            {memory?.expires_at && <option value={memory.expires_at}>{t.unchanged}</option>}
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
    </>
  );
}
