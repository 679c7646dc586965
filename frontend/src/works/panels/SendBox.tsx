import { ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { useDraft } from "@/api/drafts";
import { useAction } from "@/api/queries";
import { isEnter } from "@/lib/keys";
import { useWords } from "@/lib/words";
import { IconButton } from "@/ui/button";
import { ErrorNote } from "@/ui/feedback";
import { Textarea } from "@/ui/field";

type Props = {
  /** Names the draft, which this browser keeps until it is sent. */
  draft: string;
  label: string;
  placeholder: string;
  note?: ReactNode;
  /** While this is true, the person can type but cannot send. */
  held?: boolean;
  autoFocus?: boolean;
  send: (text: string) => Promise<unknown>;
  onSent?: () => void;
};

export function SendBox({ draft, label, placeholder, note, held, autoFocus, send, onSent }: Props) {
  const words = useWords();
  const [text, setText] = useDraft(draft);
  const sending = useAction(send, {
    inline: true,
    onDone: () => {
      setText("");
      onSent?.();
    },
  });
  const canSend = text.trim() !== "" && !held && !sending.isPending;
  return (
    <div className="grid shrink-0 grid-cols-1 gap-2 border-t p-2.5">
      {note && <div className="text-muted-foreground text-xs">{note}</div>}
      <ErrorNote error={sending.error} />
      <div className="flex items-end gap-2">
        <Textarea
          aria-label={label}
          placeholder={placeholder}
          autoFocus={autoFocus}
          readOnly={sending.isPending}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (!isEnter(event) || event.shiftKey) return;
            event.preventDefault();
            if (canSend) sending.mutate(text);
          }}
          className="max-h-48 min-h-8 resize-none py-1.25"
        />
        <IconButton
          label={words.send}
          variant="primary"
          disabled={!canSend}
          busy={sending.isPending}
          onClick={() => sending.mutate(text)}
          className="size-8"
        >
          {!sending.isPending && <ArrowUp />}
        </IconButton>
      </div>
    </div>
  );
}
