import { stored } from "@/lib/stored";

/** A browser offers them only over HTTPS and on localhost. */
export const canNotify = "Notification" in globalThis && isSecureContext;

/** A page cannot give a permission back, so this is how to turn them off again. */
export const muted = stored("notifications muted", false);

export function notify(title: string, options: NotificationOptions, onClick: () => void) {
  if (!canNotify || Notification.permission !== "granted" || muted.get()) return;
  try {
    const notification = new Notification(title, options);
    notification.onclick = () => {
      window.focus();
      onClick();
      notification.close();
    };
    return notification;
  } catch {
    // Android lets only a service worker notify. The tab's title still shows the count.
  }
}
