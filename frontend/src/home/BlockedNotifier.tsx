export const BlockedNotifier = () => null;
