import { ExternalLink, Forward, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { cn } from "@/lib/cn";
import { useWords } from "@/lib/words";
import { BackButton } from "@/memory/Split";
import { Button, IconButton } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Markdown } from "@/ui/markdown";
import { ShowMatch } from "@/ui/match";
import { HandoffDialog } from "./HandoffDialog";
import { useMessages } from "./messages";

export function SavedConversation({ chat, onClose }: { chat: Schemas["Chat"]; onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const [dialog, setDialog] = useState<"handoff" | "delete">();
  const close = () => setDialog(undefined);
  const remove = useAction(
    () => api("delete", "/v1/conversations/{conversation_id}", { params: { path: { conversation_id: chat.id } } }),
    { inline: true, onDone: onClose },
  );
  return (
    <article aria-label={chat.topic} className="flex min-w-0 flex-1 flex-col">
      <header className="flex h-11 shrink-0 items-center gap-1.5 border-b px-4">
        <BackButton onClick={onClose} />
        <h2 className="flex-1 truncate font-semibold">{chat.topic}</h2>
        {chat.source_url && /^https?:/i.test(chat.source_url) && (
          <IconButton asChild label={t.original}>
            <a href={chat.source_url} target="_blank" rel="noreferrer">
              <ExternalLink />
            </a>
          </IconButton>
        )}
        <IconButton label={words.delete} onClick={() => setDialog("delete")}>
          <Trash2 />
        </IconButton>
        <Button size="sm" onClick={() => setDialog("handoff")}>
          <Forward />
          {t.handOff}
        </Button>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="min-h-0 flex-1 overflow-y-auto">
        <ShowMatch>
          <ol className="mx-auto grid max-w-3xl grid-cols-1 gap-2 p-4 md:p-8">
            {chat.messages.map(({ role, content = "" }, index) => (
              <li key={index} className={cn("rounded-lg p-3", role === "user" && "bg-muted")}>
                <p className="mb-1 font-medium text-muted-foreground text-xs">{role === "user" ? t.you : chat.model}</p>
                <Markdown text={content} />
              </li>
            ))}
          </ol>
        </ShowMatch>
      </div>
      {dialog === "handoff" && <HandoffDialog conversation={chat.id} onClose={close} />}
      {dialog === "delete" && (
        <FormDialog
          title={t.deleteTitle}
          description={t.deleteForGood(chat.topic)}
          submit={words.delete}
          danger
          action={remove}
          onSubmit={remove.mutate}
          onClose={close}
        />
      )}
    </article>
  );
}
