import { useGet } from "@/api/queries";
import { Badge } from "@/ui/badges";
import { Markdown } from "@/ui/markdown";
import { Section } from "@/ui/page";
import { Citation } from "../Citation";
import type { FieldSpec, FileRule } from "../forms/schema";
import { MetaLink } from "../MetaLink";
import type { Meta } from "../meta";
import { useMessages } from "./messages";
import { PlainText, Properties, Property, Title } from "./parts";

/** Shows an object of any layer, laid out by that layer's schema. */
export function CustomView({ meta }: { meta: Meta }) {
  const layer = useGet("/api/metas/layers").data?.find(({ name }) => name === meta.layer);
  const rules = (layer?.protocol.files ?? []) as FileRule[];
  const files = Object.entries(meta.parsed ?? {}).map(([name, { pattern, fields, body }]) => {
    const rule = rules.find((each) => each.pattern === pattern);
    const content = (
      <>
        <Fields values={fields} specs={rule?.format.fields} />
        <Body text={body} rule={rule} />
      </>
    );
    return { name, label: rule?.label, content };
  });
  return (
    <>
      <Title meta={meta} />
      {files.find(({ name }) => name === meta.main_file)?.content}
      {files
        .filter(({ name }) => name !== meta.main_file)
        .map(({ name, label, content }) => (
          <Section key={name} title={name} actions={label && <Badge>{label}</Badge>}>
            {content}
          </Section>
        ))}
    </>
  );
}

function Body({ text, rule }: { text: string; rule?: FileRule }) {
  if (!text.trim()) return null;
  return rule?.format.body === "markdown" ? <Markdown text={text} /> : <PlainText text={text} />;
}

const Fields = ({ values, specs = {} }: { values: object; specs?: Record<string, FieldSpec> }) => (
  <Properties>
    {Object.entries(values).map(([name, value]) => (
      <Property key={name} name={specs[name]?.label ?? name} hint={specs[name]?.description}>
        <Value value={value} spec={specs[name]} />
      </Property>
    ))}
  </Properties>
);

function Value({ value, spec }: { value: unknown; spec?: FieldSpec }) {
  const t = useMessages();
  if (Array.isArray(value)) {
    return value.map((entry, index) => (
      <div key={index} className="w-full">
        <Value value={entry} spec={spec?.item} />
      </div>
    ));
  }
  if (value && typeof value === "object") return <Fields values={value} specs={spec?.fields} />;
  if (typeof value === "boolean") return value ? t.yes : t.no;
  if (spec?.type === "ref" && spec.layer) return <MetaLink layer={spec.layer} path={String(value)} />;
  return spec?.type === "enum" ? <Badge>{String(value)}</Badge> : <Citation text={String(value ?? "")} />;
}
