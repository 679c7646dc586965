import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";

const Link = ({ href, children }: { href?: string; children?: ReactNode }) =>
  href && /^(https?|mailto):/i.test(href) ? (
    <a href={href} target="_blank" rel="noreferrer" className="link">
      {children}
    </a>
  ) : (
    children
  );

// HTML stays text, and an image is only a link: showing a text must load nothing.
const INERT: Components = {
  a: Link,
  img: ({ src, alt }) => <Link href={src}>{alt || src}</Link>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

export default function MarkdownRenderer({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={[gfm]} components={INERT}>
      {text}
    </ReactMarkdown>
  );
}
