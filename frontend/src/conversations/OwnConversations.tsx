import { useInfiniteQuery } from "@tanstack/react-query";
import { MessagesSquare } from "lucide-react";
import { useNavigate } from "react-router";
import { api, type Schemas } from "@/api/client";
import { links } from "@/lib/links";
import { useParam } from "@/lib/params";
import { ListLink, ListPane, Split } from "@/memory/Split";
import { Empty, Loaded } from "@/ui/feedback";
import { ShowMore } from "@/ui/more";
import { Time } from "@/ui/time";
import { useMessages } from "./messages";
import { OwnConversation } from "./OwnConversation";

const ROUTE = "/api/conversations";
const PAGE = 50;

/** Lists the viewer's conversations with coding agents outside works. */
export function OwnConversations() {
  const [t, navigate, [id]] = [useMessages(), useNavigate(), useParam("id")];
  const query = useInfiniteQuery({
    queryKey: [ROUTE],
    queryFn: ({ pageParam: offset }) => api("get", ROUTE, { params: { query: { limit: PAGE, offset } } }),
    initialPageParam: 0,
    getNextPageParam: (page, pages) => (page.length < PAGE ? undefined : pages.length * PAGE),
    // A new turn moves its conversation to the top, so two pages may hold the same one.
    select: ({ pages }) => [...new Map(pages.flat().map((each) => [each.id, each])).values()],
  });
  return (
    <Loaded query={query}>
      {(all) =>
        all.length || id ? (
          <Split>
            <ListPane covered={Boolean(id)} className="@3xl:w-80 @3xl:flex-none overflow-y-auto @3xl:border-r">
              <ul aria-label={t.own}>
                {all.map((each) => (
                  <Summary key={each.id} conversation={each} current={each.id === id} />
                ))}
              </ul>
              <ShowMore query={query} />
            </ListPane>
            {id ? (
              <OwnConversation
                key={id}
                id={id}
                title={all.find((each) => each.id === id)?.title || id}
                onClose={() => navigate(links.ownConversation())}
              />
            ) : (
              <div className="flex @max-3xl:hidden flex-1">
                <Empty icon={MessagesSquare} title={t.choose} next={t.chooseNext} />
              </div>
            )}
          </Split>
        ) : (
          <Empty icon={MessagesSquare} title={t.none} next={t.noneNext} />
        )
      }
    </Loaded>
  );
}

function Summary({ conversation, current }: { conversation: Schemas["OwnConversation"]; current: boolean }) {
  const [t, { id, title, agent, projects, turns, last_active_at }] = [useMessages(), conversation];
  return (
    <ListLink to={links.ownConversation(id)} current={current}>
      <span className="wrap-anywhere line-clamp-2 font-medium">{title || t.untitled}</span>
      <span className="flex gap-2 text-muted-foreground text-xs">
        <span className="flex-1 truncate">{[agent, ...projects, t.turns(turns)].join(" · ")}</span>
        <Time at={last_active_at} />
      </span>
    </ListLink>
  );
}
