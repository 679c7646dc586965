import { Copy } from "lucide-react";
import { useWords } from "@/lib/words";
import { Button } from "./button";
import { toast, toastError } from "./toast";

export async function copyText(text: string) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // `navigator.clipboard` is missing over plain HTTP to another machine, so use the older copy event.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

export function CopyButton({ text, label }: { text: string; label?: string }) {
  const words = useWords();
  return (
    <Button size="sm" onClick={() => copyText(text).then(() => toast(words.copied), toastError)}>
      <Copy />
      {label ?? words.copy}
    </Button>
  );
}
