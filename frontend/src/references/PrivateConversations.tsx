import { Lock } from "lucide-react";
import type { Schemas } from "@/api/client";
import { Row } from "@/ui/page";
import { useMessages } from "./messages";

type Counts = Schemas["ConversationCount"][];

export const totalOf = (counts: Counts) => counts.reduce((sum, { conversations }) => sum + conversations, 0);

/** Lists teammates' conversations outside works, showing only the person, the project and the count. */
export function PrivateConversations({ counts }: { counts: Counts }) {
  const t = useMessages();
  return counts.map(({ user, project, conversations }) => (
    <Row key={`${user}/${project}`}>
      <Lock className="text-muted-foreground" />
      <span className="min-w-0 flex-1 truncate">{[user, project].filter(Boolean).join(" · ")}</span>
      <span className="text-muted-foreground text-xs">{t.privateConversations(conversations)}</span>
    </Row>
  ));
}
