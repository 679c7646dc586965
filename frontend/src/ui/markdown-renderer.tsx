import { type ReactNode, use } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import { Link as PageLink } from "react-router";
import cjk from "remark-cjk-friendly";
import gfm from "remark-gfm";
import { RelativeLinks } from "./relative-links";

function Link({ href = "", children }: { href?: string; children?: ReactNode }) {
  if (/^(https?|mailto):/i.test(href)) {
    return (
      <a href={href} target="_blank" rel="noreferrer" className="link">
        {children}
      </a>
    );
  }
  const to = use(RelativeLinks)(href);
  return to ? (
    <PageLink to={to} className="link">
      {children}
    </PageLink>
  ) : (
    children
  );
}

// HTML stays text, and an image is only a link: showing a text must load nothing.
const INERT: Components = {
  a: Link,
  img: ({ src, alt }) => <Link href={src}>{alt || src}</Link>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

export default function MarkdownRenderer({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={[gfm, cjk]} components={INERT}>
      {text}
    </ReactMarkdown>
  );
}
