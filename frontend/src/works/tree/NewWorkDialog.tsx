export const NewWorkDialog = (_: { parent?: string; onClose: () => void }) => null;
