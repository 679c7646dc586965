import { Download, File, Scissors } from "lucide-react";
import { Button } from "@/ui/button";
import { Empty } from "@/ui/feedback";
import { Markdown } from "@/ui/markdown";
import { ShowMatch } from "@/ui/match";
import type { Meta } from "../meta";
import { useMessages } from "./messages";
import { Notice } from "./Notice";
import { PlainText, Title } from "./parts";

// In an <img>, even an SVG runs no script and loads nothing.
const IMAGE = /\.(png|jpe?g|gif|webp|avif|bmp|svg)$/i;
const MARKDOWN = /\.(md|markdown)$/i;
const SHOWN_CHARACTERS = 200_000;

function imageUrl({ title, content, content_base64 }: Meta) {
  const extension = IMAGE.exec(title)?.[1]?.toLowerCase();
  if (!extension) return null;
  const type = `image/${{ svg: "svg+xml", jpg: "jpeg" }[extension] ?? extension}`;
  return content_base64 ? `data:${type};base64,${content_base64}` : `data:${type},${encodeURIComponent(content ?? "")}`;
}

/**
 * Saves the file to disk. The blob never gets the file's own type, because a browser would open an HTML blob as part of
 * this site.
 */
function download({ title, content, content_base64 }: Meta) {
  const data = content_base64 ? Uint8Array.from(atob(content_base64), (byte) => byte.charCodeAt(0)) : (content ?? "");
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: title }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function OriginView({ file }: { file: Meta }) {
  const t = useMessages();
  const action = (
    <Button size="sm" onClick={() => download(file)}>
      <Download />
      {t.download}
    </Button>
  );
  return (
    <>
      <Title meta={file} action={action} />
      <Preview file={file} />
    </>
  );
}

function Preview({ file }: { file: Meta }) {
  const [t, image] = [useMessages(), imageUrl(file)];
  if (image) return <img src={image} alt={file.title} className="max-w-full self-start rounded-lg border bg-white" />;
  if (typeof file.content !== "string") return <Empty icon={File} title={t.noPreview} next={t.noPreviewNext} />;
  const text = file.content.slice(0, SHOWN_CHARACTERS);
  return (
    <>
      {text !== file.content && <Notice icon={Scissors} tone="primary" text={t.cut} />}
      <ShowMatch>{MARKDOWN.test(file.title) ? <Markdown text={text} /> : <PlainText text={text} />}</ShowMatch>
    </>
  );
}
