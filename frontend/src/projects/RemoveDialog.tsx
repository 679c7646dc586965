import { api } from "@/api/client";
import { useAction } from "@/api/queries";
import { defineMessages } from "@/lib/i18n";
import { FormDialog } from "@/ui/dialog";

export const useRemovalMessages = defineMessages({
  en: {
    remove: "Remove",
    removeNamed: (name: string) => `Remove ${name}`,
    about:
      "It leaves the list, and its documents, history and conversations are no longer recalled. The repository, cards and memories are not deleted. To bring it back, add the repository again.",
  },
  zh: {
    remove: "移除",
    removeNamed: (name) => `移除 ${name}`,
    about: "它会从列表中消失，它的文档、历史和对话不再被召回。仓库、卡片和记忆都不会删除。重新添加仓库即可恢复。",
  },
});

type Props = { name: string; onDone: () => void; onClose: () => void };

export function RemoveDialog({ name, onDone, onClose }: Props) {
  const t = useRemovalMessages();
  const remove = useAction(() => api("delete", "/api/projects/{name}", { params: { path: { name } } }), {
    inline: true,
    onDone,
  });
  return (
    <FormDialog
      danger
      title={t.removeNamed(name)}
      description={t.about}
      submit={t.remove}
      action={remove}
      onSubmit={remove.mutate}
      onClose={onClose}
    />
  );
}
