import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { links } from "@/lib/links";
import { parentOf } from "@/lib/paths";
import { summaryOf } from "@/lib/subjects";
import { Badge, LayerIcon } from "@/ui/badges";
import { Loaded } from "@/ui/feedback";
import { ShowMore } from "@/ui/more";
import { List, Section } from "@/ui/page";
import { Byline, credit } from "../Byline";
import { useMessages } from "../messages";

export function Recent({ path, layer, empty }: { path: string; layer: string; empty: ReactNode }) {
  const t = useMessages();
  const recent = useInfiniteQuery({
    queryKey: ["/api/metas/recent", "pages", path, layer],
    queryFn: ({ pageParam }) =>
      api("get", "/api/metas/recent", { params: { query: { path, layer, before: pageParam } } }),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
  });
  if (recent.data?.length === 0) return empty;
  return (
    <Section title={t.recent}>
      <Loaded query={recent}>
        {(items) => (
          <List>
            {items.map((item) => (
              <li key={`${item.layer}:${item.path}`}>
                <Link
                  to={links.meta(item.layer, item.path)}
                  title={summaryOf(item.subject)}
                  className="flex min-h-10 items-center gap-x-2.5 px-3 py-1.5 hover:bg-muted max-sm:flex-wrap"
                >
                  <LayerIcon layer={item.layer} />
                  <span className="truncate font-medium max-sm:flex-[1_1_85%]">{item.title}</span>
                  {item.deleted && <Badge>{t.deleted}</Badge>}
                  <span className="min-w-0 flex-1 truncate text-muted-foreground text-xs max-sm:pl-6.5">
                    {parentOf(item.path).slice(path ? path.length + 1 : 0)}
                  </span>
                  <Byline by={credit(item)} at={item.date} />
                </Link>
              </li>
            ))}
          </List>
        )}
      </Loaded>
      <ShowMore query={recent} />
    </Section>
  );
}
