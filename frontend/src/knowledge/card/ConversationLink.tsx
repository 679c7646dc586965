import { Link } from "react-router";
import { links } from "@/lib/links";
import { useMessages } from "./messages";

/** One of the viewer's own conversations. It has no id if a tool fetched the card and no hook followed. */
export function ConversationLink({ id, title }: { id?: string; title?: string }) {
  const t = useMessages();
  if (!id) return t.yourConversation;
  return (
    <Link to={links.ownConversation(id)} className="font-medium hover:underline">
      {title || t.yourConversation}
    </Link>
  );
}
