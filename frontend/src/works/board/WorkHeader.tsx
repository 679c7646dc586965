import { Archive, ArchiveRestore, ChevronRight, Copy, GitFork, Hourglass } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { links } from "@/lib/links";
import { useIsPhone } from "@/lib/media";
import { useWords } from "@/lib/words";
import { WorkLink } from "@/references/WorkLink";
import { Avatar, Badge, DeliveryBadge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { copyText } from "@/ui/copy";
import { Menu, MenuItem, MenuSeparator } from "@/ui/menu";
import { PageHeader } from "@/ui/page";
import { Time } from "@/ui/time";
import { toast, toastError } from "@/ui/toast";
import { NewWorkDialog } from "../tree/NewWorkDialog";
import { RelationsDialog } from "../tree/Relations";
import { Ancestors } from "./Ancestors";
import { ArchiveDialog } from "./ArchiveDialog";
import { atWork, type Work } from "./board";
import { EditInPlace } from "./EditInPlace";
import { useMessages } from "./messages";

const TONES = {
  running: "primary",
  waiting: "warning",
  stuck: "danger",
  done: "success",
  dropped: "neutral",
  archived: "neutral",
} as const;

export function WorkHeader({ work, children }: { work: Work; children: ReactNode }) {
  const [t, words, phone] = [useMessages(), useWords(), useIsPhone()];
  const [dialog, setDialog] = useState<"child" | "relations" | "archive" | null>(null);
  const update = (body: Schemas["WorkUpdate"]) => api("patch", "/api/works/{work_id}", { ...atWork(work), body });
  const reopen = useAction(() => update({ status: "running" }));
  const isWaiting = work.status === "running" && work.waiting_on.length > 0;
  const dropped = work.waiting_on_dropped ?? [];
  const standing = isWaiting ? (dropped.length ? "stuck" : "waiting") : (work.outcome ?? work.status);

  const actions = (
    <>
      <ul aria-label={t.viewers} className="flex gap-0.5 max-md:hidden">
        {work.viewers.map((name) => (
          <li key={name} className="flex">
            <Avatar name={name} />
          </li>
        ))}
      </ul>
      {work.issue && (
        <a href={work.issue.url} title={work.issue.title} target="_blank" rel="noreferrer" className="link shrink-0">
          {t.issue}
        </a>
      )}
      <Badge tone={TONES[standing]}>{t.standings[standing]}</Badge>
      {!phone && <DeliveryBadge work={work} />}
      {children}
      <Menu label={t.workMenu}>
        <MenuItem onSelect={() => copyText(work.id).then(() => toast(words.copied), toastError)}>
          <Copy /> {t.copyId}
        </MenuItem>
        {work.status === "running" && (
          <>
            <MenuItem onSelect={() => setDialog("child")}>
              <GitFork /> {t.newChild}
            </MenuItem>
            <MenuItem onSelect={() => setDialog("relations")}>
              <Hourglass /> {t.relations}
            </MenuItem>
            <MenuSeparator />
            <MenuItem onSelect={() => setDialog("archive")}>
              <Archive /> {t.archive}
            </MenuItem>
          </>
        )}
      </Menu>
    </>
  );

  return (
    <>
      <PageHeader actions={actions}>
        <Ancestors work={work} />
        <h1 className="-ml-1.5 flex min-w-0 flex-1 overflow-visible!">
          <EditInPlace
            label={t.goal}
            hint={t.editGoal}
            text={work.goal}
            read={async () => (await api("get", "/api/works/{work_id}", atWork(work))).goal}
            save={(goal) => update({ goal })}
          />
        </h1>
      </PageHeader>
      {phone && work.stage && (
        <Link
          to={links.work(work.id, { panel: "diff" })}
          replace={false}
          className="flex h-9 shrink-0 items-center gap-1 border-b px-4 text-muted-foreground text-xs"
        >
          <DeliveryBadge work={work} />
          <span className="ml-auto">{t.seeChanges}</span>
          <ChevronRight />
        </Link>
      )}
      {work.archived_at && (
        <div className="flex shrink-0 items-center gap-2 border-b bg-muted px-4 py-1.5">
          <p className="wrap-anywhere max-h-20 min-w-0 flex-1 overflow-y-auto">
            <span className="font-medium">{t.archivedNote}</span> {work.reason || work.answer}
          </p>
          <Time at={work.archived_at} />
          <Button size="sm" busy={reopen.isPending} onClick={() => reopen.mutate()}>
            <ArchiveRestore /> {t.reopen}
          </Button>
        </div>
      )}
      {isWaiting && (
        <div role="note" className="flex shrink-0 items-center gap-2 border-b bg-muted px-4 py-1.5">
          <p className="wrap-anywhere flex max-h-20 min-w-0 flex-1 flex-wrap gap-x-3 overflow-y-auto">
            <span className="font-medium">{t.waitsOn}</span>
            {work.waiting_on.map((id) => (
              <span key={id}>
                <WorkLink id={id} /> {dropped.includes(id) && <Badge tone="danger">{t.standings.dropped}</Badge>}
              </span>
            ))}
            {dropped.length ? t.stuckNext : work.queued && t.queued(work.queued.replace(/:.*/, ""))}
          </p>
          <Button size="sm" onClick={() => setDialog("relations")}>
            {words.edit}
          </Button>
        </div>
      )}
      {dialog === "relations" && <RelationsDialog work={work} title={t.relations} onClose={() => setDialog(null)} />}
      {dialog === "child" && <NewWorkDialog parent={work.id} onClose={() => setDialog(null)} />}
      {dialog === "archive" && <ArchiveDialog work={work} onClose={() => setDialog(null)} />}
    </>
  );
}
