import { useMutation } from "@tanstack/react-query";
import { api } from "@/api/client";
import { Button } from "@/ui/button";
import { toastError } from "@/ui/toast";
import { useMessages } from "./messages";

/** Each entry is tmux's name for a key, and the label of its button. */
const KEYS = [
  ["Escape", "Esc"],
  ["1", "1"],
  ["2", "2"],
  ["3", "3"],
  ["Up", "↑"],
  ["y", "y"],
  ["n", "n"],
  ["C-c", "Ctrl-C"],
  ["Tab", "Tab"],
  ["BTab", "⇧Tab"],
  ["Left", "←"],
  ["Down", "↓"],
  ["Right", "→"],
  ["Enter", "Enter"],
] as const;

/** Shows buttons for the keys that a phone's keyboard lacks, and for those that answer an agent's questions. */
export function KeyRow({ work, worklet }: { work: string; worklet: string }) {
  const press = useMutation({
    // A shared scope sends the keys one at a time, so that Enter cannot overtake the arrow before it.
    scope: { id: worklet },
    mutationFn: (key: string) =>
      api("post", "/api/works/{work_id}/worklets/{worklet_id}/input", {
        params: { path: { work_id: work, worklet_id: worklet } },
        body: { kind: "keys", keys: [key] },
      }),
    onError: toastError,
  });
  return (
    <fieldset aria-label={useMessages().keys} className="grid shrink-0 grid-cols-7 gap-1 border-t bg-muted p-1.5">
      {KEYS.map(([key, cap]) => (
        <Button
          repeats
          key={key}
          className="h-10 touch-manipulation px-0 text-xs active:bg-accent"
          // The terminal keeps the focus, and so the phone's keyboard stays as it is.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => press.mutate(key)}
        >
          {cap}
        </Button>
      ))}
    </fieldset>
  );
}
