import { Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import { useMessages } from "../messages";

export function DropZone({ onFiles, children }: { onFiles: (files: File[]) => void; children: ReactNode }) {
  const t = useMessages();
  const [over, setOver] = useState(false);
  const forFiles = (handle: (event: DragEvent) => void) => (event: DragEvent) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    handle(event);
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the "Add files" button does the same by keyboard.
    <div
      className="relative flex min-h-0 flex-1 flex-col"
      onDragOver={forFiles(() => setOver(true))}
      onDragLeave={(event) => setOver(event.currentTarget.contains(event.relatedTarget as Node | null))}
      onDrop={forFiles((event) => {
        setOver(false);
        onFiles([...event.dataTransfer.files]);
      })}
    >
      {children}
      {over && (
        <p className="pointer-events-none absolute inset-3 flex items-center justify-center gap-2 rounded-xl border-2 border-primary border-dashed bg-background/90 font-medium text-primary">
          <Upload />
          {t.dropHere}
        </p>
      )}
    </div>
  );
}
