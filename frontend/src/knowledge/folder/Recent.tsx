import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { links } from "@/lib/links";
import { parentOf } from "@/lib/paths";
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
                  title={item.subject}
                  className="flex h-10 items-center gap-2.5 px-3 hover:bg-muted"
                >
                  <LayerIcon layer={item.layer} />
                  <span className="truncate font-medium">{item.title}</span>
                  {item.deleted && <Badge>{t.deleted}</Badge>}
                  <span className="min-w-0 flex-1 truncate text-muted-foreground text-xs max-md:invisible">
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
