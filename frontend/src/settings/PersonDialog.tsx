import { type ChangeEvent, useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Field, Input } from "@/ui/field";
import { useMessages } from "./messages";

/** Edits `person`, or else adds one. */
export function PersonDialog({ person, onClose }: { person?: Schemas["User"]; onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const [draft, setDraft] = useState({ name: "", display_name: "", email: "", password: "", ...person });
  const bind = (name: "name" | "display_name" | "email" | "password") => ({
    value: draft[name],
    onChange: (event: ChangeEvent<HTMLInputElement>) => setDraft({ ...draft, [name]: event.target.value }),
  });
  const { name, display_name, email } = draft;
  const save = useAction(
    () =>
      person
        ? api("put", "/api/users/{name}", { params: { path: { name } }, body: { display_name, email } })
        : api("post", "/api/users", { body: draft }),
    { inline: true, onDone: onClose },
  );
  return (
    <FormDialog
      title={person ? t.editProfile : t.addPerson}
      description={person?.name}
      submit={person ? words.save : words.add}
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      {!person && (
        <Field label={t.name} hint={t.nameHint}>
          <Input required autoComplete="off" autoCapitalize="none" {...bind("name")} />
        </Field>
      )}
      <Field label={t.displayName}>
        <Input {...bind("display_name")} />
      </Field>
      <Field label={t.email} hint={t.emailHint}>
        <Input inputMode="email" autoComplete="off" autoCapitalize="none" {...bind("email")} />
      </Field>
      {!person && (
        <Field label={t.password} hint={t.passwordHint}>
          <Input required type="password" autoComplete="new-password" {...bind("password")} />
        </Field>
      )}
    </FormDialog>
  );
}
