import { useState } from "react";
import type { Schemas } from "@/api/client";
import { useWords } from "@/lib/words";
import { StandingBadge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { List, Row, Section } from "@/ui/page";
import { Time } from "@/ui/time";
import { ConversationLink } from "./ConversationLink";
import { useMessages } from "./messages";
import { PrivateConversations, totalOf } from "./PrivateConversations";
import { WorkLink } from "./WorkLink";

const PAGE = 20;

/** Lists the works and conversations whose agents were given a card or a memory, the latest first. */
export function Uses({ given: { uses, other_conversations: others } }: { given: Schemas["Uses"] }) {
  const [t, words] = [useMessages(), useWords()];
  const [shown, setShown] = useState(PAGE);
  return (
    <Section title={t.uses} count={uses.length + totalOf(others)}>
      {!uses.length && !others.length && <p className="text-muted-foreground">{t.noUses}</p>}
      <List className="empty:hidden">
        <PrivateConversations counts={others} />
        {uses
          .slice(-shown)
          .reverse()
          .map((use, index) => (
            <Row key={index} className="flex-wrap gap-y-0">
              <span className="min-w-0 basis-full truncate">
                {use.work ? <WorkLink id={use.work} /> : <ConversationLink id={use.conversation} />}
              </span>
              {use.standing !== "settled" && use.standing !== "instructed" && <StandingBadge standing={use.standing} />}
              <span className="text-muted-foreground text-xs">{`${use.user} · ${use.agent}`}</span>
              <Time at={use.date} />
            </Row>
          ))}
      </List>
      {uses.length > shown && (
        <Button variant="ghost" onClick={() => setShown(shown + PAGE)}>
          {words.showMore}
        </Button>
      )}
    </Section>
  );
}
