import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { Checkbox } from "@/ui/field";
import { Section } from "@/ui/page";
import { useMessages } from "./messages";
import { Setting } from "./Setting";

export function Commands({ project }: { project: Schemas["Project"] }) {
  const t = useMessages();
  const save = (body: Schemas["ProjectSettings"]) =>
    api("put", "/api/projects/{name}", { params: { path: { name: project.name } }, body });
  const read = async () => (await api("get", "/api/projects")).find(({ name }) => name === project.name);
  const change = useAction(save);
  return (
    <Section title={t.commands}>
      {(["setup", "check", "base"] as const).map((name) => (
        <Setting
          key={name}
          {...t[name]}
          value={project[name] ?? ""}
          read={async () => (await read())?.[name] ?? ""}
          save={(text) => save({ [name]: text })}
        />
      ))}
      <Checkbox
        label={t.agentsMerge}
        checked={project.agents_merge}
        onChange={(event) => change.mutate({ agents_merge: event.target.checked })}
      />
    </Section>
  );
}
