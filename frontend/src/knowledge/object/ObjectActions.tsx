import { FolderInput, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { useKeys } from "@/lib/keys";
import { links } from "@/lib/links";
import { nameOf } from "@/lib/paths";
import { useWords } from "@/lib/words";
import { PathInput } from "@/references/PathInput";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Field, Input } from "@/ui/field";
import { Menu, MenuItem } from "@/ui/menu";
import type { Meta } from "../meta";
import { Backlinks } from "./Backlinks";
import { useMessages } from "./messages";

export function ObjectActions({ meta }: { meta: Meta }) {
  const [t, words, navigate] = [useMessages(), useWords(), useNavigate()];
  const [dialog, setDialog] = useState<"move" | "delete" | null>(null);
  const editor = meta.layer === "origin" ? undefined : links.editMeta(meta.layer, meta.path);
  useKeys({ e: editor ? () => navigate(editor) : undefined });
  return (
    <>
      {editor && (
        <Button size="sm" asChild>
          <Link to={editor} aria-keyshortcuts="e">
            <Pencil />
            {words.edit}
          </Link>
        </Button>
      )}
      <Menu>
        <MenuItem onSelect={() => setDialog("move")}>
          <FolderInput />
          {t.move}
        </MenuItem>
        <MenuItem danger onSelect={() => setDialog("delete")}>
          <Trash2 />
          {words.delete}
        </MenuItem>
      </Menu>
      {dialog === "move" && <MoveDialog meta={meta} onClose={() => setDialog(null)} />}
      {dialog === "delete" && <DeleteDialog meta={meta} onClose={() => setDialog(null)} />}
    </>
  );
}

type Props = { meta: Meta; onClose: () => void };

function MoveDialog({ meta: { layer, path }, onClose }: Props) {
  const [t, words, navigate] = [useMessages(), useWords(), useNavigate()];
  const [to, setTo] = useState(path);
  const move = useAction(
    () => api("post", "/api/metas/move/{layer}/{path}", { params: { path: { layer, path } }, body: { to } }),
    { inline: true, onDone: (moved) => navigate(links.meta(layer, moved.path), { replace: true }) },
  );
  return (
    <FormDialog
      title={t.move}
      description={t.moveHelp}
      submit={words.save}
      action={move}
      onSubmit={move.mutate}
      onClose={onClose}
    >
      <Field label={t.newPath}>
        <PathInput required leaf={nameOf(path)} value={to} onChange={setTo} />
      </Field>
    </FormDialog>
  );
}

function DeleteDialog({ meta: { layer, path, title, rev }, onClose }: Props) {
  const [t, words] = [useMessages(), useWords()];
  const [reason, setReason] = useState("");
  // Remember the revision at which the dialog opened, so that the deletion fails if someone edits the object meanwhile.
  const [seen] = useState(rev);
  const remove = useAction(
    () =>
      api("delete", "/api/metas/{layer}/{path}", {
        params: { path: { layer, path }, query: { reason, base_rev: seen } },
      }),
    { inline: true, onDone: onClose },
  );
  return (
    <FormDialog
      danger
      title={t.deleteTitle(title)}
      description={t.deleteHelp}
      submit={words.delete}
      action={remove}
      onSubmit={remove.mutate}
      onClose={onClose}
    >
      <Backlinks layer={layer} path={path} />
      <Field label={t.reason}>
        <Input value={reason} onChange={(event) => setReason(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
