import { Link } from "react-router";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useMessages } from "./messages";

/**
 * Links to one of the viewer's own conversations. Without a `title`, a recent conversation is named by its first
 * prompt. There is no `id` if a tool fetched the item and no hook followed.
 */
export function ConversationLink({ id, title }: { id?: string; title?: string }) {
  const t = useMessages();
  const recent = useGet("/api/conversations", {}, { enabled: Boolean(id) && !title }).data;
  if (!id) return t.yourConversation;
  return (
    <Link to={links.ownConversation(id)} className="link">
      {title || recent?.find((each) => each.id === id)?.title || t.yourConversation}
    </Link>
  );
}
