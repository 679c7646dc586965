import { use, useState } from "react";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Field, Input } from "@/ui/field";
import { AT_ONCE } from "./Confirm";
import { FormContext } from "./context";
import { type File, newFile } from "./draft";
import { useMessages } from "./messages";
import { type FileRule, nameFrom } from "./schema";
import { useWording } from "./wording";

type Props = {
  title: string;
  rule: FileRule;
  taken: string[];
  onAdd: (name: string, file: File) => void;
  onClose: () => void;
};

const VARIES = /\{[a-z_]\w*\}/i;

export function AddFileDialog({ title, rule, taken, onAdd, onClose }: Props) {
  const { layer } = use(FormContext);
  const [t, words, wording] = [useMessages(), useWords(), useWording(layer)];
  const [typed, setTyped] = useState("");
  const [patterned, text] = [VARIES.test(rule.example), typed.trim()];
  const name = patterned ? rule.example.replace(VARIES, () => nameFrom(text)) : text;
  const isTaken = taken.some((each) => each.toLowerCase() === name.toLowerCase());

  function add() {
    if (isTaken || !nameFrom(text)) return;
    const file = newFile(rule);
    const claimIsCut = layer === "issue" && nameFrom(text) !== text;
    onAdd(name, claimIsCut ? { ...file, fields: { claim: text } } : file);
    onClose();
  }
  return (
    <FormDialog title={title} submit={words.add} action={AT_ONCE} onSubmit={add} onClose={onClose}>
      <Field
        label={wording.own(`$name ${rule.label}`)[0] ?? rule.name ?? t.fileName}
        hint={patterned ? text && name : t.mustMatch(rule.pattern)}
        error={isTaken && t.nameTaken}
      >
        <Input autoFocus required value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
