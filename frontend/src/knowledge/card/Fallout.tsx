import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useWords } from "@/lib/words";
import { WorkLink } from "@/references/WorkLink";
import { Badge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { List, Row, Section } from "@/ui/page";
import { Time } from "@/ui/time";
import { useMessages } from "./messages";

export function Fallout({ path }: { path: string }) {
  const [t, words, navigate] = [useMessages(), useWords(), useNavigate()];
  const works = useGet("/api/fallout", { params: { query: { path } } }).data?.works;
  const revisit = useAction(() => api("post", "/api/fallout/revisit", { body: { path } }), {
    onDone: (work) => navigate(links.work(work.id, { panel: "inbox" })),
  });
  if (!works?.length) return null;
  const action = (
    <Button size="sm" busy={revisit.isPending} onClick={() => revisit.mutate()}>
      {t.revisit}
    </Button>
  );
  return (
    <Section title={t.fallout} count={works.length} actions={action}>
      <List>
        {works.map(({ work, told, told_at, changes: { files = [], commits = [], landed } }) => (
          <Row key={work} className="wrap-anywhere flex-wrap gap-y-1 py-2">
            <span className="min-w-0 flex-1">
              <WorkLink id={work} />
            </span>
            {files.length > 0 && (
              <Badge tone={landed ? "warning" : "neutral"}>{words.changes[landed ? "landed" : "unlanded"]}</Badge>
            )}
            <Time at={told_at} />
            <blockquote className="line-clamp-2 w-full border-l-2 pl-2.5 text-muted-foreground">{told}</blockquote>
            <p className="line-clamp-3 w-full text-muted-foreground text-xs">
              {files.length ? t.changedAfter([...files, ...commits.map(({ id }) => id)].join(", ")) : t.nothingAfter}
            </p>
          </Row>
        ))}
      </List>
    </Section>
  );
}
