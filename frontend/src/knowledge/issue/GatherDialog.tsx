import { useState } from "react";
import { api } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { useRunningWorks, WorkSelect } from "@/references/WorkSelect";
import { FormDialog } from "@/ui/dialog";
import { Field, Textarea } from "@/ui/field";
import { type Meta, useAct } from "../meta";
import type { Position } from "./issue";
import { useMessages } from "./messages";

type Props = { issue: Meta; position: Position; onClose: () => void };

export function GatherDialog({ issue, position, onClose }: Props) {
  const [t, works, spawn] = [useMessages(), useRunningWorks(), useAct(issue, "spawn", onClose)];
  const path = `${issue.path}.issue`;
  const manager = useGet("/api/metas/manager", { params: { query: { path } } }).data;
  // The new work's parent is the issue's manager, so an issue without one gets one first.
  const needsManager = manager && works && !works.some(({ id }) => id === manager.work);
  const [work, setWork] = useState("");
  const [goal, setGoal] = useState("");
  const start = useAction(
    async () => {
      if (needsManager) await api("put", "/api/metas/manager", { body: { path, work } });
      await spawn.mutateAsync({ position: position.id, goal });
    },
    { inline: true },
  );
  return (
    <FormDialog
      title={t.spawn}
      description={t.spawnHelp}
      submit={t.start}
      action={start}
      onSubmit={start.mutate}
      onClose={onClose}
    >
      <Field label={t.goal}>
        <Textarea placeholder={position.claim} value={goal} onChange={(event) => setGoal(event.target.value)} />
      </Field>
      {needsManager && (
        <Field label={t.parent} hint={t.parentHint}>
          <WorkSelect required none={t.chooseWork} value={work} onChange={(event) => setWork(event.target.value)} />
        </Field>
      )}
    </FormDialog>
  );
}
