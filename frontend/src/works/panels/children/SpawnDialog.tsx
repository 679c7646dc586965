import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { FormDialog } from "@/ui/dialog";
import { Checkbox, Field, Input, Select, Textarea } from "@/ui/field";
import { useAgentSchemes } from "../sending";
import { useToggled } from "../useToggled";
import { useMessages } from "./messages";

type Props = { parent: string; siblings: Schemas["WorkNode"][]; folder: string; onClose: () => void };

export function SpawnDialog({ parent, siblings, folder: suggested, onClose }: Props) {
  const [t, agents] = [useMessages(), useAgentSchemes()];
  const [goal, setGoal] = useState("");
  const [chosen, choose] = useState<string>();
  const [folder, setFolder] = useState(suggested);
  const [worktree, setWorktree] = useState(false);
  const [after, toggleAfter] = useToggled();
  const agent = chosen ?? agents[0];
  const uri = `${agent}://${folder.split("/").map(encodeURIComponent).join("/")}`;
  const spawn = useAction(
    () =>
      api("post", "/api/works/{work_id}/spawn", {
        params: { path: { work_id: parent } },
        body: { uri, goal, worktree, after: [...after] },
      }),
    { inline: true, onDone: onClose },
  );
  return (
    <FormDialog
      title={t.spawn}
      description={t.spawnHow}
      submit={t.start}
      action={spawn}
      onSubmit={spawn.mutate}
      onClose={onClose}
    >
      <Field label={t.goal}>
        <Textarea required value={goal} onChange={(event) => setGoal(event.target.value)} />
      </Field>
      <div className="grid grid-cols-[7rem_1fr] gap-3">
        <Field label={t.agent}>
          <Select required value={agent} onChange={(event) => choose(event.target.value)}>
            {agents.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </Field>
        <Field label={t.folder}>
          <Input placeholder="/srv/shop" value={folder} onChange={(event) => setFolder(event.target.value)} />
        </Field>
      </div>
      <Checkbox label={t.worktree} checked={worktree} onChange={(event) => setWorktree(event.target.checked)} />
      {siblings.length > 0 && (
        <fieldset className="wrap-anywhere max-h-40 overflow-y-auto">
          <legend className="mb-1 font-medium text-xs">{t.startAfter}</legend>
          {siblings.map(({ id, goal }) => (
            <Checkbox key={id} label={goal} checked={after.has(id)} onChange={() => toggleAfter(id)} />
          ))}
        </fieldset>
      )}
    </FormDialog>
  );
}
