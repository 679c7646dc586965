import { useInfiniteQuery } from "@tanstack/react-query";
import { ChevronRight, Eye, Undo2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, isNotFound, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { cn } from "@/lib/cn";
import { links } from "@/lib/links";
import { summaryOf } from "@/lib/subjects";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Loaded } from "@/ui/feedback";
import { Field, Input } from "@/ui/field";
import { ShowMore } from "@/ui/more";
import { List } from "@/ui/page";
import { Patch } from "@/ui/patch";
import { Byline, credit } from "../Byline";
import type { Address } from "../meta";
import { useMessages } from "./messages";

const PAGE = 30;

export function History({ address }: { address: Address }) {
  const t = useMessages();
  const history = useInfiniteQuery({
    queryKey: ["/api/metas/history/{layer}/{path}", "pages", address],
    queryFn: ({ pageParam: before }) =>
      api("get", "/api/metas/history/{layer}/{path}", { params: { path: address, query: { limit: PAGE, before } } }),
    initialPageParam: "",
    getNextPageParam: (page) => (page.length === PAGE ? page.at(-1)?.sha : null),
    select: ({ pages }) => pages.flat(),
  });
  if (isNotFound(history.error)) return null;
  return (
    <div className="flex flex-col gap-2">
      <Loaded query={history}>
        {(revisions) => (
          <List aria-label={t.history}>
            {revisions.map((revision) => (
              <Revision key={revision.sha} address={address} revision={revision} />
            ))}
          </List>
        )}
      </Loaded>
      <ShowMore query={history} />
    </div>
  );
}

type Props = { address: Address; revision: Schemas["Revision"] };

function Revision({ address, revision }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex min-h-10 w-full flex-wrap items-center gap-x-2 px-3 py-1.5 text-left hover:bg-muted"
      >
        <ChevronRight className={cn("text-muted-foreground transition-transform", open && "rotate-90")} />
        <span className="min-w-0 flex-1 max-sm:basis-4/5">
          <span className="wrap-anywhere block font-medium">{summaryOf(revision.subject)}</span>
          <span className="wrap-anywhere block text-muted-foreground">{/^Reason: (.*)/m.exec(revision.body)?.[1]}</span>
        </span>
        <code className="text-muted-foreground text-xs max-md:hidden">{revision.sha.slice(0, 7)}</code>
        <Byline by={credit(revision)} at={revision.date} className="max-sm:ml-6" />
      </button>
      {open && <Change address={address} revision={revision} />}
    </li>
  );
}

function Change({ address, revision: { sha, path } }: Props) {
  const t = useMessages();
  const diff = useGet("/api/metas/diff/{layer}/{path}", { params: { path: address, query: { until: sha } } });
  const [reverting, setReverting] = useState(false);
  const [reason, setReason] = useState("");
  const close = () => setReverting(false);
  const revert = useAction(() => api("post", "/api/metas/revert", { body: { rev: sha, reason } }), {
    inline: true,
    onDone: close,
  });
  return (
    <div className="flex flex-col gap-2 px-3 pt-1 pb-3">
      <Loaded query={diff}>
        {({ patch }) => (patch ? <Patch patch={patch} /> : <p className="text-muted-foreground">{t.noDiff}</p>)}
      </Loaded>
      <div className="flex flex-wrap items-center gap-1.5">
        <Button size="sm" asChild>
          <Link to={links.meta(address.layer, address.path, { rev: sha })}>
            <Eye />
            {t.viewRevision}
          </Link>
        </Button>
        <Button size="sm" onClick={() => setReverting(true)}>
          <Undo2 />
          {t.revert}
        </Button>
        {path && path !== address.path && (
          <span className="wrap-anywhere text-muted-foreground text-xs">{t.formerPath(path)}</span>
        )}
      </div>
      {reverting && (
        <FormDialog
          title={t.revertTitle}
          description={t.revertHelp}
          submit={t.revert}
          action={revert}
          onSubmit={revert.mutate}
          onClose={close}
        >
          <Field label={t.reason}>
            <Input value={reason} onChange={(event) => setReason(event.target.value)} />
          </Field>
        </FormDialog>
      )}
    </div>
  );
}
