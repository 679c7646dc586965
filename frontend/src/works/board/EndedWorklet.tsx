import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { Button } from "@/ui/button";
import { atWorklet, isPage, useBoard, type Worklet } from "./board";
import { useMessages } from "./messages";

const SCREEN = "/api/works/{work_id}/worklets/{worklet_id}/screen";

export function EndedWorklet({ worklet }: { worklet: Worklet }) {
  const [t, { work }] = [useMessages(), useBoard()];
  const at = atWorklet(work, worklet.id);
  const screen = useQuery({
    // The key includes `last_attached`, because each run of the worklet ends with a different screen.
    queryKey: [SCREEN, at, worklet.last_attached],
    queryFn: () => api("get", SCREEN, at),
    enabled: !isPage(worklet),
  });
  const resume = useAction(() => api("post", "/api/works/{work_id}/worklets/{worklet_id}/attach", at));
  return (
    <>
      {/* Reversed, so that it starts scrolled to the end. */}
      <section
        aria-label={t.lastScreen}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        tabIndex={0}
        className="flex min-h-0 flex-1 basis-0 flex-col-reverse overflow-y-auto px-2.5 py-1.5"
      >
        <pre className="wrap-anywhere mb-auto whitespace-pre-wrap font-mono text-muted-foreground text-xs">
          {screen.data?.text ?? screen.error?.message}
        </pre>
      </section>
      <div className="flex min-h-10 shrink-0 items-center justify-between border-t bg-muted pr-1.5 pl-2.5">
        <p className={worklet.exit_code ? "text-danger" : undefined}>{t.ended(worklet.exit_code)}</p>
        {work.status === "running" && (
          <Button size="sm" busy={resume.isPending} onClick={() => resume.mutate()}>
            <Play /> {t.resume}
          </Button>
        )}
      </div>
    </>
  );
}
