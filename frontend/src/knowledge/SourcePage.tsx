import { useState } from "react";
import { Link, useNavigate, useSearchParams } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { defineMessages } from "@/lib/i18n";
import { atPassage, links } from "@/lib/links";
import { join } from "@/lib/paths";
import { PathInput } from "@/references/PathInput";
import { StandingBadge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Loaded } from "@/ui/feedback";
import { Field, Textarea } from "@/ui/field";
import { Markdown } from "@/ui/markdown";
import { ShowMatch } from "@/ui/match";
import { PageHeader } from "@/ui/page";

const useMessages = defineMessages({
  en: {
    whole: "The whole conversation",
    keep: "Make a card",
    mute: "Stop recalling",
    unmute: "Recall again",
    path: "Path",
    text: "What the card says",
  },
  zh: { whole: "完整对话", keep: "写成卡片", mute: "不再召回", unmute: "恢复召回", path: "路径", text: "卡片内容" },
});

type Source = Schemas["SourceText"];

/** Shows the document, commit message or conversation that a passage came from. */
export default function SourcePage() {
  const id = useSearchParams()[0].get("id") ?? "";
  return (
    <Loaded query={useGet("/api/sources", { params: { query: { id } } })}>
      {(source) => <Whole source={source} />}
    </Loaded>
  );
}

function Whole({ source }: { source: Source }) {
  const [t, [draft, setDraft]] = [useMessages(), useState<string>()];
  const [name = ""] = source.id.split(":");
  const learning = useGet("/api/projects/{name}/sources", { params: { path: { name } } }, { enabled: Boolean(name) });
  const muted = Boolean(learning.data?.muted.includes(source.id.slice(name.length + 1)));
  const mute = useAction(() => api("post", "/api/sources/mute", { body: { id: source.id, muted: !muted } }));
  const actions = (
    <>
      {name && (
        <Button size="sm" busy={mute.isPending} onClick={() => mute.mutate()}>
          {muted ? t.unmute : t.mute}
        </Button>
      )}
      <Button size="sm" variant="primary" onClick={() => setDraft(String(getSelection()) || source.title)}>
        {t.keep}
      </Button>
    </>
  );
  return (
    <>
      <PageHeader actions={actions}>
        <h1>{source.title}</h1>
      </PageHeader>
      <div className="min-h-0 flex-1 overflow-y-auto">
        <article className="mx-auto grid max-w-4xl grid-cols-1 gap-4 p-4 md:p-8">
          <p className="wrap-anywhere flex flex-wrap items-center gap-2 text-muted-foreground text-xs">
            <StandingBadge standing={source.standing} />
            {source.id} {source.date.slice(0, 10)}
          </p>
          <ShowMatch>
            {source.exchange && (
              <>
                <p className="wrap-anywhere whitespace-pre-wrap rounded-lg bg-muted p-3">{source.exchange}</p>
                <Link
                  to={atPassage(
                    links.source(source.id.replace(/ exchange [\d-]+$/, "")),
                    source.exchange.slice(0, 160),
                  )}
                  className="link"
                >
                  {t.whole}
                </Link>
              </>
            )}
            {source.exchange ? null : source.kind === "document" ? (
              <Markdown text={source.text} />
            ) : (
              <p className="wrap-anywhere whitespace-pre-wrap">{source.text}</p>
            )}
          </ShowMatch>
        </article>
      </div>
      {draft !== undefined && (
        <CardDialog source={source} folder={name} draft={draft} onClose={() => setDraft(undefined)} />
      )}
    </>
  );
}

const TITLE_CHARACTERS = 60;

/** Returns the source's title without what a path cannot hold. At four bytes a character, it still fits a file name. */
function cardTitle({ title, kind }: Source) {
  const plain = title.replace(/[/\\\s\p{C}\ufffd]+/gu, " ").replace(/^[. ]+/, "");
  return [...plain].slice(0, TITLE_CHARACTERS).join("").trim() || kind;
}

function CardDialog({
  source,
  folder,
  draft,
  onClose,
}: {
  source: Source;
  folder: string;
  draft: string;
  onClose: () => void;
}) {
  const [t, navigate] = [useMessages(), useNavigate()];
  const [[path, setPath], [body, setBody]] = [useState(join(folder, cardTitle(source))), useState(draft)];
  const write = useAction(
    () =>
      api("post", "/api/metas/{layer}/{path}", {
        params: { path: { layer: "card", path } },
        body: { body, fields: { sources: [source.id] } },
      }),
    { inline: true, onDone: () => navigate(links.meta("card", path)) },
  );
  return (
    <FormDialog title={t.keep} submit={t.keep} action={write} onSubmit={() => write.mutate()} onClose={onClose}>
      <Field label={t.path}>
        <PathInput required leaf="" value={path} onChange={setPath} />
      </Field>
      <Field label={t.text}>
        <Textarea required value={body} onChange={(event) => setBody(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
