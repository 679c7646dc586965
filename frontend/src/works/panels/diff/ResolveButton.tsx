import { Bot } from "lucide-react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { Button } from "@/ui/button";
import { ErrorNote } from "@/ui/feedback";
import { toast } from "@/ui/toast";
import { useMessages } from "./messages";

/** Returns whether a merge was refused because files conflict, which the work's agent can resolve. */
export const isFileConflict = (phrase?: object | null) => !!phrase && "id" in phrase && phrase.id === "merge.conflict";

export function ResolveButton({ work, onDone }: { work: string; onDone: () => void }) {
  const t = useMessages();
  const resolve = useAction(
    () => api("post", "/api/works/{work_id}/resolve", { params: { path: { work_id: work } } }),
    {
      inline: true,
      onDone: ({ worklet }) => {
        toast(t.handedBack(worklet.scheme));
        onDone();
      },
    },
  );
  return (
    <>
      <Button className="justify-self-start" busy={resolve.isPending} onClick={() => resolve.mutate()}>
        <Bot />
        {t.handBack}
      </Button>
      <ErrorNote error={resolve.error} />
    </>
  );
}
