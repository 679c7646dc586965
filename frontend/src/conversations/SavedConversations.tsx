import { useInfiniteQuery } from "@tanstack/react-query";
import { MessageSquareText } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { api } from "@/api/client";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useParam } from "@/lib/params";
import { ListLink, ListPane, Split } from "@/memory/Split";
import { Button } from "@/ui/button";
import { Empty, Loaded } from "@/ui/feedback";
import { ShowMore } from "@/ui/more";
import { Time } from "@/ui/time";
import { useMessages } from "./messages";
import { SavedConversation } from "./SavedConversation";

const PAGE = 50;

/** Lists the conversations that chat tools have saved over the Open Memory Protocol. */
export function SavedConversations() {
  const saved = useInfiniteQuery({
    queryKey: ["/api/chats"],
    queryFn: ({ pageParam: offset }) => api("get", "/api/chats", { params: { query: { limit: PAGE, offset } } }),
    initialPageParam: 0,
    getNextPageParam: (page, pages) => (page.length < PAGE ? undefined : pages.length * PAGE),
    select: ({ pages }) => pages.flat(),
  });
  return <Loaded query={saved}>{(chats) => <Saved chats={chats} more={<ShowMore query={saved} />} />}</Loaded>;
}

function Saved({ chats, more }: { chats: Schemas["Chat"][]; more: ReactNode }) {
  const [t, [id, setId]] = [useMessages(), useParam("id")];
  // `/v1` may be rate limited and the list already has the messages, so fetch only a chat that is not in the list.
  const listed = chats.find((chat) => chat.id === id);
  const older = useGet(
    "/v1/conversations/{conversation_id}",
    { params: { path: { conversation_id: id } } },
    { enabled: Boolean(id) && !listed },
  );
  const show = (chat: Schemas["Chat"]) => <SavedConversation key={chat.id} chat={chat} onClose={() => setId("")} />;

  if (!chats.length) {
    return (
      <Empty icon={MessageSquareText} title={t.noneSaved} next={t.noneSavedNext}>
        <Button asChild>
          <Link to={links.settings("keys")}>{t.makeKey}</Link>
        </Button>
      </Empty>
    );
  }
  return (
    <Split>
      <ListPane covered={Boolean(id)} className="@3xl:w-80 @3xl:flex-none overflow-y-auto @3xl:border-r">
        <ul aria-label={t.saved}>
          {chats.map((chat) => (
            <ListLink key={chat.id} to={links.savedConversation(chat.id)} current={chat.id === id}>
              <span className="wrap-anywhere line-clamp-2 font-medium">{chat.topic}</span>
              <span className="flex gap-2 text-muted-foreground text-xs">
                <span className="flex-1 truncate">{`${chat.model} · ${t.messages(chat.message_count)}`}</span>
                <Time at={chat.updated_at} />
              </span>
            </ListLink>
          ))}
        </ul>
        {more}
      </ListPane>
      {listed && show(listed)}
      {id && !listed && (
        <div className="flex min-w-0 flex-1 [&>[role=alert]]:flex-1 [&>[role=alert]]:self-start">
          <Loaded query={older}>{show}</Loaded>
        </div>
      )}
      {!id && (
        <div className="flex @max-3xl:hidden flex-1">
          <Empty icon={MessageSquareText} title={t.choose} next={t.chooseSavedNext} />
        </div>
      )}
    </Split>
  );
}
