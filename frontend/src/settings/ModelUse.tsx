import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { language } from "@/lib/i18n";
import { Badge } from "@/ui/badges";
import { CopyButton } from "@/ui/copy";
import { Fact, Facts } from "@/ui/facts";
import { Loaded, WithCode } from "@/ui/feedback";
import { List, Row, Section } from "@/ui/page";
import { Progress } from "@/ui/progress";
import { useMessages } from "./messages";
import { About } from "./parts";

const TONES = { off: "neutral", on: "success", capped: "warning", stalled: "danger" } as const;
const RECIPES = [
  ["program", ["PROVIDER=claude"]],
  ["api", ["PROVIDER=anthropic", "API_KEY=YOUR_KEY"]],
  ["local", ["PROVIDER=openai", "MODEL=qwen3", "BASE_URL=http://localhost:11434/v1"]],
] as const;

const scriptOf = (settings: readonly string[]) =>
  [...settings.map((setting) => `export MEMORY_TALK_LLM_${setting}`), "memory.talk server restart"].join("\n");

export function ModelUse() {
  const [t, info] = [useMessages(), useGet("/api/system/info")];
  return (
    <Loaded query={info}>
      {({ extraction }) => (
        <>
          <Section title={t.sections.model}>
            <About text={t.modelAbout} />
            <Spending {...extraction} />
          </Section>
          <Section title={extraction.state === "off" ? t.turnOn : t.changeModel}>
            <About text={t.turnOnHow} />
            <List>
              {RECIPES.map(([name, settings]) => (
                <Row key={name} className="flex-wrap gap-y-1 py-2.5">
                  <span className="flex-1 font-medium">{t.recipes[name]}</span>
                  <CopyButton text={scriptOf(settings)} />
                  <pre className="wrap-anywhere w-full whitespace-pre-wrap text-muted-foreground text-xs leading-5">
                    {scriptOf(settings)}
                  </pre>
                </Row>
              ))}
            </List>
            <About text={t.captureHow} />
          </Section>
        </>
      )}
    </Loaded>
  );
}

function Spending({ state = "off", tokens = 0, daily_tokens: cap = 0, ...info }: Schemas["ExtractionInfo"]) {
  const [t, { format }] = [useMessages(), new Intl.NumberFormat(language.use())];
  return (
    <Facts className="rounded-lg border bg-card p-4">
      <Fact label={t.extraction}>
        <Badge tone={TONES[state]}>{t.modelStates[state]}</Badge>
        {state !== "off" && (
          <p className="mt-1 empty:hidden">
            <WithCode text={[info.cause, info.hint].filter(Boolean).join(" ")} />
          </p>
        )}
      </Fact>
      {info.provider && <Fact label={t.provider}>{info.provider}</Fact>}
      {info.model && info.model !== info.provider && <Fact label={t.model}>{info.model}</Fact>}
      {state !== "off" && (
        <>
          <Fact label={t.tokensToday}>
            <div className="grid max-w-xs gap-1 tabular-nums">
              {t.ofCap(format(tokens), format(cap))}
              <Progress label={t.tokensToday} value={tokens} max={cap} />
            </div>
          </Fact>
          <Fact label={t.calls}>{t.callCounts(info.calls ?? 0, info.failed_calls ?? 0)}</Fact>
          <Fact label={t.unread}>{info.waiting}</Fact>
        </>
      )}
    </Facts>
  );
}
