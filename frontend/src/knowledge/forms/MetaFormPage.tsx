import { Box, FileLock } from "lucide-react";
import type { ReactNode } from "react";
import { useParams } from "react-router";
import { isNotFound, type Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { useMyName } from "@/api/session";
import { links } from "@/lib/links";
import { useParam } from "@/lib/params";
import { join, nameOf } from "@/lib/paths";
import { useLayerName } from "@/lib/words";
import { Empty, ErrorNote, Loading } from "@/ui/feedback";
import { PageHeader } from "@/ui/page";
import { useCurrentPath } from "../useCurrentPath";
import { draftOf, followed, newDraft } from "./draft";
import { MetaForm } from "./MetaForm";
import { useMessages } from "./messages";
import { protocolOf } from "./schema";
import { useKeptDraft } from "./useKeptDraft";

/** Shows the form at /knowledge/:layer/edit and /knowledge/:layer/new. */
export function MetaFormPage({ mode }: { mode: "edit" | "new" }) {
  const [t, layerName, me, layers] = [useMessages(), useLayerName(), useMyName(), useGet("/api/metas/layers")];
  const { layer: name = "" } = useParams();
  const [path] = useParam(mode === "edit" ? "path" : "under");
  const title = mode === "edit" ? t.editTitle(nameOf(path)) : t.newTitle(layerName(name));
  const layer = layers.data?.find((each) => each.name === name);

  const instead = (children: ReactNode) => <Instead title={title}>{children}</Instead>;
  if (!layers.data) return instead(<Waiting error={layers.error} onRetry={layers.refetch} />);
  if (!layer) return instead(<Empty icon={Box} title={t.noLayer} next={t.noLayerNext} />);
  if (mode === "edit" && name === "origin") {
    return instead(<Empty icon={FileLock} title={t.verbatim} next={t.verbatimNext} />);
  }
  const [Form, draftKey] = [mode === "edit" ? EditForm : NewForm, [me, mode, name, path].join(":")];
  return <Form key={draftKey} {...{ draftKey, layer, path, title }} />;
}

type Props = { draftKey: string; layer: Schemas["LayerInfo"]; path: string; title: string };

function NewForm({ draftKey, layer, path, title }: Props) {
  const [kept, protocol] = [useKeptDraft(draftKey), protocolOf(layer)];
  const draft = kept.draft ?? newDraft(protocol, path);
  return <MetaForm {...{ protocol, title, draft, kept }} problem={layer.problem} back={links.folder(path)} />;
}

/** Until something is typed, the form shows the stored object. If that moves, the edit is saved at its new path. */
function EditForm({ draftKey, layer, path, title }: Props) {
  const kept = useKeptDraft(draftKey);
  const began = { layer: layer.name, path: kept.draft ? join(kept.draft.folder, kept.draft.name) : path };
  const located = useCurrentPath(began, { rev: kept.draft?.base?.rev, keepPrevious: true });
  const now = located.data ?? began.path;
  const meta = useGet(
    "/api/metas/{layer}/{path}",
    { params: { path: { layer: layer.name, path: now }, query: { parsed: true } } },
    { keepPrevious: true },
  );
  const read = kept.draft && meta.isPlaceholderData ? undefined : meta.data;
  const latest = read && { rev: read.rev, files: read.parsed ?? {} };
  const draft = kept.draft ? followed(kept.draft, now, latest) : latest && draftOf(now, latest);
  if (!draft) {
    return (
      <Instead title={title}>
        <Waiting error={meta.error} onRetry={meta.refetch} />
      </Instead>
    );
  }
  // A moved object is missing from its old path too, so wait to learn which of the two has happened.
  const deleted = isNotFound(meta.error) && !located.isFetching;
  async function refresh() {
    // After a move, the old path may hold another object, which must not be offered for comparison.
    const { data: found = now } = await located.refetch();
    if (found === now) await meta.refetch();
  }
  return (
    <MetaForm
      {...{ title, draft, kept }}
      protocol={protocolOf(layer)}
      problem={layer.problem}
      back={links.meta(layer.name, now)}
      stored={{ latest, deleted, movedTo: now === path ? undefined : now, refresh }}
    />
  );
}

const Instead = ({ title, children }: { title: string; children: ReactNode }) => (
  <>
    <PageHeader>
      <h1>{title}</h1>
    </PageHeader>
    {children}
  </>
);

const Waiting = ({ error, onRetry }: { error: Error | null; onRetry: () => void }) =>
  error ? <ErrorNote error={error} onRetry={onRetry} className="m-4" /> : <Loading />;
