import { defineMessages } from "@/lib/i18n";
import { Banner } from "./Banner";

const useMessages = defineMessages({
  en: { moved: (path: string) => `This has moved to “${path}”. Your edit will be saved there.` },
  zh: { moved: (path) => `它已移到“${path}”，你的修改会保存到那里。` },
});

export const MovedBanner = ({ to }: { to: string }) => <Banner calm text={useMessages().moved(to)} />;
