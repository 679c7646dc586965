import { useState } from "react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { signIn, useMyName } from "@/api/session";
import { FormDialog } from "@/ui/dialog";
import { Field, Input } from "@/ui/field";
import { toast } from "@/ui/toast";
import { useMessages } from "./messages";

export function PasswordDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const [t, own] = [useMessages(), useMyName() === name];
  const [old, setOld] = useState("");
  const [password, setPassword] = useState("");
  const change = useAction(
    async () => {
      const body = { new_password: password, old_password: old || null };
      await api("put", "/api/users/{name}/password", { params: { path: { name } }, body });
      // Changing the password has revoked this browser's token too, so sign in again.
      if (own) signIn(await api("post", "/api/auth/login", { body: { name, password } }));
      toast(t.passwordChanged);
    },
    { inline: true, onDone: onClose },
  );
  return (
    <FormDialog
      title={t.changePassword}
      description={t.passwordRevokes(name)}
      submit={t.changePassword}
      action={change}
      onSubmit={change.mutate}
      onClose={onClose}
    >
      {own && (
        <Field label={t.oldPassword} hint={t.oldPasswordHint}>
          <Input
            type="password"
            autoComplete="current-password"
            value={old}
            onChange={(event) => setOld(event.target.value)}
          />
        </Field>
      )}
      <Field label={t.newPassword} hint={t.passwordHint}>
        <Input
          required
          type="password"
          autoComplete="new-password"
          value={password}
          onChange={(event) => setPassword(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
