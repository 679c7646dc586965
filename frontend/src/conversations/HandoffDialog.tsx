import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { CopyButton } from "@/ui/copy";
import { Dialog, FormDialog } from "@/ui/dialog";
import { Field, Input, Textarea } from "@/ui/field";
import { useMessages } from "./messages";

export function HandoffDialog({ conversation, onClose }: { conversation: string; onClose: () => void }) {
  const t = useMessages();
  const [target, setTarget] = useState("Claude");
  // This avoids `useAction`, because nothing changes and its refresh would count against the key's rate limit.
  const write = useMutation({
    mutationFn: () => api("post", "/v1/handoff", { body: { conversation_id: conversation, target_model: target } }),
  });
  const dialog = { title: t.handOff, description: t.handOffAbout, onClose };
  if (write.data) {
    return (
      <Dialog {...dialog}>
        <Textarea readOnly aria-label={t.handoff} value={write.data.brief} />
        <div className="flex justify-end">
          <CopyButton text={write.data.brief} label={t.copyHandoff} />
        </div>
      </Dialog>
    );
  }
  return (
    <FormDialog {...dialog} submit={t.writeHandoff} action={write} onSubmit={write.mutate}>
      <Field label={t.target}>
        <Input required maxLength={100} value={target} onChange={(event) => setTarget(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
