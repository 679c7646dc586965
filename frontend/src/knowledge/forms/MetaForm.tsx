import { useEffect, useEffectEvent, useRef, useState } from "react";
import { Link } from "react-router";
import { Refusal } from "@/api/client";
import { dismissMergedNote } from "@/editing/TwoVersions";
import { modifier } from "@/lib/keys";
import { useWords } from "@/lib/words";
import { Kbd, LayerIcon } from "@/ui/badges";
import { Button } from "@/ui/button";
import { ErrorNote } from "@/ui/feedback";
import { PageBody, PageHeader } from "@/ui/page";
import { Banner } from "./Banner";
import { Confirm } from "./Confirm";
import { ConflictDialog } from "./ConflictDialog";
import { FormContext } from "./context";
import { DraftFields } from "./DraftFields";
import { type Draft, hasField, tidied, type Version } from "./draft";
import { MovedBanner } from "./MovedBanner";
import { useMessages } from "./messages";
import type { Protocol } from "./schema";
import type { useKeptDraft } from "./useKeptDraft";
import { useSave } from "./useSave";

type Props = {
  protocol: Protocol;
  /** If the layer is read-only, this is the reason. */
  problem: string | null;
  title: string;
  back: string;
  draft: Draft;
  kept: ReturnType<typeof useKeptDraft>;
  /** This describes the object as it is stored now. It is absent for a new object. */
  stored?: { latest?: Version; deleted: boolean; movedTo?: string; refresh: () => void };
};

export function MetaForm({ protocol, problem, title, back, draft, kept, stored }: Props) {
  const [t, words, form] = [useMessages(), useWords(), useRef<HTMLDivElement>(null)];
  const [dialog, setDialog] = useState<"conflict" | "discard" | null>(null);
  const save = useSave(protocol, () => kept.keep(null));
  const faults = save.refusal?.faults ?? [];
  const folderError = faults.find(({ file, field }) => !file && field?.[0] === "folder")?.message;
  const nameError = stored || folderError ? undefined : save.nameError;
  const newer = stored?.deleted || stored?.latest?.rev === draft.base?.rev ? undefined : stored?.latest;
  const marked = faults.length > 0 && faults.every((fault) => hasField(protocol, draft, fault));
  const shownElsewhere = nameError || folderError || (newer && save.refusal?.code === "conflict");

  function submit() {
    if (save.isPending) return;
    dismissMergedNote();
    const ready = tidied(stored?.deleted ? { ...draft, base: null } : draft);
    if (kept.draft) kept.keep({ ...draft, files: ready.files });
    save.send(ready, (error) => {
      stored?.refresh();
      if (error instanceof Refusal && error.code === "conflict") setDialog("conflict");
    });
  }
  const saveByKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
    if (event.defaultPrevented || document.querySelector("[role=dialog]")) return;
    event.preventDefault();
    submit();
  });
  useEffect(() => {
    addEventListener("keydown", saveByKey);
    return () => removeEventListener("keydown", saveByKey);
  }, []);
  useEffect(() => {
    if (save.error) form.current?.querySelector<HTMLElement>("[aria-invalid=true], [data-invalid]")?.focus();
  }, [save.error, form]);

  return (
    <>
      <PageHeader
        actions={
          <>
            {kept.draft ? (
              <Button variant="ghost" onClick={() => setDialog("discard")}>
                {t.discard}
              </Button>
            ) : (
              <Button asChild variant="ghost">
                <Link to={back}>{words.cancel}</Link>
              </Button>
            )}
            <Button
              variant="primary"
              busy={save.isPending}
              aria-keyshortcuts="Control+Enter Meta+Enter"
              onClick={submit}
            >
              {stored?.deleted ? t.recreate : stored ? words.save : words.create}
              <Kbd aria-hidden>{modifier} ↵</Kbd>
            </Button>
          </>
        }
      >
        <LayerIcon layer={protocol.layer} />
        <h1>{title}</h1>
      </PageHeader>
      {problem && <Banner text={`${t.readOnly} ${problem}`} />}
      {kept.restored && <Banner calm text={t.restored} />}
      {kept.others > 0 && (
        <Banner calm text={t.otherDrafts(kept.others)}>
          <Button size="sm" onClick={kept.showOther}>
            {t.showOther}
          </Button>
        </Banner>
      )}
      {kept.tooLarge && <Banner text={t.tooLarge} />}
      {stored?.deleted && <Banner text={t.deleted} />}
      {stored?.movedTo && <MovedBanner to={stored.movedTo} />}
      {newer && !save.isPending && (
        <Banner text={t.changed}>
          <Button size="sm" onClick={() => setDialog("conflict")}>
            {t.compare}
          </Button>
        </Banner>
      )}
      <ErrorNote
        error={marked ? new Error(t.mendFields) : shownElsewhere ? null : save.error}
        className="rounded-none border-x-0 border-t-0 px-4 py-2.5"
      />
      {/* Inert while it saves, since what was typed then would not be in the save. */}
      <PageBody ref={form} inert={save.isPending} className="max-w-3xl gap-5">
        <FormContext value={{ layer: protocol.layer, faults }}>
          <DraftFields {...{ protocol, nameError, folderError, draft }} isNew={!stored} onChange={kept.keep} />
        </FormContext>
      </PageBody>
      {dialog === "conflict" && newer && (
        <ConflictDialog
          protocol={protocol}
          draft={draft}
          latest={newer}
          onClose={() => setDialog(null)}
          onMerge={(next) => {
            kept.keep(next);
            save.reset();
            setDialog(null);
          }}
        />
      )}
      {dialog === "discard" && (
        <Confirm
          title={t.discard}
          description={t.discardNote}
          submit={t.discard}
          onClose={() => setDialog(null)}
          onConfirm={() => {
            kept.keep(null);
            save.reset();
          }}
        />
      )}
    </>
  );
}
