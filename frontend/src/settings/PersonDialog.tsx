import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { useMyName } from "@/api/session";
import { type Binding, useEdit } from "@/editing/useEdit";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Checkbox, Field, Input } from "@/ui/field";
import { useMessages } from "./messages";

/** Edits `person`, or else adds one. */
export const PersonDialog = ({ person, onClose }: { person?: Schemas["User"]; onClose: () => void }) =>
  person ? <EditPerson person={person} onClose={onClose} /> : <AddPerson onClose={onClose} />;

function AddPerson({ onClose }: { onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const [draft, setDraft] = useState({ name: "", display_name: "", email: "", password: "" });
  const bind = (name: keyof typeof draft): Binding => ({
    value: draft[name],
    onChange: (event) => setDraft({ ...draft, [name]: event.target.value }),
  });
  const add = useAction(() => api("post", "/api/users", { body: draft }), { inline: true, onDone: onClose });
  return (
    <FormDialog title={t.addPerson} submit={words.add} action={add} onSubmit={add.mutate} onClose={onClose}>
      <Field label={t.name} hint={t.nameHint}>
        <Input required autoComplete="off" autoCapitalize="none" {...bind("name")} />
      </Field>
      <ProfileFields bind={bind} />
      <Field label={t.password} hint={t.passwordHint}>
        <Input required type="password" autoComplete="new-password" {...bind("password")} />
      </Field>
    </FormDialog>
  );
}

function EditPerson({ person, onClose }: { person: Schemas["User"]; onClose: () => void }) {
  const [t, words, own] = [useMessages(), useWords(), useMyName() === person.name];
  const params = { path: { name: person.name } };
  const { bind, action, comparison } = useEdit({
    stored: person,
    read: async (): Promise<Schemas["User"]> => api("get", "/api/users/{name}", { params }),
    valuesOf: ({ display_name, email, private_in_works, notices }) => ({
      display_name: display_name ?? "",
      email: email ?? "",
      privateInWorks: String(private_in_works),
      notices: String(notices),
    }),
    labels: { display_name: t.displayName, email: t.email, privateInWorks: t.privateInWorks, notices: t.notices },
    write: ({ privateInWorks, notices, ...changes }) =>
      api("put", "/api/users/{name}", {
        params,
        body: { ...changes, private_in_works: asBoolean(privateInWorks), notices: asBoolean(notices) },
      }),
    onDone: onClose,
  });
  return (
    <FormDialog
      title={t.editProfile}
      description={person.name}
      submit={words.save}
      action={action}
      onSubmit={action.mutate}
      onClose={onClose}
    >
      <ProfileFields bind={bind} />
      {own && (
        <>
          <Preference label={t.privateInWorks} hint={t.privateInWorksHint} {...bind("privateInWorks")} />
          <Preference label={t.notices} hint={t.noticesHint} {...bind("notices")} />
        </>
      )}
      {comparison}
    </FormDialog>
  );
}

const asBoolean = (value?: string) => (value ? value === "true" : undefined);

function Preference({ label, hint, value, onChange }: { label: string; hint: string } & Binding) {
  return (
    <div>
      <Checkbox
        label={label}
        checked={value === "true"}
        onChange={({ target }) => onChange({ target: { value: String(target.checked) } })}
      />
      <p className="text-muted-foreground text-xs">{hint}</p>
    </div>
  );
}

function ProfileFields({ bind }: { bind: (name: "display_name" | "email") => Binding }) {
  const t = useMessages();
  return (
    <>
      <Field label={t.displayName}>
        <Input {...bind("display_name")} />
      </Field>
      <Field label={t.email} hint={t.emailHint}>
        <Input inputMode="email" autoComplete="off" autoCapitalize="none" {...bind("email")} />
      </Field>
    </>
  );
}
