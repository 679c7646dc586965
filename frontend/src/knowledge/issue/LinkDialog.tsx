import { useState } from "react";
import { useWords } from "@/lib/words";
import { PathInput } from "@/references/PathInput";
import { FormDialog } from "@/ui/dialog";
import { Field, Select } from "@/ui/field";
import { type Meta, useAct } from "../meta";
import { useMessages } from "./messages";

const RELATIONS = ["related", "specializes", "suggested_by", "questions", "replaces"];

type Props = { issue: Meta; onClose: () => void };

export function LinkDialog({ issue, onClose }: Props) {
  const [t, words, link] = [useMessages(), useWords(), useAct(issue, "link", onClose)];
  const [type, setType] = useState("related");
  const [target, setTarget] = useState("");
  return (
    <FormDialog
      title={t.link}
      submit={words.add}
      action={link}
      onSubmit={() => link.mutate({ type, target })}
      onClose={onClose}
    >
      <Field label={t.relation}>
        <Select value={type} onChange={(event) => setType(event.target.value)}>
          {RELATIONS.map((relation) => (
            <option key={relation} value={relation}>
              {t.relations[relation]}
            </option>
          ))}
        </Select>
      </Field>
      <Field label={t.target}>
        <PathInput required layer="issue" value={target} onChange={setTarget} />
      </Field>
    </FormDialog>
  );
}
