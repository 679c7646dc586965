import { Upload } from "lucide-react";
import { useRef, useState } from "react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { useWords } from "@/lib/words";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Field, Textarea } from "@/ui/field";
import { toast, toastError } from "@/ui/toast";
import { useMessages } from "./messages";

const EXAMPLE = `layer: incident
description: Something that broke in production
files:
  - pattern: ^readme\\.md$
    required: true
    format:
      body: markdown
      fields:
        severity: {type: enum, values: [low, high]}
        began: {type: date}`;

export function LayerDialog({ onClose }: { onClose: () => void }) {
  const [t, words, picker] = [useMessages(), useWords(), useRef<HTMLInputElement>(null)];
  const [text, setText] = useState("");
  const add = useAction(() => api("post", "/api/metas/layers", { body: { text } }), {
    inline: true,
    onDone: () => {
      toast(t.layerSaved);
      onClose();
    },
  });
  function take(bytes: ArrayBuffer) {
    try {
      setText(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    } catch {
      toastError(new Error(t.notUtf8));
    }
  }
  return (
    <FormDialog
      title={t.addLayer}
      description={t.addLayerAbout}
      submit={words.add}
      action={add}
      onSubmit={add.mutate}
      onClose={onClose}
      className="max-w-2xl"
    >
      <Field label={t.definition}>
        <Textarea
          required
          spellCheck={false}
          autoCapitalize="none"
          placeholder={EXAMPLE}
          className="min-h-56 font-mono text-xs leading-5"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </Field>
      <Button size="sm" className="justify-self-start" onClick={() => picker.current?.click()}>
        <Upload />
        {t.chooseFile}
      </Button>
      <input
        ref={picker}
        hidden
        type="file"
        accept=".yaml,.yml"
        onChange={({ target }) => {
          void target.files?.[0]?.arrayBuffer().then(take, toastError);
          target.value = ""; // So that the same file can be chosen again, once it is mended.
        }}
      />
    </FormDialog>
  );
}
