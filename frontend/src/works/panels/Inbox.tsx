import { useInfiniteQuery } from "@tanstack/react-query";
import { Check, CheckCheck, Inbox as InboxIcon, ListTree, MessageSquare } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { cn } from "@/lib/cn";
import { links } from "@/lib/links";
import { nameOf } from "@/lib/paths";
import { useNewsText } from "@/references/useNewsText";
import { LayerIcon } from "@/ui/badges";
import { Button, IconButton } from "@/ui/button";
import { Empty, Loaded } from "@/ui/feedback";
import { ShowMore } from "@/ui/more";
import { Time } from "@/ui/time";
import { useMessages } from "./messages";
import { SendBox } from "./SendBox";
import { tell } from "./send";
import { Toolbar } from "./Toolbar";
import { useFamily } from "./useFamily";

const ROUTE = "/api/works/{work_id}/inbox";
const PAGE = 100;

export const useUnreadCount = (work: string) =>
  useGet(ROUTE, { params: { path: { work_id: work }, query: { unread: true } } }).data?.length ?? 0;

export function Inbox({ work }: { work: Schemas["Work"] }) {
  const [t, unread] = [useMessages().inbox, useUnreadCount(work.id)];
  const { goalOf } = useFamily(work.id);
  const path = { work_id: work.id };
  const inbox = useInfiniteQuery({
    queryKey: [ROUTE, work.id],
    queryFn: ({ pageParam }) => api("get", ROUTE, { params: { path, query: { limit: PAGE, before: pageParam } } }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => (page.length < PAGE ? undefined : page[0]?.id),
    select: ({ pages }) => pages.flat().sort((a, b) => b.id - a.id),
  });
  const markRead = useAction((ids: number[] | null) =>
    api("post", "/api/works/{work_id}/inbox/ack", { params: { path }, body: { ids } }),
  );
  const markAll = (
    <Button size="sm" variant="ghost" disabled={!unread} onClick={() => markRead.mutate(null)}>
      <CheckCheck />
      {t.markAllRead}
    </Button>
  );
  return (
    <>
      <Loaded query={inbox}>
        {(items) =>
          items.length ? (
            <>
              <Toolbar actions={markAll}>{t.unread(unread)}</Toolbar>
              <div className="min-h-0 flex-1 overflow-y-auto">
                <ul className="divide-y">
                  {items.map((item) => (
                    <Item key={item.id} item={item} goalOf={goalOf} onRead={() => markRead.mutate([item.id])} />
                  ))}
                </ul>
                <ShowMore query={inbox} />
              </div>
            </>
          ) : (
            <Empty icon={InboxIcon} title={t.empty} next={t.emptyNext} />
          )
        }
      </Loaded>
      {work.status === "running" && (
        <SendBox
          draft={`inbox:${work.id}`}
          label={t.tell}
          placeholder={t.tell}
          note={t.tellHint}
          send={(text) => tell(work.id, text)}
        />
      )}
    </>
  );
}

type ItemProps = { item: Schemas["InboxItem"]; goalOf: (work: string) => string; onRead: () => void };

function Item({ item, goalOf, onRead }: ItemProps) {
  const [t, subject] = [useMessages().inbox, useNewsText(item)];
  const WorkIcon = { work: ListTree, message: MessageSquare }[item.layer];
  return (
    <li
      className={cn(
        "flex gap-2.5 border-l-2 py-2.5 pr-2 pl-2.5",
        item.read ? "border-l-transparent text-muted-foreground" : "border-l-primary",
      )}
    >
      {WorkIcon ? (
        <WorkIcon className="mt-0.5 text-muted-foreground" />
      ) : (
        <LayerIcon layer={item.layer} className="mt-0.5" />
      )}
      <div className="min-w-0 flex-1">
        <p className="wrap-anywhere whitespace-pre-wrap">{subject}</p>
        <p className="mt-0.5 flex gap-2 text-muted-foreground text-xs">
          <span className="shrink-0">{item.by}</span>
          <Time at={item.ts} />
          {item.path && (
            <Link className="link truncate" to={WorkIcon ? links.work(item.path) : links.meta(item.layer, item.path)}>
              {WorkIcon ? goalOf(item.path) : nameOf(item.path)}
            </Link>
          )}
        </p>
      </div>
      {!item.read && (
        <IconButton label={t.markRead} onClick={onRead}>
          <Check />
        </IconButton>
      )}
    </li>
  );
}
