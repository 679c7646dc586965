import { useGet } from "@/api/queries";
import { useWords } from "@/lib/words";
import { Button } from "@/ui/button";
import { Loaded } from "@/ui/feedback";
import type { PatchLine } from "@/ui/patch";
import { CodePart } from "@/why/CodePart";
import { FileNote } from "@/why/FileNote";
import { useMessages } from "@/why/messages";

/** Explains one line of a work's diff, right below that line. */
export function LineStory({ work, line, onClose }: { work: string; line: PatchLine; onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const { file, number } = line.before ?? line;
  const query = { target: `${file}:${number}`, before: Boolean(line.before) };
  const answer = useGet("/api/works/{work_id}/why", { params: { path: { work_id: work }, query } });
  return (
    <section aria-label={t.line} className="wrap-anywhere grid grid-cols-1 gap-2 border-y bg-muted px-3 py-2">
      <div className="flex items-center justify-between gap-2 font-medium">
        {t.line}
        <Button size="sm" variant="ghost" onClick={onClose}>
          {words.close}
        </Button>
      </div>
      <Loaded query={answer}>
        {(story) => (
          <>
            {story.parts.map((part, index) => (
              <CodePart key={index} part={part} story={story} />
            ))}
            {story.notes.map((note) => (
              <FileNote key={note.id} note={note} />
            ))}
          </>
        )}
      </Loaded>
    </section>
  );
}
