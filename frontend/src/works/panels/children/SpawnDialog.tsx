import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { FormDialog } from "@/ui/dialog";
import { Checkbox, Field, Select, Textarea } from "@/ui/field";
import { launchOf, PlaceFields, placeOn } from "@/works/PlaceFields";
import { useAgentSchemes } from "../send";
import { useToggled } from "../useToggled";
import { useMessages } from "./messages";

type Props = { parent: string; siblings: Schemas["WorkNode"][]; nearby: Schemas["Worklet"][]; onClose: () => void };

export function SpawnDialog({ parent, siblings, nearby, onClose }: Props) {
  const [t, agents] = [useMessages(), useAgentSchemes()];
  const [goal, setGoal] = useState("");
  const [chosen, choose] = useState<string>();
  const [place, setPlace] = useState(placeOn(nearby.at(-1)?.host ?? "", nearby));
  const [after, toggleAfter] = useToggled();
  const agent = chosen ?? agents[0] ?? "";
  const spawn = useAction(
    () =>
      api("post", "/api/works/{work_id}/spawn", {
        params: { path: { work_id: parent } },
        body: { goal, after: [...after], ...launchOf(agent, place) },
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
      <Field label={t.agent}>
        <Select required value={agent} onChange={(event) => choose(event.target.value)}>
          {agents.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      <PlaceFields place={place} nearby={nearby} onChange={setPlace} />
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
