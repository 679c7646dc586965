import { Toaster as Sonner, toast } from "sonner";
import { useIsDark } from "@/lib/media";
import { ErrorText } from "./feedback";

export { toast };

export const toastError = (error: Error) => void toast.error(<ErrorText error={error} />, { duration: 10_000 });

export const Toaster = () => (
  <Sonner theme={useIsDark() ? "dark" : "light"} position="bottom-right" style={{ fontFamily: "inherit" }} />
);
