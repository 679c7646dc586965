import { useId, useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { stored } from "@/lib/stored";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { ErrorNote } from "@/ui/feedback";
import { Checkbox, Field, Input, Select, Textarea } from "@/ui/field";
import { atWork, useBoard, type Worklet } from "./board";
import { useMessages } from "./messages";
import { SchemeIcon } from "./SchemeIcon";

const lastKind = stored("worklet-kind", "bash");
const LITERAL = { autoCapitalize: "off", autoCorrect: "off", spellCheck: false, className: "font-mono" };

function kindOf({ protocols: [protocol] }: Schemas["SchemeInfo"]) {
  if (!protocol) return "command";
  return protocol.startsWith("http") ? "web" : protocol;
}

/** Only `%` means anything in the path of a worklet's URI. */
const programUri = (scheme: string, directory: string) => `${scheme}://${directory.trim().replaceAll("%", "%25")}`;
const pageUri = (address: string) => (/^https?:\/\//i.test(address) ? address : `http://${address}`);

type Props = { column?: string; onOpened: (worklet: Worklet) => void; onClose: () => void };

export function OpenWorkletDialog({ column, onOpened, onClose }: Props) {
  const [t, words, id, { work, worklets }] = [useMessages(), useWords(), useId(), useBoard()];
  const schemes = useGet("/api/works/servers");
  const projects = useGet("/api/projects").data ?? [];
  const hosts = useGet("/api/hosts").data ?? [];
  const [host, setHost] = useState("");
  const directoriesOn = (name: string) => worklets.flatMap((w) => ((w.host ?? "") === name ? (w.cwd ?? []) : []));
  const nearby = directoriesOn(host);
  const onServer = projects.map(({ location }) => location).filter((at) => at.startsWith("/"));
  const known = new Set([...nearby, ...(host ? [] : onServer)]);

  const [kind, setKind] = useState(lastKind.get);
  const [form, setForm] = useState({ command: "", directory: nearby.at(-1) ?? "", address: "", prompt: "" });
  const [worktree, setWorktree] = useState(false);
  const bind = (name: keyof typeof form) => ({
    value: form[name],
    onChange: (event: { target: { value: string } }) => setForm({ ...form, [name]: event.target.value }),
  });
  function chooseHost(name: string) {
    setHost(name);
    setForm({ ...form, directory: directoriesOn(name).at(-1) ?? "" });
  }

  const scheme = kind === "command" ? form.command.trim() : kind;
  const body =
    kind === "web"
      ? { column, uri: pageUri(form.address.trim()) }
      : { column, uri: programUri(scheme, form.directory), prompt: form.prompt, ...(host ? { host } : { worktree }) };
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
          <Input required placeholder="htop" {...LITERAL} {...bind("command")} />
        </Field>
      )}
      {kind === "web" ? (
        <Field label={t.address}>
          <Input required inputMode="url" placeholder="http://localhost:5173" {...LITERAL} {...bind("address")} />
        </Field>
      ) : (
        <>
          {hosts.length > 0 && (
            <Field label={t.host}>
              <Select value={host} onChange={(event) => chooseHost(event.target.value)}>
                <option value="">{t.thisServer}</option>
                {hosts.map(({ name, reachable }) => (
                  <option key={name} value={name}>
                    {reachable ? name : `${name} (${words.states.unreachable})`}
                  </option>
                ))}
              </Select>
            </Field>
          )}
          <Field label={t.directory} hint={t.directoryHint}>
            <Input list={`${id}-known`} placeholder="~/code/shop" {...LITERAL} {...bind("directory")} />
          </Field>
          <datalist id={`${id}-known`}>
            {[...known].map((directory) => (
              <option key={directory} value={directory} />
            ))}
          </datalist>
          <Field label={kind === "bash" ? t.firstCommand : t.prompt} hint={t.promptHint}>
            <Textarea {...bind("prompt")} />
          </Field>
          {!host && (
            <Checkbox label={t.worktree} checked={worktree} onChange={(event) => setWorktree(event.target.checked)} />
          )}
        </>
      )}
    </FormDialog>
  );
}
