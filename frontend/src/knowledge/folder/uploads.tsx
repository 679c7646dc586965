import { useState } from "react";
import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { join } from "@/lib/paths";
import { Badge } from "@/ui/badges";
import { ErrorText } from "@/ui/feedback";
import { List, Row } from "@/ui/page";
import { useMessages } from "../messages";

// This repeats the server's limit, so that a huge file is refused before it is read.
const MEGABYTES = 25;

type Upload = { file: File; outcome?: "added" | Error };

const base64Of = (file: File) =>
  new Promise<string | null>((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(";base64,")[1] ?? "");
    reader.onerror = () => resolve(null);
    reader.readAsDataURL(file);
  });

/** Uploads files to a folder as origin files, one at a time. A failure does not stop the remaining uploads. */
export function useUploads(folder: string) {
  const t = useMessages();
  const [uploads, setUploads] = useState<Upload[]>([]);

  const send = async (file: File) => {
    if (file.size > MEGABYTES * 2 ** 20) throw new Error(t.tooLarge(MEGABYTES));
    const content = await base64Of(file);
    if (content === null) throw new Error(t.unreadable);
    const path = { layer: "origin", path: join(folder, file.name) };
    await api("post", "/api/metas/{layer}/{path}", { params: { path }, body: { content_base64: content } });
    return "added" as const;
  };

  const add = useAction(async (files: File[]) => {
    setUploads((all) => [...all.filter(({ outcome }) => !outcome), ...files.map((file) => ({ file }))]);
    for (const file of files) {
      const outcome = await send(file).catch((error: Error) => error);
      setUploads((all) => all.map((each) => (each.file === file ? { file, outcome } : each)));
    }
  });
  return [uploads, add.mutate] as const;
}

export function Uploads({ uploads }: { uploads: Upload[] }) {
  const t = useMessages();
  if (!uploads.length) return null;
  return (
    <List aria-label={t.addFiles} aria-live="polite">
      {uploads.map(({ file, outcome }, index) => (
        <Row key={index} className="flex-wrap">
          <span className="min-w-0 flex-1 truncate font-medium">{file.name}</span>
          {outcome instanceof Error ? (
            <div className="w-full text-danger text-xs">
              <ErrorText error={outcome} />
            </div>
          ) : (
            <Badge tone={outcome ? "success" : "neutral"}>{outcome ? t.added : t.adding}</Badge>
          )}
        </Row>
      ))}
    </List>
  );
}
