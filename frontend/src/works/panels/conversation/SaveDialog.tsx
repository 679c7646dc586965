import { useState } from "react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useWords } from "@/lib/words";
import { PathInput } from "@/references/PathInput";
import { FormDialog } from "@/ui/dialog";
import { Field, Select, Textarea } from "@/ui/field";
import { Tabs } from "@/ui/tabs";
import { toast } from "@/ui/toast";
import { useMessages } from "./messages";
import type { Excerpt } from "./rowState";

type Kind = "card" | "issue" | "argument";

/** Turns a round into a card, an issue or an argument, which cites it in the form that `why` follows. */
export function SaveDialog({ excerpt, onClose }: { excerpt: Excerpt; onClose: () => void }) {
  const [t, words, navigate] = [useMessages(), useWords(), useNavigate()];
  const [kind, setKind] = useState<Kind>("card");
  const [path, setPath] = useState("");
  const [text, setText] = useState(excerpt.text);
  const [chosen, choose] = useState("");
  const [stance, setStance] = useState("for");
  const layer = kind === "card" ? "card" : "issue";
  const citation = `round:${excerpt.round.id}`;

  const positions = useGet(
    "/api/metas/{layer}/{path}",
    { params: { path: { layer: "issue", path } } },
    { enabled: kind === "argument" && /[^/]$/.test(path) },
  ).data?.positions;
  const position = (positions?.find(({ id }) => id === chosen) ?? positions?.[0])?.id ?? "";

  const write = () => {
    if (kind === "argument") {
      return api("post", "/api/metas/act/{layer}/{action}/{path}", {
        params: { path: { layer, action: "argue", path } },
        body: { fields: { position, stance, text, evidence: [citation] } },
      });
    }
    // An issue has no field for sources, so its citation goes in the body.
    const body =
      kind === "card" ? { body: text, fields: { sources: [citation] } } : { body: `${text}\n\n(${citation})` };
    return api("post", "/api/metas/{layer}/{path}", { params: { path: { layer, path } }, body });
  };
  const save = useAction<void, unknown>(write, {
    inline: true,
    onDone: () => {
      toast(t.saved(path), { action: { label: t.open, onClick: () => navigate(links.meta(layer, path)) } });
      onClose();
    },
  });

  return (
    <FormDialog
      title={t.save}
      description={t.cites}
      submit={words.save}
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Tabs
        label={t.saveAs}
        tabs={Object.entries(t.kinds).map(([id, label]) => ({ id, label }))}
        value={kind}
        onChange={(id) => setKind(id as Kind)}
      >
        <div className="grid grid-cols-1 gap-4 pt-4">
          <Field label={t.paths[kind]}>
            <PathInput
              required
              autoFocus={kind === "card"}
              layer={layer}
              placeholder={t.examples[kind]}
              value={path}
              onChange={setPath}
            />
          </Field>
          {kind === "argument" && (
            <div className="grid grid-cols-[1fr_7rem] gap-3">
              <Field label={t.position} error={positions?.length === 0 && t.noPositions}>
                <Select required value={position} onChange={(event) => choose(event.target.value)}>
                  {positions?.map(({ id, claim }) => (
                    <option key={id} value={id}>
                      {claim}
                    </option>
                  ))}
                </Select>
              </Field>
              <Field label={t.stance}>
                <Select value={stance} onChange={(event) => setStance(event.target.value)}>
                  {Object.entries(t.stances).map(([id, label]) => (
                    <option key={id} value={id}>
                      {label}
                    </option>
                  ))}
                </Select>
              </Field>
            </div>
          )}
          <Field label={t.text}>
            <Textarea required value={text} onChange={(event) => setText(event.target.value)} />
          </Field>
        </div>
      </Tabs>
    </FormDialog>
  );
}
