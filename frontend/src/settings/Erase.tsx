import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { Button } from "@/ui/button";
import { ErrorNote } from "@/ui/feedback";
import { Field, Input } from "@/ui/field";
import { Section } from "@/ui/page";
import { useMessages } from "./messages";
import { About } from "./parts";

export function Erase() {
  const [t, [text, setText]] = [useMessages().erase, useState("")];
  const erase = useAction((dry_run: boolean) => api("post", "/api/erase", { body: { text, dry_run } }), {
    inline: true,
  });
  const found = erase.data;
  return (
    <Section title={t.title}>
      <About text={t.about} />
      <form
        className="flex items-end gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          erase.mutate(true);
        }}
      >
        <Field label={t.text} className="flex-1">
          <Input
            required
            autoComplete="off"
            value={text}
            onChange={(event) => {
              setText(event.target.value);
              erase.reset();
            }}
          />
        </Field>
        <Button type="submit" busy={erase.isPending}>
          {t.find}
        </Button>
      </form>
      <ErrorNote error={erase.error} />
      {found && <Found found={found} />}
      {found && !found.erased && found.places.length + found.screens.length > 0 && (
        <Button variant="danger" className="self-start" onClick={() => erase.mutate(false)}>
          {t.erase}
        </Button>
      )}
    </Section>
  );
}

function Found({ found: { erased, places, commits, screens, remnants } }: { found: Schemas["Erasure"] }) {
  const t = useMessages().erase;
  const records = places.reduce((sum, place) => sum + place.records, 0);
  const isElsewhere = commits.length + screens.length + remnants.length > 0;
  const lists = [
    {
      title: records ? (erased ? t.erased : t.found)(records) : isElsewhere ? t.onlyElsewhere : t.nowhere,
      lines: places.map(({ kind, of, records }) => `${t.kinds[kind]} ${of} ×${records}`),
    },
    { title: t.inGit, lines: commits.map(({ sha, subject }) => `${sha.slice(0, 12)} ${subject}`) },
    { title: t.onScreens, lines: screens },
    { title: t.remains, lines: remnants.map(({ kind, name }) => `${t.remnants[kind]} ${name}`) },
  ];
  return (
    <div role="status" className="wrap-anywhere grid gap-3 rounded-lg border bg-card p-4">
      {lists
        .filter(({ lines }, at) => !at || lines.length)
        .map(({ title, lines }) => (
          <div key={title}>
            <p className="font-medium">{title}</p>
            <ul className="text-muted-foreground">
              {lines.map((line) => (
                <li key={line}>{line}</li>
              ))}
            </ul>
          </div>
        ))}
      <p className="text-muted-foreground">{t.unsearched}</p>
    </div>
  );
}
