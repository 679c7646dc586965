import { Bot, ChevronsRight, Globe, type LucideIcon, SquareTerminal } from "lucide-react";

const ICONS: Record<string, LucideIcon> = {
  claude: Bot,
  codex: Bot,
  copilot: Bot,
  gemini: Bot,
  kimi: Bot,
  opencode: Bot,
  qwen: Bot,
  bash: SquareTerminal,
  web: Globe,
  http: Globe,
  https: Globe,
};

export function SchemeIcon({ scheme, className }: { scheme: string; className?: string }) {
  const Icon = ICONS[scheme] ?? ChevronsRight;
  return <Icon className={className} />;
}
