import {
  Brain,
  FolderGit2,
  History,
  House,
  Languages,
  Library,
  ListChecks,
  MessageSquareText,
  MessagesSquare,
  Monitor,
  Moon,
  Plus,
  Quote,
  Settings,
  Sun,
} from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { useGet } from "@/api/queries";
import { language } from "@/lib/i18n";
import { links } from "@/lib/links";
import { theme } from "@/lib/media";
import { useLayerName } from "@/lib/words";
import { LayerIcon } from "@/ui/badges";
import { codeTarget } from "./codeTarget";
import { useMessages } from "./messages";

/** `id` is in English, so that English words find a command in either language. */
type Command = { id: string; label: string; icon: ReactNode; run: () => void };

/**
 * Returns the commands that contain every word of the query, in groups. All but "new work" call `onDone` afterwards.
 */
export function useCommands(query: string, onNewWork: () => void, onDone: () => void) {
  const [t, layerName, navigate, layers] = [useMessages(), useLayerName(), useNavigate(), useGet("/api/metas/layers")];
  const other = language.use() === "en" ? "zh" : "en";
  const command = (id: string, label: string, icon: ReactNode, act: () => void): Command => ({
    id,
    label,
    icon,
    run() {
      act();
      onDone();
    },
  });
  const jump = (id: string, label: string, icon: ReactNode, to: string) => command(id, label, icon, () => navigate(to));

  const target = codeTarget(query);
  if (target)
    return [{ heading: t.code, commands: [jump("why", t.whyTarget(target), <History />, links.why(target))] }];

  const groups = {
    [t.goTo]: [
      jump("home", t.home, <House />, links.home),
      jump("projects", t.projects, <FolderGit2 />, links.project()),
      jump("knowledge", t.knowledge, <Library />, links.folder()),
      jump("instructions", t.instructions, <Quote />, links.instructions()),
      jump("memory", t.memory, <Brain />, links.memory()),
      jump("review", t.review, <ListChecks />, links.review),
      jump("your conversations", t.conversations, <MessagesSquare />, links.ownConversation()),
      jump("saved conversations", t.saved, <MessageSquareText />, links.savedConversation()),
      jump("why blame", t.why, <History />, links.why()),
      jump("settings", t.settings, <Settings />, links.settings()),
    ],
    [t.create]: [
      { id: "new work", label: t.newWork, icon: <Plus />, run: onNewWork },
      ...(layers.data ?? []).map(({ name }) =>
        jump(`new ${name}`, t.newMeta(layerName(name)), <LayerIcon layer={name} />, links.newMeta(name)),
      ),
    ],
    [t.appearance]: [
      command("light theme", t.themes.light, <Sun />, () => theme.set("light")),
      command("dark theme", t.themes.dark, <Moon />, () => theme.set("dark")),
      command("system theme", t.themes.system, <Monitor />, () => theme.set("system")),
      command("language 语言", other === "zh" ? "切换到中文" : "Switch to English", <Languages />, () =>
        language.set(other),
      ),
    ],
  };
  const terms = query.toLowerCase().split(/\s+/);
  const matches = ({ id, label }: Command) => terms.every((term) => `${id} ${label}`.toLowerCase().includes(term));
  return Object.entries(groups)
    .map(([heading, commands]) => ({ heading, commands: commands.filter(matches) }))
    .filter((group) => group.commands.length);
}
