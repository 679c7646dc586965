import { useState } from "react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { useWords } from "@/lib/words";
import { Button } from "@/ui/button";
import { CopyButton } from "@/ui/copy";
import { Dialog, FormDialog } from "@/ui/dialog";
import { Field, Input, Select } from "@/ui/field";
import { useMessages } from "./messages";

export function NewKeyDialog({ onClose }: { onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const [kind, setKind] = useState("tool");
  const [tool, setTool] = useState("");
  const forTool = kind === "tool";
  const create = useAction(() => api("post", "/api/auth/keys", { body: forTool ? { tool } : {} }), { inline: true });

  if (create.data) {
    return (
      <Dialog title={t.tokenTitle} description={t.shownOnce} onClose={onClose}>
        <Copyable label={t.token} text={create.data.token} />
        <Copyable label={t.address} text={location.origin} />
        <Button variant="primary" className="self-end" onClick={onClose}>
          {t.done}
        </Button>
      </Dialog>
    );
  }
  return (
    <FormDialog title={t.newKey} submit={words.create} action={create} onSubmit={create.mutate} onClose={onClose}>
      <Field label={t.keyKind} hint={forTool ? t.toolReach : t.personalReach}>
        <Select value={kind} onChange={(event) => setKind(event.target.value)}>
          <option value="tool">{t.keyKinds.tool}</option>
          <option value="personal">{t.keyKinds.personal}</option>
        </Select>
      </Field>
      {forTool && (
        <Field label={t.tool}>
          <Input required placeholder="cursor" value={tool} onChange={(event) => setTool(event.target.value)} />
        </Field>
      )}
    </FormDialog>
  );
}

const Copyable = ({ label, text }: { label: string; text: string }) => (
  <div className="flex items-end gap-2">
    <Field label={label} className="flex-1">
      <Input readOnly value={text} className="h-7 font-mono text-xs" onFocus={(event) => event.target.select()} />
    </Field>
    <CopyButton text={text} />
  </div>
);
