import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { api, type Schemas } from "@/api/client";
import { session, signIn } from "@/api/session";
import { language } from "@/lib/i18n";
import { Button } from "@/ui/button";
import { ErrorNote, WithCode } from "@/ui/feedback";
import { Field, Input } from "@/ui/field";
import logo from "./logo.svg";
import { useMessages } from "./messages";

/** Shows the sign-in form in place of the requested view. The URL is unchanged, so signing in leads to that view. */
export function SignIn({ keepsText }: { keepsText?: boolean }) {
  const [t, lang] = [useMessages(), language.use()];
  const [{ pathname, hash }, navigate] = [useLocation(), useNavigate()];
  const last = session.use();
  const ended = last && !last.token;
  const [name, setName] = useState(ended ? last.user : "");
  const [password, setPassword] = useState("");
  const attempt = useMutation({
    mutationFn: (request: () => Promise<Schemas["Login"]>) => request(),
    onSuccess: (login) => {
      signIn(login);
      if (pathname === "/signin") navigate("/", { replace: true });
    },
  });

  const redeem = useEffectEvent((code: string) => {
    navigate("/signin", { replace: true });
    attempt.mutate(() => api("post", "/api/auth/redeem", { body: { code } }));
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
            attempt.mutate(() => api("post", "/api/auth/login", { body: { name, password } }));
          }}
        >
          {ended && (
            <p role="status" className="rounded-lg bg-warning/10 p-3">
              {t.ended} {keepsText && t.textKept(last.user)}
            </p>
          )}
          <Field label={t.name}>
            <Input
              required
              autoFocus={!ended}
              autoComplete="username"
              autoCapitalize="none"
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
          <Field label={t.password}>
            <Input
              required
              autoFocus={Boolean(ended)}
              type="password"
              autoComplete="current-password"
              value={password}
              onChange={(event) => setPassword(event.target.value)}
            />
          </Field>
          <ErrorNote error={attempt.error} />
          <Button type="submit" variant="primary" busy={attempt.isPending}>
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
