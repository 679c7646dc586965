import { MessageSquareWarning } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { links } from "@/lib/links";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Field, Textarea } from "@/ui/field";
import { type Meta, useAct } from "../meta";
import { useMessages } from "./messages";

export function DisputeButton({ card }: { card: Meta }) {
  const [t, navigate, dispute] = [useMessages(), useNavigate(), useAct(card, "dispute")];
  const [open, setOpen] = useState(false);
  const [claim, setClaim] = useState("");
  const [body, setBody] = useState("");
  const submit = () =>
    dispute.mutate({ claim, body }, { onSuccess: ({ issue }) => navigate(links.meta("issue", issue ?? card.path)) });
  return (
    <>
      <Button size="sm" onClick={() => setOpen(true)}>
        <MessageSquareWarning />
        {t.dispute}
      </Button>
      {open && (
        <FormDialog
          title={t.dispute}
          description={t.disputeHelp}
          submit={t.dispute}
          action={dispute}
          onSubmit={submit}
          onClose={() => setOpen(false)}
        >
          <Field label={t.claim}>
            <Textarea required value={claim} onChange={(event) => setClaim(event.target.value)} />
          </Field>
          <Field label={t.reasoning}>
            <Textarea value={body} onChange={(event) => setBody(event.target.value)} />
          </Field>
        </FormDialog>
      )}
    </>
  );
}
