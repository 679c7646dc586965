import { useState } from "react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { links } from "@/lib/links";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Field, LiteralInput } from "@/ui/field";
import { useMessages } from "./messages";

export function AddProject({ quiet }: { quiet?: boolean }) {
  const [t, navigate] = [useMessages(), useNavigate()];
  const [directory, setDirectory] = useState<string>();
  const close = () => setDirectory(undefined);
  const learn = useAction(
    () => api("post", "/api/sources/learn", { body: { directory: directory?.trim() ?? "", now: false } }),
    {
      inline: true,
      onDone: ({ project }) => {
        close();
        navigate(links.project(project));
      },
    },
  );
  return (
    <>
      <Button variant={quiet ? "outline" : "primary"} size={quiet ? "sm" : "md"} onClick={() => setDirectory("")}>
        {t.add}
      </Button>
      {directory !== undefined && (
        <FormDialog title={t.add} submit={t.learn} action={learn} onSubmit={learn.mutate} onClose={close}>
          <Field label={t.directory} hint={t.directoryHint}>
            <LiteralInput
              required
              placeholder="~/shop"
              value={directory}
              onChange={(event) => setDirectory(event.target.value)}
            />
          </Field>
        </FormDialog>
      )}
    </>
  );
}
