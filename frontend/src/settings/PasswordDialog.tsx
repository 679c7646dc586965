import { useState } from "react";
import { api, token } from "@/api/client";
import { useAction, useMe } from "@/api/queries";
import { FormDialog } from "@/ui/dialog";
import { Field, Input } from "@/ui/field";
import { toast } from "@/ui/toast";
import { useMessages } from "./messages";

export function PasswordDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const [t, own] = [useMessages(), useMe()?.name === name];
  const [old, setOld] = useState("");
  const [password, setPassword] = useState("");
  const change = useAction(
    async () => {
      const body = { new_password: password, old_password: old || null };
      await api("put", "/api/users/{name}/password", { params: { path: { name } }, body });
      // The change has revoked this browser's sign-in too.
      if (own) token.set((await api("post", "/api/auth/login", { body: { name, password } })).token);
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
