import { useRef, useState } from "react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Checkbox, Field, Select, Textarea } from "@/ui/field";
import { launchOf } from "@/works/PlaceFields";
import { useAgentSchemes } from "@/works/panels/send";
import { useMessages } from "./messages";

/** Offers to start an agent on a prompt. It shows nothing if only laptops have a clone of the project. */
export function StartAgent({ project, prompt }: { project: string; prompt: string }) {
  const [t, [open, setOpen]] = [useMessages(), useState(false)];
  const learning = useGet("/api/projects/{name}/sources", { params: { path: { name: project } } });
  const directory = learning.data?.addresses?.findLast((address) => address.startsWith("/"));
  if (!directory) return null;
  return (
    <>
      <Button size="sm" variant="primary" onClick={() => setOpen(true)}>
        {t.start}
      </Button>
      {open && <StartDialog directory={directory} prompt={prompt} onClose={() => setOpen(false)} />}
    </>
  );
}

function StartDialog({ directory, prompt, onClose }: { directory: string; prompt: string; onClose: () => void }) {
  const [t, navigate, agents] = [useMessages(), useNavigate(), useAgentSchemes()];
  const [[goal, setGoal], [chosen, choose], [worktree, setWorktree]] = [
    useState(prompt),
    useState<string>(),
    useState(true),
  ];
  const agent = chosen ?? agents[0] ?? "";
  // If the agent cannot start, another try uses the same work.
  const made = useRef<string>(null);

  async function launch() {
    made.current ??= (await api("post", "/api/works", { body: { goal } })).id;
    const params = { path: { work_id: made.current } };
    await api("patch", "/api/works/{work_id}", { params, body: { goal } });
    await api("post", "/api/works/{work_id}/worklets", {
      params,
      body: { prompt: goal, ...launchOf(agent, { host: "", directory, worktree }) },
    });
    return made.current;
  }

  const start = useAction(launch, { inline: true, onDone: (work) => navigate(links.work(work)) });
  return (
    <FormDialog
      title={t.start}
      description={directory}
      submit={t.start}
      action={start}
      onSubmit={start.mutate}
      onClose={onClose}
    >
      <Field label={t.goal}>
        <Textarea required value={goal} onChange={(event) => setGoal(event.target.value)} />
      </Field>
      <Field label={t.agent} hint={t.agentHint}>
        <Select value={agent} onChange={(event) => choose(event.target.value)}>
          {agents.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      <Checkbox label={t.worktree} checked={worktree} onChange={(event) => setWorktree(event.target.checked)} />
    </FormDialog>
  );
}
