import { Flag } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { IconButton } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Field, Textarea } from "@/ui/field";
import { useMessages } from "./messages";

export function WrongButton({ id, isCard }: { id: string; isCard: boolean }) {
  const t = useMessages();
  const [reason, setReason] = useState<string>();
  const close = () => setReason(undefined);
  const mark = useAction(() => api("post", "/api/recall/wrong", { body: { id, reason: reason ?? "" } }), {
    inline: true,
    onDone: close,
  });
  return (
    <>
      <IconButton label={t.wrong} onClick={() => setReason("")}>
        <Flag className="size-3.5" />
      </IconButton>
      {reason !== undefined && (
        <FormDialog
          title={isCard ? id : t.wrong}
          description={isCard ? t.disputes : / exchange [\d-]+$/.test(id) ? t.mutesExchange : t.mutes}
          submit={t.wrong}
          action={mark}
          onSubmit={mark.mutate}
          onClose={close}
        >
          {isCard && (
            <Field label={t.instead}>
              <Textarea required value={reason} onChange={(event) => setReason(event.target.value)} />
            </Field>
          )}
        </FormDialog>
      )}
    </>
  );
}
