import { useId, useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { stored } from "@/lib/stored";
import { FormDialog } from "@/ui/dialog";
import { ErrorNote } from "@/ui/feedback";
import { Field, LiteralInput, Textarea } from "@/ui/field";
import { launchOf, PlaceFields, placeOn } from "../PlaceFields";
import { atWork, useBoard, type Worklet } from "./board";
import { useMessages } from "./messages";
import { SchemeIcon } from "./SchemeIcon";

const lastKind = stored("worklet-kind", "bash");

function kindOf({ protocols: [protocol] }: Schemas["SchemeInfo"]) {
  if (!protocol) return "command";
  return protocol.startsWith("http") ? "web" : protocol;
}

const pageUri = (address: string) => (/^https?:\/\//i.test(address) ? address : `http://${address}`);

type Props = { column?: string; onOpened: (worklet: Worklet) => void; onClose: () => void };

export function OpenWorkletDialog({ column, onOpened, onClose }: Props) {
  const [t, id, { work, worklets }] = [useMessages(), useId(), useBoard()];
  const schemes = useGet("/api/works/servers");
  const [kind, setKind] = useState(lastKind.get);
  const [form, setForm] = useState({ command: "", address: "", prompt: "" });
  const [place, setPlace] = useState(placeOn("", worklets));
  const bind = (name: keyof typeof form) => ({
    value: form[name],
    onChange: (event: { target: { value: string } }) => setForm({ ...form, [name]: event.target.value }),
  });

  const scheme = kind === "command" ? form.command.trim() : kind;
  const body =
    kind === "web"
      ? { column, uri: pageUri(form.address.trim()) }
      : { column, prompt: form.prompt, ...launchOf(scheme, place) };
  const open = useAction(() => api("post", "/api/works/{work_id}/worklets", { ...atWork(work), body }), {
    inline: true,
    onDone: (worklet) => {
      lastKind.set(kind);
      onOpened(worklet);
    },
  });

  return (
    <FormDialog title={t.openWorklet} submit={t.open} action={open} onSubmit={open.mutate} onClose={onClose}>
      <ErrorNote error={schemes.error} onRetry={schemes.refetch} />
      <fieldset aria-label={t.kind} className="grid grid-cols-2 gap-1.5 md:grid-cols-3">
        {schemes.data?.map(kindOf).map((each) => (
          <label
            key={each}
            className="relative flex h-9 items-center gap-2 rounded-md border border-input px-2.5 font-medium hover:bg-muted has-checked:border-primary has-checked:bg-primary/10 has-checked:text-primary has-focus-visible:outline-2"
          >
            <input
              type="radio"
              name={`${id}-kind`}
              className="absolute inset-0 size-full cursor-pointer opacity-0"
              checked={each === kind}
              onChange={() => setKind(each)}
            />
            <SchemeIcon scheme={each} />
            <span className="truncate">{t.kinds[each] ?? each}</span>
          </label>
        ))}
      </fieldset>
      {kind === "command" && (
        <Field label={t.command} hint={t.commandHint}>
          <LiteralInput required placeholder="htop" {...bind("command")} />
        </Field>
      )}
      {kind === "web" ? (
        <Field label={t.address}>
          <LiteralInput required inputMode="url" placeholder="http://localhost:5173" {...bind("address")} />
        </Field>
      ) : (
        <>
          <PlaceFields place={place} nearby={worklets} onChange={setPlace} />
          <Field label={kind === "bash" ? t.firstCommand : t.prompt} hint={t.promptHint}>
            <Textarea {...bind("prompt")} />
          </Field>
        </>
      )}
    </FormDialog>
  );
}
