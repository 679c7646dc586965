import { useState } from "react";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Field, Input, Textarea } from "@/ui/field";
import { type Meta, useAct } from "../meta";
import { useMessages } from "./messages";

type Props = { issue: Meta; onClose: () => void };

export function PositionDialog({ issue, onClose }: Props) {
  const [t, words, add] = [useMessages(), useWords(), useAct(issue, "position", onClose)];
  const [claim, setClaim] = useState("");
  const [body, setBody] = useState("");
  return (
    <FormDialog
      title={t.addPosition}
      submit={words.add}
      action={add}
      onSubmit={() => add.mutate({ claim, body })}
      onClose={onClose}
    >
      <Field label={t.claim} hint={t.claimHint}>
        <Input required value={claim} onChange={(event) => setClaim(event.target.value)} />
      </Field>
      <Field label={t.reasoning}>
        <Textarea value={body} onChange={(event) => setBody(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
