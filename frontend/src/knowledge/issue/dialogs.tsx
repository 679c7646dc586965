import { useState } from "react";
import { api } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { useWords } from "@/lib/words";
import { FormDialog } from "@/ui/dialog";
import { Field, Input, Select, Textarea } from "@/ui/field";
import { useRunningWorks, WorkSelect } from "../folder/WorkSelect";
import { PathInput } from "../forms/PathInput";
import { type Meta, useAct } from "../meta";
import type { Position } from "./issue";
import { useMessages } from "./messages";

type Props = { issue: Meta; onClose: () => void };

const RELATIONS = ["related", "specializes", "suggested_by", "questions", "replaces"];

export function PositionDialog({ issue, onClose }: Props) {
  const [t, words, add] = [useMessages(), useWords(), useAct(issue, "position", onClose)];
  const [claim, setClaim] = useState("");
  const [body, setBody] = useState("");
  return (
    <FormDialog
      title={t.addPosition}
      submit={words.add}
      action={add}
      onSubmit={() => add.mutate({ claim, body })}
      onClose={onClose}
    >
      <Field label={t.claim} hint={t.claimHint}>
        <Input required value={claim} onChange={(event) => setClaim(event.target.value)} />
      </Field>
      <Field label={t.reasoning}>
        <Textarea value={body} onChange={(event) => setBody(event.target.value)} />
      </Field>
    </FormDialog>
  );
}

export function RankDialog({ issue, position, onClose }: Props & { position: Position }) {
  const [t, words, save] = [useMessages(), useWords(), useAct(issue, "rank", onClose)];
  const [rank, setRank] = useState(String(position.rank ?? ""));
  const [verdict, setVerdict] = useState(position.verdict);
  return (
    <FormDialog
      title={t.rank}
      description={position.claim}
      submit={words.save}
      action={save}
      onSubmit={() => save.mutate({ position: position.id, rank, verdict })}
      onClose={onClose}
    >
      <Field label={t.rank} hint={t.rankHint}>
        <Input type="number" step="any" value={rank} onChange={(event) => setRank(event.target.value)} />
      </Field>
      <Field label={t.rankVerdict}>
        <Textarea value={verdict} onChange={(event) => setVerdict(event.target.value)} />
      </Field>
    </FormDialog>
  );
}

export function LinkDialog({ issue, onClose }: Props) {
  const [t, words, link] = [useMessages(), useWords(), useAct(issue, "link", onClose)];
  const [type, setType] = useState("related");
  const [target, setTarget] = useState("");
  return (
    <FormDialog
      title={t.link}
      submit={words.add}
      action={link}
      onSubmit={() => link.mutate({ type, target })}
      onClose={onClose}
    >
      <Field label={t.relation}>
        <Select value={type} onChange={(event) => setType(event.target.value)}>
          {RELATIONS.map((relation) => (
            <option key={relation} value={relation}>
              {t.relations[relation]}
            </option>
          ))}
        </Select>
      </Field>
      <Field label={t.target}>
        <PathInput required layer="issue" value={target} onChange={setTarget} />
      </Field>
    </FormDialog>
  );
}

export function SpawnDialog({ issue, position, onClose }: Props & { position: Position }) {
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
