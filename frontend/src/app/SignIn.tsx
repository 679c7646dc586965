import { useEffect, useEffectEvent, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { api, type Schemas, token } from "@/api/client";
import { useAction } from "@/api/queries";
import { language } from "@/lib/i18n";
import { Button } from "@/ui/button";
import { ErrorNote, WithCode } from "@/ui/feedback";
import { Field, Input } from "@/ui/field";
import logo from "./logo.svg";
import { useMessages } from "./messages";

/** Stands in for whichever view was asked for, so that signing in leads there. */
export function SignIn() {
  const [t, lang] = [useMessages(), language.use()];
  const [{ pathname, hash }, navigate] = [useLocation(), useNavigate()];
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const signIn = useAction((attempt: () => Promise<Schemas["Login"]>) => attempt(), {
    inline: true,
    onDone: (login) => {
      token.set(login.token);
      if (pathname === "/signin") navigate("/", { replace: true });
    },
  });

  const redeem = useEffectEvent((code: string) => {
    navigate("/signin", { replace: true });
    signIn.mutate(() => api("post", "/api/auth/redeem", { body: { code } }));
  });
  useEffect(() => {
    if (pathname === "/signin" && hash) redeem(hash.slice(1));
  }, [pathname, hash]);

  return (
    <main className="grid min-h-dvh place-items-center bg-sidebar p-4">
      <div className="grid w-full max-w-sm gap-5 pb-16 text-center">
        <div className="grid justify-items-center gap-1">
          <img src={logo} alt="" className="mb-2 size-10" />
          <h1 className="font-semibold text-xl tracking-tight">memory.talk</h1>
          <p className="text-muted-foreground">{t.tagline}</p>
        </div>
        <form
          className="grid gap-4 rounded-xl border bg-card p-6 text-left shadow-xs"
          onSubmit={(event) => {
            event.preventDefault();
            signIn.mutate(() => api("post", "/api/auth/login", { body: { name, password } }));
          }}
        >
          <Field label={t.name}>
            <Input
              required
              autoFocus
              autoComplete="username"
              autoCapitalize="none"
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
          <Field label={t.password}>
            <Input
              required
              type="password"
              autoComplete="current-password"
              value={password}
              onChange={(event) => setPassword(event.target.value)}
            />
          </Field>
          <ErrorNote error={signIn.error} />
          <Button type="submit" variant="primary" busy={signIn.isPending}>
            {t.signIn}
          </Button>
        </form>
        <p className="text-balance text-muted-foreground">
          <WithCode text={t.orLink} />
        </p>
        <Button variant="ghost" size="sm" className="mx-auto" onClick={() => language.set(lang === "en" ? "zh" : "en")}>
          {lang === "en" ? "中文" : "English"}
        </Button>
      </div>
    </main>
  );
}
