import { Check, CheckCheck, GitBranch, Inbox, MessageSquare } from "lucide-react";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useNewsText } from "@/references/useNewsText";
import { Badge, LayerIcon } from "@/ui/badges";
import { Button, IconButton } from "@/ui/button";
import { List, Section } from "@/ui/page";
import { Time } from "@/ui/time";
import { useMessages } from "./messages";
import { LinkRow, MoreRow } from "./rows";

export function Inboxes({ inboxes }: { inboxes: Schemas["UnreadInbox"][] }) {
  const t = useMessages();
  if (!inboxes.length) return null;
  return (
    <Section title={t.inbox} count={inboxes.reduce((sum, inbox) => sum + inbox.count, 0)}>
      {inboxes.map((inbox) => (
        <WorkInbox key={inbox.work} {...inbox} />
      ))}
    </Section>
  );
}

function WorkInbox({ work, goal, mine, count, items }: Schemas["UnreadInbox"]) {
  const [t, place] = [useMessages(), links.work(work, { panel: "inbox" })];
  const read = useAction((ids: number[] | null) =>
    api("post", "/api/works/{work_id}/inbox/seen", { params: { path: { work_id: work } }, body: { ids } }),
  );
  return (
    <List aria-label={goal}>
      <LinkRow
        to={place}
        text={goal}
        icon={<Inbox className="text-muted-foreground" />}
        className="bg-muted pr-1.5 font-medium"
      >
        {mine && <Badge>{t.mine}</Badge>}
        <IconButton label={t.markAllRead} className="relative" onClick={() => read.mutate(null)}>
          <CheckCheck />
        </IconButton>
      </LinkRow>
      {items.map((item) => (
        <NewsRow key={item.id} item={item} inbox={place} onRead={() => read.mutate([item.id])} />
      ))}
      <MoreRow count={count - items.length} to={place} />
    </List>
  );
}

export function Unmanaged({ count, items }: Schemas["Unread"]) {
  const t = useMessages();
  const read = useAction((ids: number[] | null) => api("post", "/api/metas/managed/ack", { body: { ids } }));
  if (!count) return null;
  const readAll = (
    <Button variant="ghost" size="sm" busy={read.isPending} onClick={() => read.mutate(null)}>
      {t.markAllRead}
    </Button>
  );
  return (
    <Section title={t.unmanaged} count={count} actions={readAll}>
      <List>
        {items.map((item) => (
          <NewsRow key={item.id} item={item} inbox={links.home} onRead={() => read.mutate([item.id])} />
        ))}
        <MoreRow count={count - items.length} />
      </List>
      <p className="text-muted-foreground text-xs">{t.unmanagedHint}</p>
    </Section>
  );
}

function NewsRow({ item, inbox, onRead }: { item: Schemas["InboxItem"]; inbox: string; onRead: () => void }) {
  const { layer, path, by, ts } = item;
  const text = useNewsText(item);
  const goal = useGet("/api/works", { params: { query: { root: path } } }, { enabled: layer === "work" }).data?.[0]
    ?.goal;
  const [to, icon] =
    layer === "message"
      ? [inbox, <MessageSquare key={layer} className="text-muted-foreground" />]
      : layer === "work"
        ? [links.work(path), <GitBranch key={layer} className="text-muted-foreground" />]
        : [links.meta(layer, path), <LayerIcon key={layer} layer={layer} />];
  return (
    <LinkRow
      to={to}
      icon={icon}
      text={layer === "work" ? `${goal ?? path} · ${text}` : text}
      detail={by}
      className="pr-1.5"
    >
      <Time at={ts} />
      <IconButton label={useMessages().markRead} className="relative" onClick={onRead}>
        <Check />
      </IconButton>
    </LinkRow>
  );
}
