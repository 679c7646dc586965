import { type ComponentProps, lazy, Suspense, useState } from "react";
import { Button } from "@/ui/button";
import { Markdown } from "@/ui/markdown";
import { useMessages } from "./messages";

const CodeEditor = lazy(() => import("./CodeEditor"));

export function BodyField(props: ComponentProps<typeof CodeEditor>) {
  const t = useMessages();
  const [previewing, setPreviewing] = useState(false);
  const tab = (label: string, preview: boolean) => (
    <Button
      variant="ghost"
      size="sm"
      aria-pressed={previewing === preview}
      className="h-6 aria-pressed:bg-accent aria-pressed:text-foreground"
      onClick={() => setPreviewing(preview)}
    >
      {label}
    </Button>
  );
  return (
    <div className="grid grid-cols-1 gap-1">
      <div className="flex items-end gap-1">
        <span className="flex-1 font-medium text-xs">{props.label}</span>
        {props.markdown && tab(t.write, false)}
        {props.markdown && tab(t.preview, true)}
      </div>
      <div className="min-h-44.5 rounded-md border border-input bg-card -outline-offset-1 has-[.cm-focused]:outline-2">
        {/* Hidden, not removed, so that undo survives a look at the preview. */}
        <div hidden={previewing}>
          <Suspense>
            <CodeEditor {...props} />
          </Suspense>
        </div>
        {previewing && <Markdown text={props.value || t.nothingToPreview} className="px-2.5 py-2" />}
      </div>
    </div>
  );
}
