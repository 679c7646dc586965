import { useState } from "react";
import { useNavigate } from "react-router";
import { links } from "@/lib/links";
import { Button } from "@/ui/button";
import { Field, LiteralInput } from "@/ui/field";
import { useMessages } from "./messages";

/** Asks for a file, some lines or a commit, and opens the page that explains it. */
export function WhyForm({
  project,
  target = "",
  autoFocus,
}: {
  project: string;
  target?: string;
  autoFocus?: boolean;
}) {
  const [t, navigate, [typed, setTyped]] = [useMessages(), useNavigate(), useState(target)];
  return (
    <form
      className="flex items-start gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        void navigate(links.why(typed.trim(), project));
      }}
    >
      <Field label={t.target} hint={t.targetHint} className="min-w-0 flex-1">
        <LiteralInput
          required
          autoFocus={autoFocus}
          value={typed}
          placeholder="src/pay.py:42-60"
          onChange={(event) => setTyped(event.target.value)}
        />
      </Field>
      <Button type="submit" className="mt-5">
        {t.ask}
      </Button>
    </form>
  );
}
