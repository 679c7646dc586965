import { useState } from "react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { FormDialog } from "@/ui/dialog";
import { Field, Input, Select } from "@/ui/field";
import { Menu, MenuItem } from "@/ui/menu";
import { useMessages } from "./messages";
import { RemoveDialog, useRemovalMessages } from "./RemoveDialog";

type Way = "rename" | "merge";
type Props = { name: string; others: string[]; onDone: (name: string) => void };

export function ProjectMenu({ name, others, onDone }: Props) {
  const [t, [way, setWay], [to, setTo]] = [useMessages(), useState<Way>(), useState("")];
  const [removing, setRemoving] = useState(false);
  const close = () => setWay(undefined);
  const move = useAction(
    (way: Way) => api("post", `/api/projects/{name}/${way}`, { params: { path: { name } }, body: { to } }),
    {
      inline: true,
      onDone: (project) => {
        close();
        onDone(project.name);
      },
    },
  );
  const ask = (way: Way, suggested: string) => () => {
    move.reset();
    setTo(suggested);
    setWay(way);
  };
  return (
    <>
      <Menu>
        <MenuItem onSelect={ask("rename", name)}>{t.rename}</MenuItem>
        {others[0] && <MenuItem onSelect={ask("merge", others[0])}>{t.merge}</MenuItem>}
        <MenuItem danger onSelect={() => setRemoving(true)}>
          {useRemovalMessages().remove}
        </MenuItem>
      </Menu>
      {removing && (
        <RemoveDialog
          name={name}
          onClose={() => setRemoving(false)}
          onDone={() => {
            setRemoving(false);
            onDone("");
          }}
        />
      )}
      {way && (
        <FormDialog
          title={t[way]}
          description={t.follows[way]}
          submit={t[way]}
          danger={way === "merge"}
          action={move}
          onSubmit={() => move.mutate(way)}
          onClose={close}
        >
          <Field label={t.project}>
            {way === "rename" ? (
              <Input required value={to} onChange={(event) => setTo(event.target.value)} />
            ) : (
              <Select value={to} onChange={(event) => setTo(event.target.value)}>
                {others.map((other) => (
                  <option key={other}>{other}</option>
                ))}
              </Select>
            )}
          </Field>
        </FormDialog>
      )}
    </>
  );
}
