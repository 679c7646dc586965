import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction, useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useWords } from "@/lib/words";
import { ConversationLink } from "@/references/ConversationLink";
import { PrivateConversations, totalOf } from "@/references/PrivateConversations";
import { WorkLink } from "@/references/WorkLink";
import { Badge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { List, Row, Section } from "@/ui/page";
import { Time } from "@/ui/time";
import { useMessages } from "./messages";

export function Fallout({ path }: { path: string }) {
  const [t, navigate] = [useMessages(), useNavigate()];
  const found = useGet("/api/fallout", { params: { query: { path } } }).data;
  const { works = [], conversations = [], other_conversations: others = [] } = found ?? {};
  const revisit = useAction(() => api("post", "/api/fallout/revisit", { body: { path } }), {
    onDone: (work) => navigate(links.work(work.id, { panel: "inbox" })),
  });
  if (!works.length && !conversations.length && !others.length) return null;
  const action = (
    <Button size="sm" busy={revisit.isPending} onClick={() => revisit.mutate()}>
      {t.revisit}
    </Button>
  );
  return (
    <Section title={t.fallout} count={works.length + conversations.length + totalOf(others)} actions={action}>
      <List>
        {works.map((each) => (
          <Told key={each.work} telling={each}>
            <WorkLink id={each.work} />
          </Told>
        ))}
        {conversations.map((each) => (
          <Told key={each.conversation} telling={each}>
            <ConversationLink id={each.conversation} title={each.title} />
          </Told>
        ))}
        <PrivateConversations counts={others} />
      </List>
    </Section>
  );
}

function Told({ telling, children }: { telling: Schemas["ToldWork" | "ToldConversation"]; children: ReactNode }) {
  const [t, words] = [useMessages(), useWords()];
  const { files = [], commits = [], landed } = telling.changes;
  // The server may not see the clone that a conversation worked in.
  const isKnown = landed || "work" in telling;
  return (
    <Row className="wrap-anywhere flex-wrap gap-y-1 py-2">
      <span className="min-w-0 flex-1">{children}</span>
      {files.length > 0 && isKnown && (
        <Badge tone={landed ? "warning" : "neutral"}>{words.changes[landed ? "landed" : "unlanded"]}</Badge>
      )}
      <Time at={telling.told_at} />
      <blockquote className="line-clamp-2 w-full border-l-2 pl-2.5 text-muted-foreground">{telling.told}</blockquote>
      <p className="line-clamp-3 w-full text-muted-foreground text-xs">
        {files.length ? t.changedAfter([...files, ...commits.map(({ id }) => id)].join(", ")) : t.nothingAfter}
      </p>
    </Row>
  );
}
